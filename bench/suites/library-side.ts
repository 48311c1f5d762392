// One side of the library suites. Given a setup it answers with its output; given a count, with the time that it took.
import type { ConvertOptions } from '../../src/index.js';
import type { Conversion, SchemaFile } from '../peer/codec.js';
import { peerConverter } from '../peer/convert.js';
import { readFile, streamConverter } from '../peer/stream.js';
import { timed } from '../support/measure.js';

/** One record, a batch, or a file that is read as a stream. */
export type Input = { one: Buffer } | { batch: Buffer } | { file: string };

export type Side =
  | { conversion: Conversion }
  | { jsonSchema: string; target?: SchemaFile }
  | { libraryPath: string; registryUrl?: string; options: ConvertOptions; contentType: string; isPrepared?: boolean };

export type Order = { side: Side; input: Input } | { times: number; file?: string };

/** Gives the output, or hands that of a file to `take` in pieces. */
type Convert = (input: Input, take: (bytes: Buffer) => void) => Buffer | Promise<Buffer | undefined>;

async function converterOf(side: Side): Promise<Convert> {
  if ('conversion' in side) {
    const [{ one, batch }, stream] = [await peerConverter(side.conversion), await streamConverter(side.conversion)];
    return (input, take) => {
      if ('one' in input) return one!(input.one);
      return 'batch' in input ? batch(input.batch) : stream(readFile(input.file), take).then(() => undefined);
    };
  }
  if ('jsonSchema' in side) {
    const validate = (await import('../peer/json-schema.js')).peerValidator(side.jsonSchema, side.target);
    return (input) => validate((input as { batch: Buffer }).batch);
  }
  const { libraryPath, registryUrl, options, contentType } = side;
  const library: typeof import('../../src/index.js') = await import(libraryPath);
  if (side.isPrepared) {
    const prepared = await library.prepare(options);
    return (input) => prepared.convert((input as { one: Buffer }).one);
  }
  const converter = library.createConverter(registryUrl === undefined ? {} : { registry: { url: registryUrl } });
  return async (input, take) => {
    const bytes = 'one' in input ? input.one : 'batch' in input ? input.batch : readFile(input.file);
    const { body } = await converter.convert(options, { bytes, contentType });
    if (Buffer.isBuffer(body)) return body;
    for await (const chunk of body) take(chunk);
    return undefined;
  };
}

let convert: Convert;
let given: Input;

async function repeat(times: number, input: Input): Promise<void> {
  const drop = (): void => {};
  for (let turn = 0; turn < times; turn++) {
    const output = convert(input, drop);
    if (output instanceof Promise) await output;
  }
}

async function answer(order: Order): Promise<object> {
  if ('times' in order) return timed(() => repeat(order.times, order.file ? { file: order.file } : given));
  [convert, given] = [await converterOf(order.side), order.input];
  const chunks: Buffer[] = [];
  return (await convert(given, (chunk) => chunks.push(chunk))) ?? Buffer.concat(chunks);
}

process.on('message', async (order: Order) => process.send!(await answer(order)));
