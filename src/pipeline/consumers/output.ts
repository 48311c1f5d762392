import { deflateSync } from 'node:zlib';
import { inWords, type Words } from '../../codec/literal.js';
import {
  type CodecOptions,
  compileValidatedWriter,
  compileWriter,
  type RecordFormat,
  type Writer,
} from '../../codec/plan.js';
import {
  beginDelimited,
  endDelimited,
  outputLength,
  rewindOutput,
  viewOutput,
  writeByte,
  writeBytes,
  writeRecord,
  writeWords,
} from '../../codec/transcode.js';
import type { FlatJsonSchema } from '../../schema/json-schema/flat.js';
import type { Type } from '../../schema/model.js';
import { LINE_FEED, VarintReader } from '../bytes.js';
import { compress } from '../container/compression.js';
import type { Compression } from '../container/format.js';
import { encodeBlock } from '../container/write.js';
import { type RecordSource, textSchemaOf } from '../job.js';
import { recycle } from '../memory.js';
import type { Payloads } from '../split/payloads.js';
import { type Consumer, type RecordHandler, takeOutput } from './consumer.js';

/** What stands between records. With `payloads` nothing does, and the result says where each one lies. */
export type OutputSettings = { format: RecordFormat; isFramed?: boolean } & (
  | { layout: 'payloads' | 'lines' | 'delimited' | 'base64' | 'hex' }
  | { layout: 'blocks'; compression: Compression; sync: Uint8Array }
);

export interface OutputTarget {
  type: Type;
  /** For JSON output: what each record must be valid against. `type` is then the source's. */
  jsonSchema?: FlatJsonSchema;
  /** The framing before each record. */
  prefix?: Uint8Array;
  /** Confluent's framing leaves the length off a top-level Avro `bytes`. */
  bareBytes?: boolean;
  /** The message is compressed with zlib from this position on. */
  deflateFrom?: number;
  /** Where the prefix has four bytes for the length of what follows them. */
  lengthAt?: number;
}

/** `bounds` are filled for `payloads` alone. */
export type Output = Payloads;

interface BoundTarget {
  writer: Writer;
  prefix: Words | undefined;
  /** Present if a message needs more work once its record is written. */
  unfinished: OutputTarget | undefined;
}

const JSON_NULL = Buffer.from('null');

/** Writes records in another format: the output of a conversion. */
class OutputConsumer implements Consumer<OutputTarget, Output> {
  #bounds: number[] = [];
  // Text that has crossed threads is compared letter by letter, so the layout is looked at only once.
  readonly #isDelimited: boolean;
  readonly #isLines: boolean;
  readonly #keepsBounds: boolean;
  #count = 0;

  constructor(
    private readonly settings: OutputSettings,
    private readonly codec: CodecOptions,
  ) {
    this.#isDelimited = settings.layout === 'delimited';
    this.#isLines = settings.layout === 'lines';
    this.#keepsBounds = settings.layout !== 'blocks';
  }

  begin(): void {
    this.#bounds = [];
    this.#count = 0;
  }

  bind(source: RecordSource, target: OutputTarget): RecordHandler {
    const { type, jsonSchema, prefix, bareBytes, deflateFrom, lengthAt } = target;
    const unfinished = bareBytes || deflateFrom !== undefined || lengthAt !== undefined ? target : undefined;
    const writer = jsonSchema
      ? compileValidatedWriter(source.type, textSchemaOf(source), jsonSchema, this.codec)
      : compileWriter(this.settings.format, source.type, type, this.codec);
    const bound: BoundTarget = { writer, prefix: prefix && inWords(prefix), unfinished };
    // V8 folds the codec's constants into a method, and not into a closure.
    return () => this.write(bound);
  }

  private write({ writer, prefix, unfinished }: BoundTarget): void {
    const mark = this.#isDelimited ? beginDelimited() : outputLength();
    const messageStart = unfinished === undefined ? 0 : outputLength();
    if (prefix !== undefined) writeWords(prefix);
    writeRecord(writer);
    if (unfinished !== undefined) finishMessage(unfinished, messageStart);
    if (this.#isDelimited) endDelimited(mark);
    else if (this.#isLines) writeByte(LINE_FEED);
    else if (this.#keepsBounds) this.#bounds.push(mark, outputLength());
    this.#count++;
  }

  typesRead({ type, jsonSchema }: OutputTarget, source: RecordSource): Type[] {
    return jsonSchema && textSchemaOf(source) ? [] : [type];
  }

  reject(seen: boolean): void {
    const { format, layout, isFramed } = this.settings;
    if (seen) {
      this.#bounds.splice(-2);
      this.#count--;
    }
    const start = outputLength();
    if (format === 'json' && !isFramed) writeBytes(JSON_NULL);
    if (format === 'json' && layout === 'lines') writeByte(LINE_FEED);
    if (layout === 'payloads') this.#bounds.push(start, outputLength());
  }

  finish(): Output | Promise<Output> {
    const { settings } = this;
    const bytes = takeOutput();
    const bounds = this.#bounds;
    if (settings.layout === 'base64' || settings.layout === 'hex') {
      let lines = '';
      for (let index = 0; index < bounds.length; index += 2) {
        lines += `${bytes.toString(settings.layout, bounds[index], bounds[index + 1])}\n`;
      }
      return { bytes: Buffer.from(lines, 'latin1'), bounds: [] };
    }
    if (settings.layout !== 'blocks' || this.#count === 0)
      return { bytes, bounds: bounds.length > 2 ? new Uint32Array(bounds) : bounds };
    return compress(settings.compression, bytes).then((compressed) => {
      const block = encodeBlock(this.#count, compressed, settings.sync);
      for (const used of [bytes, compressed]) recycle(used);
      return { bytes: block, bounds };
    });
  }
}

export function outputConsumer(settings: OutputSettings, codec: CodecOptions): Consumer<OutputTarget, Output> {
  return new OutputConsumer(settings, codec);
}

function finishMessage({ prefix, bareBytes, deflateFrom, lengthAt }: OutputTarget, start: number): void {
  if (bareBytes) dropLength(start + (prefix?.length ?? 0));
  if (deflateFrom !== undefined) {
    const compressed = deflateSync(viewOutput().subarray(start + deflateFrom));
    rewindOutput(start + deflateFrom);
    writeBytes(compressed);
  }
  if (lengthAt !== undefined) viewOutput().writeUInt32BE(outputLength() - (start + lengthAt + 4), start + lengthAt);
}

function dropLength(recordStart: number): void {
  const output = viewOutput();
  const length = new VarintReader(output, recordStart);
  length.unsigned();
  output.copyWithin(recordStart, length.position);
  rewindOutput(output.length - (length.position - recordStart));
}
