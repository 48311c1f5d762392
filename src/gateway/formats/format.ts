import type { Cancellation } from '../../base/cancellation.js';
import type { Eventually } from '../../base/eager.js';
import type { ErrorCode } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { RecordFormat } from '../../codec/plan.js';
import type { OutputSettings } from '../../pipeline/consumers/output.js';
import type { Shape } from '../../pipeline/infer/shape.js';
import type { RecordType, Type } from '../../schema/model.js';
import type { InputContext, ResolvedBody, Segmenter } from '../convert/contract.js';
import type { ConvertOptions } from '../convert/options.js';
import type { OptionDeclarations } from '../options.js';

/** A format of records: how to recognise it, and how to read and write a body of it. */
export interface Format {
  /** Its name in a sentence. */
  title: string;
  /** The codec's reader and writer for one record. */
  codec: RecordFormat;
  /** The content types that state it, without their parameters. */
  mediaTypes: RegExp;
  /** The endings of file names that state it. An output file with the first is written in it. */
  endings: readonly string[];
  /** Whether bytes that nothing else describes are of this format. */
  startsLike?(head: Buffer): boolean;
  /** Present for text, which has a character set and no schema of its own. */
  text?: {
    malformed: ErrorCode;
    /** Reads all of a body for what its values have in common. */
    infer(input: ResolvedBody, options: ConvertOptions, limits: Limits): Promise<Shape>;
  };
  /** The language of the schemas that it is written in. Absent: any. */
  schemaFormat?: 'avro' | 'protobuf';
  /** Whether one record can stand alone as a message. */
  hasMessages: boolean;
  /** Whether a body is a batch whatever its content type says. */
  isAlwaysBatch?: boolean;
  /** Native code parses it, so it is read only from a user's own files, and never from a gateway's callers. */
  needsTrust?: boolean;
  /** The Avro schema that a file is read with, where it has a schema of another kind. */
  schemaOf?(input: ResolvedBody): Promise<RecordType>;
  /** Options of the input that mean nothing to other formats. */
  options?: OptionDeclarations;
  /** Opens a body that is a file of records. Absent: the format has only messages. */
  open?(context: InputContext, options: ConvertOptions, input: ResolvedBody): Eventually<Segmenter>;
  /** `framing` is that of the output. */
  output(options: Pick<ConvertOptions, 'framing' | 'batch' | 'compression'>, many: boolean): BodyOutput;
}

/** How a body is written. */
export interface BodyOutput {
  contentType: string;
  settings: OutputSettings;
  /** Whether nothing but their own bytes sets the messages apart. */
  isConcatenated?: boolean;
  /** What stands before the records. A body that has a header holds one schema. */
  header?(type: Type): Uint8Array;
  /** Makes the body of all that the settings and the header gave. Absent: that is the body. */
  encode?(written: Rereadable, context: EncodeContext): AsyncIterable<Uint8Array>;
}

/** Bytes that can be read any number of times, as those of a spool can. */
export interface Rereadable {
  byteLength: number;
  parts(length: number): AsyncIterable<Buffer>;
}

export interface EncodeContext {
  /** Given for records that have not passed any yet. */
  limits?: Limits;
  spoolDir?: string;
  signal?: Cancellation;
  /** May refuse the rows that wait to be encoded, by their size. It is asked as they grow. */
  admit?(byteLength: number): void;
}

export function isFramed(framing: ConvertOptions['framing']): boolean {
  return framing !== undefined && framing !== 'raw';
}

/** One binary message, or a batch of them. */
export function messagesOutput(format: RecordFormat, batch: ConvertOptions['batch'], many: boolean): BodyOutput {
  const layout = batch === 'concatenated' ? 'payloads' : (batch ?? (many ? 'delimited' : 'payloads'));
  const isText = layout === 'base64' || layout === 'hex';
  return {
    contentType: isText ? 'text/plain' : 'application/octet-stream',
    settings: { format, layout, isFramed: format === 'json' },
    isConcatenated: batch === 'concatenated',
  };
}
