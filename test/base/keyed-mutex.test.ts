import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { KeyedMutex } from '../../src/base/keyed-mutex.js';

test('those who come during a run share the next one, and its failure', async () => {
  const turns = new KeyedMutex();
  let runs = 0;
  const ask = () =>
    turns
      .share('key', async () => {
        const run = ++runs;
        await setImmediate();
        throw run;
      })
      .catch((run) => run);
  const first = ask();
  await Promise.resolve();
  expect(await Promise.all([first, ask(), ask(), ask()])).toEqual([1, 2, 2, 2]);
  expect(await ask()).toBe(3);
});
