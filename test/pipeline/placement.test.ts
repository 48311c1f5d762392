import { availableParallelism } from 'node:os';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';

afterEach(() => vi.restoreAllMocks());

test.runIf(availableParallelism() > 1)('an expected job leaves one core to the main thread, at first', async () => {
  // Other tests have used the pool.
  vi.resetModules();
  const { belongsOnThread, expectJob, LONG_JOB_BYTES, MIN_SHARED_BYTES } = await import(
    '../../src/pipeline/threads/placement.js'
  );
  const { hasThreads, runOnThread, threadCount } = await import('../../src/pipeline/threads/pool.js');
  const clock = vi.spyOn(performance, 'now').mockReturnValue(1);
  let started = 0;
  const count = () => started++;
  process.on('worker', count);
  onTestFinished(() => void process.off('worker', count));
  const overload = () =>
    Promise.all(Array.from({ length: 20 }, () => runOnThread('compressHere', 'uncompressed', Buffer.of(1))));

  expectJob(LONG_JOB_BYTES);
  expect(hasThreads()).toBe(false);
  expectJob(LONG_JOB_BYTES + 1);
  expect(hasThreads()).toBe(true);
  expect(belongsOnThread(MIN_SHARED_BYTES, MIN_SHARED_BYTES)).toBe(true);
  expect(belongsOnThread(100, 100)).toBe(false);
  await overload();
  expect(started).toBe(Math.min(availableParallelism() - 1, threadCount()));

  clock.mockReturnValue(1000);
  await overload();
  expect(started).toBe(threadCount());
});

test('no thread starts early where memory is too small for one', async () => {
  vi.resetModules();
  const { setMemory } = await import('../../src/base/memory-bounds.js');
  const { hasThreads, startThreads } = await import('../../src/pipeline/threads/pool.js');
  setMemory(256 * 2 ** 20);
  onTestFinished(() => setMemory());
  startThreads();
  expect(hasThreads()).toBe(false);
});
