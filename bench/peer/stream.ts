import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { type Conversion, type Emit, type Format, forEachDelimited } from './codec.js';
import { decoderFor, encoderFor } from './convert.js';
import { parseLines } from './json.js';

const NEWLINE = 10;
const QUOTE = 34;

export type StreamConverter = (input: Readable, print: (bytes: Buffer) => void) => Promise<void>;

export const readFile = (path: string): Readable => createReadStream(path, { highWaterMark: 256 * 1024 });

/** Where the last line ends that is outside quotes. */
function wholeRows(bytes: Buffer): number {
  if (!bytes.includes(QUOTE)) return bytes.lastIndexOf(NEWLINE) + 1;
  let end = 0;
  for (let at = 0, isQuoted = false; at < bytes.length; at++) {
    if (bytes[at] === QUOTE) isQuoted = !isQuoted;
    else if (bytes[at] === NEWLINE && !isQuoted) end = at + 1;
  }
  return end;
}

function wholeLength(format: Format, bytes: Buffer): number {
  if (format === 'json') return bytes.lastIndexOf(NEWLINE) + 1;
  return format === 'csv' ? wholeRows(bytes) : forEachDelimited(bytes, () => {});
}

/** The input in runs of whole records. Each run of CSV starts with the header. */
export async function* runsOf(input: Readable, format: Format): AsyncGenerator<Buffer> {
  let header: Buffer | undefined;
  let rest: Buffer[] = [];
  for await (const chunk of input) {
    const bytes = Buffer.concat([...rest, chunk]);
    const end = wholeLength(format, bytes);
    header ??= bytes.subarray(0, format === 'csv' ? bytes.indexOf(NEWLINE) + 1 : 0);
    rest = [header, bytes.subarray(end)];
    yield bytes.subarray(0, end);
  }
}

/** Converts input of any size a piece at a time, which is quicker than holding all its objects. JSON is NDJSON. */
export async function streamConverter(conversion: Conversion): Promise<StreamConverter> {
  const { from, to, sources, target } = conversion;
  const containers = async () => ({ ...(await import('./container.js')), ...(await import('./avro-types.js')) });

  if (to === 'container') {
    const { avroType, blockEncoder } = await containers();
    const type = avroType(target!);
    return async (input, print) => {
      const encoder = blockEncoder(type).on('data', print);
      for await (const run of runsOf(input, from)) parseLines(run, (value) => encoder.write(value));
      await once(encoder.end(), 'end');
    };
  }

  const encoder = await encoderFor(conversion);
  if (from === 'container') {
    const { avroType, blockDecoder } = await containers();
    const type = avroType(sources[0]!);
    return async (input, print) => {
      let output = encoder.batch();
      const flush = (): void => {
        print(output.finish() as Buffer);
        output = encoder.batch();
      };
      const write: Emit = (value) => output.write(value);
      await once(input.pipe(blockDecoder(type).on('data', write).on('block', flush)), 'end');
      flush();
    };
  }

  const decode = from === 'json' ? parseLines : (await decoderFor(conversion)).batch;
  return async (input, print) => {
    for await (const run of runsOf(input, from)) {
      const output = encoder.batch();
      await decode(run, output.write);
      print(output.finish() as Buffer);
    }
  };
}
