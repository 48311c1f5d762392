import { expect, test } from 'vitest';
import { keyOf, markOf, parseKey, parseMark, wasRead } from '../../../src/stream/kafka/marks.js';

test.each([
  ['200', { offset: 200 }],
  ['200@0', { offset: 200, leaderEpoch: 0 }],
  ['-2', { offset: -2 }],
])('the mark %s', (mark, position) => {
  expect([parseMark(mark), markOf(position)]).toEqual([position, mark]);
});

test("only a partition's key is taken for one", () => {
  const place = { topic: '7', partition: 12 };
  expect(parseKey(keyOf('a/b c', place))).toEqual({ clusterId: 'a/b c', ...place });
  for (const key of ['group', 'begun a/b/1', 'id a/b/1']) expect(parseKey(key)).toBeUndefined();
});

test.each([
  [99, 5, true],
  [90, 4, true],
  [99, undefined, true],
  [99, 4, false],
  [90, 6, false],
  [100, 5, false],
])('read up to offset 100 in epoch 5, was offset %i of epoch %s read? %s', (offset, leaderEpoch, expected) => {
  expect(wasRead({ next: 100, leaderEpoch: 5 }, { offset, leaderEpoch })).toBe(expected);
});
