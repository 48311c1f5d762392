import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import avsc from 'avsc';
import { onTestFinished } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { findFiles } from '../../src/dataset/scan/find-files.js';
import { openTable } from '../../src/dataset/scan/table.js';
import { createConverter } from '../../src/gateway/convert/converter.js';
import { planRead, type ReadOptions, rowsOf } from '../../src/gateway/datasets/read-records.js';
import { rowFile, rowOutput } from '../../src/gateway/datasets/row-file.js';

export const record = (fields, name = 'R') => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});

/** A container file as avsc writes it. */
export function avscFile(schema, records, blockSize?: number): Promise<Buffer> {
  const encoder = new avsc.streams.BlockEncoder(schema, { blockSize });
  for (const one of records) encoder.write(one);
  return buffer(encoder.end());
}

/** The output of one of our conversions, with an inline schema. */
export async function converted(options, input: string | Buffer): Promise<Buffer> {
  const converter = createConverter({ registry: undefined as never, limits: DEFAULT_LIMITS });
  const { body } = await converter.convert(options, { bytes: Buffer.from(input) });
  return Buffer.isBuffer(body) ? body : buffer(body);
}

/** A container file of NDJSON, for values that avsc cannot hold. */
export const ourFile = (schema, lines: string[]) =>
  converted({ schema: JSON.stringify(schema), to: 'avro', framing: 'container' }, `${lines.join('\n')}\n`);

export async function folderWith(files: Record<string, string | Buffer | Promise<Buffer>>): Promise<string> {
  const root = mkdtempSync(join(tmpdir(), 'serdegate-scan-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), await content);
  }
  return root;
}

export async function readBytes(paths: string | string[], options: ReadOptions = {}): Promise<Buffer> {
  const table = await openTable({ files: await findFiles([paths].flat(), {}) }, DEFAULT_LIMITS);
  const scan = planRead(table, options, DEFAULT_LIMITS);
  return buffer(rowFile(await rowsOf(scan, options), rowOutput(options)));
}

export const readLines = async (paths: string | string[], options?: ReadOptions) =>
  (await readBytes(paths, options)).toString().split('\n').slice(0, -1);
