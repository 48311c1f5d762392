import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { gunzip } from '../../../src/pipeline/split/body.js';
import { ByteSource } from '../../../src/pipeline/split/byte-source.js';

const [A, B, ZEROS] = [gzipSync('a'), gzipSync('b'), Buffer.alloc(8)];

async function* inChunks(bytes: Buffer, size: number) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

test.each([1, 5, A.length, A.length + 8, 1000])('no gzip data is passed over, in chunks of %i', async (size) => {
  const inflate = async (...parts: Buffer[]) =>
    String(await buffer(gunzip(new ByteSource(inChunks(Buffer.concat(parts), size)))));
  expect(await inflate(A, B)).toBe('ab');
  expect(await inflate(A, B, ZEROS)).toBe('ab');
  await expect(inflate(A, ZEROS, B)).rejects.toMatchObject({ code: 'trailing_bytes' });
  await expect(inflate(A, Buffer.from('text'))).rejects.toMatchObject({ code: 'malformed_binary' });
  await expect(inflate(A, B.subarray(0, -1))).rejects.toMatchObject({ code: 'truncated_input' });
});
