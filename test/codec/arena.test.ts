import { expect, test } from 'vitest';
import { bytes, copyBytes, state } from '../../src/codec/arena.js';

// CSV takes the quotes off a value in this way. Eight bytes of ff are a NaN, at which the copy changes its method.
test('a span moves to the left over itself, whatever stands in it or after it', () => {
  state.outputLimit = 4096;
  for (let length = 1; length <= 160; length++) {
    for (let nan = 0; nan < length + 16; nan += 8) {
      const span = Uint8Array.from({ length: 200 }, (_, at) => at % 100).fill(0xff, nan, nan + 8);
      bytes.set(span, 1001);
      expect(copyBytes(1001, 1001 + length, 1000)).toBe(1000 + length);
      expect(Buffer.compare(bytes.subarray(1000, 1000 + length), span.subarray(0, length)), `${length}, ${nan}`).toBe(
        0,
      );
    }
  }
});
