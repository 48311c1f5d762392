import { createHmac, randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { ROOT_SLOT, setWords, textOf } from '../../../src/codec/arena.js';
import { hashInPlace, hmacKeyOf } from '../../../src/codec/protect/hmac.js';
import { loadInput } from '../../../src/codec/transcode.js';

test.each(['k', 'schlüssel', 'x'.repeat(64), 'x'.repeat(65)])(
  'every length has the HMAC of OpenSSL: key %s',
  (secret) => {
    const [key, input] = [hmacKeyOf(secret), randomBytes(300)];
    loadInput(input);
    for (let length = 0; length < 270; length++) {
      setWords(ROOT_SLOT, 3, 3 + length);
      hashInPlace(key, ROOT_SLOT);
      expect(textOf(ROOT_SLOT)).toBe(
        createHmac('sha256', secret)
          .update(input.subarray(3, 3 + length))
          .digest('hex'),
      );
    }
  },
);
