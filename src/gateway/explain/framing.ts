/** What stands around records, as parts of an explanation. */
import type { Part } from '../../codec/explain/outline.js';
import { type ExplainedRecord, explainRecord } from '../../codec/explain/record.js';
import {
  type CodecOptions,
  compileReader,
  compileValidatedWriter,
  compileWriter,
  type RecordFormat,
} from '../../codec/plan.js';
import { SYNC_BYTES } from '../../pipeline/container/format.js';
import type { RecordType, Type } from '../../schema/model.js';

const MAX_SHOWN_HEX_BYTES = 16;

export function explainAs(
  format: RecordFormat,
  type: Type,
  options: CodecOptions,
  bytes: Buffer,
  start = 0,
): ExplainedRecord {
  const { jsonSchema } = options;
  const textSchema = format === 'json' ? jsonSchema : undefined;
  const writer = jsonSchema
    ? compileValidatedWriter(type, textSchema, jsonSchema, options)
    : compileWriter('json', type, type, options);
  return explainRecord(compileReader(format, type, options, textSchema && []), writer, bytes, start);
}

const NO_FIELDS: RecordType = { kind: 'record', name: 'Unknown', fields: [], protobuf: { messages: new Map() } };

/** Protobuf shows its field numbers and values even with no schema. Empty unless all of the bytes read as that. */
export function schemalessParts(message: Buffer, options: CodecOptions): Part[] {
  const { parts, problem } = explainAs('protobuf', NO_FIELDS, options, message);
  return problem ? [] : parts;
}

function record(name: string, fields: Record<string, Type>): RecordType {
  return { kind: 'record', name, fields: Object.entries(fields).map(([name, type]) => ({ name, type })) };
}

const SYNC: Type = { kind: 'fixed', name: 'Sync', size: SYNC_BYTES };
const BLOCK = record('Block', { records: { kind: 'long' }, data: { kind: 'bytes' }, sync: SYNC });

/** A container is itself Avro: a header, then blocks. `head` is the start of the file, and may end anywhere. */
export function containerParts(head: Buffer, blockCount: number, options: CodecOptions): Part[] {
  const blocks = Object.fromEntries(Array.from({ length: blockCount }, (_, index) => [`block ${index}`, BLOCK]));
  const partsWith = (values: Type): Part[] => {
    const magic: Type = { kind: 'fixed', name: 'Magic', size: 4 };
    const file = record('File', { magic, metadata: { kind: 'map', values }, sync: SYNC, ...blocks });
    return explainAs('avro', file, { ...options, json: 'plain' }, head).parts;
  };
  // Metadata is bytes, but nearly always text.
  const asText = partsWith({ kind: 'string' });
  const parts = asText.some(({ name }) => name === 'sync') ? asText : partsWith({ kind: 'bytes' });
  return parts.map((part) => {
    const isBinary = part.value !== undefined && /^(fixed|bytes)/.test(part.type);
    const value = isBinary ? hexOf(head.subarray(part.valueStart, part.end)) : part.value;
    const role = part.depth === 0 ? 'framing' : 'field';
    return { ...part, role, type: part.type.replace(/^(fixed|record) .*/, '$1'), value };
  });
}

function hexOf(bytes: Buffer): string {
  return bytes.toString('hex', 0, MAX_SHOWN_HEX_BYTES) + (bytes.length > MAX_SHOWN_HEX_BYTES ? '…' : '');
}
