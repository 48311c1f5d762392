import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BatchGate } from '../../src/http/batch-gate.js';

const MIB = 2 ** 20;

test('batches wait only while connections come, and some get through even then', async () => {
  const gate = new BatchGate();
  expect(gate.pass(MIB)).toBeUndefined();
  gate.noteConnection();
  let passed = 0;
  const all = Array.from({ length: 10 }, () => gate.pass(MIB)!.then(() => passed++));
  for (let turn = 0; turn < 30; turn++) {
    gate.noteConnection();
    await setImmediate();
  }
  expect(passed).toBe(4);
  await Promise.all(all);
  await expect.poll(() => gate.pass(MIB)).toBeUndefined();
});

test('a batch that has waited too long is shed', async () => {
  const gate = new BatchGate();
  gate.noteConnection();
  const passing = gate.pass(MIB);
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 3000);
  onTestFinished(() => clock.mockRestore());
  await expect(passing).rejects.toMatchObject({ code: 'overloaded' });
});

test('a turn lets in only a few megabytes, in order, and a batch past the end of the queue is refused at once', async () => {
  const gate = new BatchGate();
  const passed: number[] = [];
  for (let batch = 0; batch < 14; batch++) void Promise.resolve(gate.pass(MIB, 10)).then(() => passed.push(batch));
  expect(() => gate.pass(MIB, 10)).toThrow('too busy');
  await Promise.resolve();
  for (const count of [4, 8, 12, 14]) {
    expect(passed).toEqual([...Array(count).keys()]);
    await setImmediate();
  }
});
