import { expect, onTestFinished, test, vi } from 'vitest';
import { setMemory } from '../../src/base/memory-bounds.js';
import { collectGarbageIfDue, isMemoryFull, isMemoryShort, watchGarbage } from '../../src/pipeline/garbage.js';
import { releaseMemoryWhenIdle } from '../../src/pipeline/idle-memory.js';
import { residentBytes } from '../../src/pipeline/resident-data.js';

test('memory is full only as long as the limit holds', async () => {
  onTestFinished(() => setMemory());
  onTestFinished(watchGarbage());
  setMemory(1024 * 1024);
  await expect.poll(isMemoryFull).toBe(true);
  setMemory();
  expect([isMemoryShort(), isMemoryFull()]).toEqual([false, false]);
});

test('a process that has run out of file descriptors goes on, with the last size that it could read', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  onTestFinished(() => setMemory());
  onTestFinished(releaseMemoryWhenIdle());
  const size = residentBytes();
  const rss = vi.spyOn(process.memoryUsage, 'rss').mockImplementation(() => {
    throw new Error('EMFILE: too many open files, uv_resident_set_memory');
  });
  onTestFinished(() => rss.mockRestore());
  setMemory(size);
  await expect.poll(() => vi.advanceTimersToNextTimer() && rss.mock.calls.length).toBeGreaterThan(0);
  collectGarbageIfDue();
  expect([residentBytes(), isMemoryFull()]).toEqual([size, true]);
});
