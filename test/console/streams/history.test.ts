import { expect, test } from 'vitest';
import { extended } from '../../../src/console/streams/history.js';

test("a stream's rate is the difference of its totals, within one process", () => {
  const looks = [
    ['a', 100, 0],
    ['a', 160, 2000],
    ['b', 5, 3000],
  ];
  const history = looks.reduce((last, [startedAt, records, time]) => extended(last, { startedAt, records }, time), {
    rate: [],
    lag: [],
  });
  expect(history.rate).toEqual([{ time: 2000, value: 30 }]);
});
