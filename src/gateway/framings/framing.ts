import { GatewayError } from '../../base/errors.js';
import type { Part } from '../../codec/explain/outline.js';
import type { RecordFormat } from '../../codec/plan.js';
import type { OutputTarget } from '../../pipeline/consumers/output.js';
import type { FramingMark } from '../../pipeline/framing.js';
import type { Frame } from '../../pipeline/job.js';
import type { InputContext, ResolvedSource, TargetSchema } from '../convert/contract.js';
import type { ConvertOptions, InputOptions } from '../convert/options.js';
import { type NamedSchema, SCHEMA_LANGUAGES } from '../convert/schemas.js';

/** What stands before a record in a message: how to recognise it, read it, write it and explain it. */
export interface Framing extends FramingMark {
  /** The formats of the records that it can hold. */
  formats: readonly RecordFormat[];
  /** Finds the schema of a message. `format` is absent unless the input is said to have one. */
  read(context: InputContext, options: MessageOptions, message: Buffer): Promise<FramedSource>;
  write(target: TargetSchema): OutputTarget;
  /** The parts of a prefix. Without its length, which comes with the schema, those that any such prefix has. */
  explain(message: Buffer, prefixLength?: number): Part[];
}

export type MessageOptions = InputOptions & Pick<ConvertOptions, 'fileHeader'> & { format: RecordFormat | undefined };

export interface FramedSource extends Omit<Frame, 'binding'> {
  source: ResolvedSource;
}

export function framingPart(name: string, type: string, start: number, end: number, value: string): Part {
  return { name, depth: 0, role: 'framing', type, start, valueStart: start, end, value };
}

export function requireFormat({ format: said }: MessageOptions, { schema: { format }, registered }: NamedSchema): void {
  if (said === undefined || said === format) return;
  const which = registered === undefined ? 'the schema' : `schema ${registered.id}`;
  const cure = format === 'json' ? 'use convert with no from' : `use from_${format}, or from=${format}`;
  const detail = `the input is read as ${said}, but ${which} is ${SCHEMA_LANGUAGES[format]}; ${cure}`;
  throw new GatewayError('schema_mismatch', detail);
}
