import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { Collector } from '../../src/dataset/collector.js';
import { storedSchema } from '../../src/dataset/stored-schema.js';
import { bufferPool } from '../../src/pipeline/buffer-pool.js';
import { decompress } from '../../src/pipeline/container/compression.js';
import { readBlocks, readHeader } from '../../src/pipeline/container/read.js';
import { ByteSource } from '../../src/pipeline/split/byte-source.js';

const RECORD_BYTES = 100_000;
const MAX_FILE_BYTES = 3_000_000;
const schema = storedSchema(`{"type":"fixed","name":"F","size":${RECORD_BYTES}}`);

function collectorWith(options) {
  const defaults = { compression: 'snappy', maxSmallBytes: 0, maxFileBytes: MAX_FILE_BYTES, limits: DEFAULT_LIMITS };
  const collector = new Collector({ ...defaults, ...options });
  collector.schemas.set(schema.id, schema);
  return collector;
}

/** Adds records that do not compress, each in reused memory, and returns their bytes. */
async function fill(collector, count) {
  const records = Array.from({ length: count }, () => randomBytes(RECORD_BYTES));
  const bucket = { counts: Int32Array.of(1), ends: Int32Array.of(RECORD_BYTES), ids: Int32Array.of(1) };
  for (const record of records) {
    await collector.add({ ...bucket, bytes: bufferPool.take(RECORD_BYTES).fill(record), names: `${schema.id}/` });
  }
  return Buffer.concat(records);
}

test.each(['snappy', 'uncompressed'])('%s files hold a large write in order, under checksums', async (compression) => {
  const collector = collectorWith({ compression });
  const added = await fill(collector, 200);
  const files = await collector.files();
  const read = [];
  for (const { content } of files) {
    const input = new ByteSource(content);
    const header = await readHeader(input, DEFAULT_LIMITS);
    expect(header.checksums.bytes).toBeLessThanOrEqual(MAX_FILE_BYTES);
    for await (const blocks of readBlocks(input, header, DEFAULT_LIMITS)) {
      for (const { bytes } of blocks) read.push(Buffer.from(await decompress(compression, bytes, DEFAULT_LIMITS)));
    }
  }
  await collector.discard();
  expect(files.map(({ records }) => records)).toEqual([28, 28, 28, 28, 28, 28, 28, 4]);
  expect(Buffer.concat(read).equals(added)).toBe(true);
});

test('a spool that fails stops the write, and gives no files', async () => {
  const collector = collectorWith({ spoolDir: '/no/such/folder' });
  await expect(fill(collector, 200)).rejects.toMatchObject({ code: 'storage_unavailable' });
  await expect(collector.files()).rejects.toMatchObject({ code: 'storage_unavailable' });
  await collector.discard();
});
