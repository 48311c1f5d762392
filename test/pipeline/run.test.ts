import { deflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { GatewayError } from '../../src/base/errors.js';
import { encodeBlock, encodeHeader, newSync } from '../../src/pipeline/container/write.js';
import { convert, refusal } from '../gateway/convert/support.js';

const schema = '"string"';

test('jobs that run at once on reused memory each keep their own bytes', async () => {
  const inputs = [...'abcd'].map((letter) =>
    Array.from({ length: 30_000 }, (_, n) => `"${String(n).padEnd(100, letter)}"\n`).join(''),
  );
  const framings = [
    { batch: 'delimited' },
    { compression: 'snappy' },
    { compression: 'uncompressed' },
    { batch: 'hex' },
  ];
  const outputs = await Promise.all(
    inputs.map(async (lines, index) => {
      const { batch } = framings[index];
      const { bytes } = await convert({ to: 'avro', schema, ...framings[index] }, lines, { chunk: 70_000 });
      return convert({ from: 'avro', schema, batch }, bytes, { chunk: 50_000 });
    }),
  );
  expect(outputs.map(({ text }, index) => text === inputs[index])).toEqual([true, true, true, true]);
});

test('a record too large for shared memory crosses whole, between small ones', async () => {
  const lines = `"a"\n"${'b'.repeat(7_000_000)}"\n"c"\n`;
  const { bytes } = await convert({ to: 'avro', schema, framing: 'container' }, lines, { chunk: 1_000_000 });
  expect((await convert({}, bytes)).text === lines).toBe(true);
});

test('memory for a large block is reserved before it is decompressed', async () => {
  const sync = newSync();
  const header = encodeHeader({ schema: '{"type":"fixed","name":"F","size":1000}', compression: 'deflate', sync });
  const block = deflateRawSync(Buffer.alloc(20_000_000));
  const reserved = [];
  const signal = {
    throwIfAborted() {},
    reserveUpTo(bytes) {
      reserved.push(bytes >> 20);
      if (bytes > 32 << 20) throw new GatewayError('overloaded', 'no room');
    },
  };
  // Only a reader that went past its room would find that the block is cut off.
  const cut = Buffer.concat([header, encodeBlock(20_000, block.subarray(0, -10), sync)]);
  expect(await refusal({}, cut, { signal })).toMatchObject({ code: 'overloaded' });
  expect(reserved).toEqual([16, 64]);
  expect((await convert({}, Buffer.concat([header, encodeBlock(20_000, block, sync)]))).records).toBe(20_000);
});
