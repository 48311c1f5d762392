// The peer as a command: `cli.ts CONVERSION FILE` streams the file to standard output.
import { writeSync } from 'node:fs';
import { readFile, streamConverter } from './stream.js';

const convert = await streamConverter(JSON.parse(process.argv[2]!));
await convert(readFile(process.argv[3]!), (bytes) => writeSync(1, bytes));
