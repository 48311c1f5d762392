import type { Random } from '../../bench/support/random.js';

/** The bytes with a few of them taken out, put in or replaced, at one place. */
export function mutate(bytes: Buffer, random: Random) {
  const at = random.int(0, bytes.length);
  const inserted = random.pick([
    [],
    [random.int(0, 255)],
    [0xff, 0xff, 0xff, 0xff, 0x0f],
    [...'"\\{[,-e'].map((c) => c.charCodeAt(0)).slice(at % 7, (at % 7) + 1),
  ]);
  return Buffer.concat([bytes.subarray(0, at), Buffer.from(inserted), bytes.subarray(at + random.int(0, 2))]);
}
