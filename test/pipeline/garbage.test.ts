import { expect, onTestFinished, test } from 'vitest';
import { setMemory } from '../../src/base/memory-bounds.js';
import { isMemoryFull, isMemoryShort, watchGarbage } from '../../src/pipeline/garbage.js';

test('memory is full only as long as the limit holds', async () => {
  onTestFinished(() => setMemory());
  onTestFinished(watchGarbage());
  setMemory(1024 * 1024);
  await expect.poll(isMemoryFull).toBe(true);
  setMemory();
  expect([isMemoryShort(), isMemoryFull()]).toEqual([false, false]);
});
