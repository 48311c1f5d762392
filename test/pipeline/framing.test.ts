import { expect, test } from 'vitest';
import { Random } from '../../bench/support/random.js';
import { eagerly } from '../../src/base/eager.js';
import { VarintReader, varintBytes } from '../../src/pipeline/bytes.js';
import { FrameReader } from '../../src/pipeline/framing.js';
import { packPayloads } from '../../src/pipeline/split/payloads.js';

test.each([2, 4, 5, 8, 10, 18])('a run of messages ends at any other prefix of %i bytes', async (fixedBytes) => {
  const random = new Random(fixedBytes);
  // Each differs from the first in one byte.
  const prefixes = Array.from({ length: fixedBytes }, (_, at) => Buffer.alloc(fixedBytes).fill(at, at, at + 1));
  const messages = Array.from({ length: 200 }, () => {
    const prefix = random.chance(0.5) ? prefixes[0] : random.pick(prefixes);
    return random.list(1, 6, () => Buffer.concat([prefix, Buffer.alloc(random.int(0, 3), 0xff)]));
  }).flat();
  // The last is cut short, though the bytes behind it would complete it.
  const { bytes, bounds } = packPayloads([...messages, ...Array(4).fill(prefixes[0])]);
  bounds[bounds.length - 1]--;
  const segment = { layout: 'messages', bytes, bounds, next: 0, frames: [] };
  const reader = new FrameReader([{ title: 'any', magic: [0], fixedBytes, hasId: true }], {
    resolve: (message) => ({ frame: { prefixLength: fixedBytes, id: message.toString('hex', 0, fixedBytes) } }),
    advise: () => '',
    permissive: true,
  });
  await eagerly(reader.assign(segment, 0, bounds.length / 2));
  expect(messages.map((_, index) => segment.frames[segment.frameOf[index]].id)).toEqual(
    messages.map((message) => message.toString('hex', 0, fixedBytes)),
  );
  expect([...segment.refused.keys()]).toEqual([messages.length + 3]);
});

test('a length is read at each of its sizes, and is no number when it is cut off', () => {
  for (let bits = 0; bits < 53; bits++) {
    for (const value of [2 ** bits - 1, 2 ** bits]) {
      const bytes = Buffer.from(varintBytes(value));
      const reader = new VarintReader(bytes);
      expect([reader.unsigned(), reader.position]).toEqual([value, bytes.length]);
      expect(new VarintReader(bytes.subarray(0, -1)).unsigned()).toBeNaN();
    }
  }
  expect(new VarintReader(Buffer.alloc(10, 0x80)).unsigned()).toBe(Infinity);
});
