// `folder.ts CONVERSION FOLDER OUT`: each file of a folder becomes a container in another, synced to disk.
import { fsyncSync, openSync, readdirSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { readFile, streamConverter } from './stream.js';

const [conversion, folder, out] = process.argv.slice(2) as [string, string, string];
const convert = await streamConverter(JSON.parse(conversion));
for (const name of readdirSync(folder)) {
  const file = openSync(join(out, `${name}.avro`), 'w');
  await convert(readFile(join(folder, name)), (bytes) => writeSync(file, bytes));
  fsyncSync(file);
}
