import type { Steps } from '../../base/eager.js';
import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { Part } from '../../codec/explain/outline.js';
import type { RecordFormat } from '../../codec/plan.js';
import type { OutputTarget } from '../../pipeline/consumers/output.js';
import type { FrameTest, FramingMark } from '../../pipeline/framing.js';
import type { Frame, MessageSegment } from '../../pipeline/job.js';
import type { MessageHeader, MessagePart } from '../../pipeline/split/payloads.js';
import type { Cutter } from '../../pipeline/split/split.js';
import type { InputContext, ResolvedSource, TargetSchema } from '../convert/contract.js';
import type { ConvertOptions } from '../convert/options.js';
import { type NamedSchema, SCHEMA_LANGUAGES } from '../convert/schemas.js';

/** What stands around a record in a message: how to recognise it, read it, write it and explain it. */
export interface Framing extends FramingMark {
  /** The formats of the records that it can hold. */
  formats: readonly RecordFormat[];
  /** It is told from a message's first bytes or headers, and so need not be named. */
  isEvident?: boolean;
  /** Another name under which it is read. */
  variantOf?: string;
  /** Whether a message that was refused looks like one of these. */
  resembles?(message: Buffer): boolean;
  /** Present if messages show their own ends, so that a body holds any number of them back to back. */
  cutter?(limits: Limits): Cutter<MessageSegment>;
  /** Present if messages may be compressed. Gives a message as it would be uncompressed, which may be itself. */
  decompress?(message: Buffer, limits: Limits): Buffer;
  /** Present if Kafka headers name the schema, in place of a prefix. */
  headers?: {
    /** A message has this framing if it has a header among `ids`. `read` is given those and the `others`. */
    names(part: MessagePart): { ids: string[]; others?: string[] };
    write(target: TargetSchema, part: MessagePart): MessageHeader[];
  };
  /** Finds the schema of a message. `format` is absent unless the input is said to have one. */
  read(context: InputContext, options: MessageOptions, message: Buffer): Steps<FramedSource>;
  write(target: TargetSchema, isCompressed?: boolean): OutputTarget;
  /** The parts of a prefix. Without its length, which comes with the schema, those that any such prefix has. */
  explain(message: Buffer, prefixLength?: number): Part[];
}

export type MessageOptions = ConvertOptions & {
  format: RecordFormat | undefined;
  /** The subject of the message's topic, which tells the registry the context of an id. */
  topicSubject?: string;
  /** Those that the framing asked for. */
  headers?: readonly MessageHeader[];
};

export interface FramedSource extends Omit<Frame, 'binding'> {
  source: ResolvedSource;
  test?: FrameTest;
}

export function framingPart(name: string, type: string, start: number, end: number, value: string): Part {
  return { name, depth: 0, role: 'framing', type, start, valueStart: start, end, value };
}

export function requireFormat({ format: said }: MessageOptions, { schema: { format }, registered }: NamedSchema): void {
  if (said === undefined || said === format) return;
  const which = registered === undefined ? 'the schema' : `schema ${registered.foreignId?.value ?? registered.id}`;
  const cure = format === 'json' ? 'use convert with no from' : `use from_${format}, or from=${format}`;
  const detail = `the input is read as ${said}, but ${which} is ${SCHEMA_LANGUAGES[format]}; ${cure}`;
  throw new GatewayError('schema_mismatch', detail);
}
