/** A reading is what a dead letter's payload needs to be read again as it was the first time. */
import { createHash } from 'node:crypto';
import type { Limits } from '../../base/limits.js';
import type { Declaration } from '../../dataset/declaration.js';
import type { FileHeader } from '../../pipeline/job.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { loadSchema } from '../../schema/load.js';
import type { Field } from '../../schema/model.js';
import type { Schema } from '../../schema/schema.js';
import { PROTOBUF_SOURCES, type SchemaSource } from '../../schema/source.js';
import type { InputForm } from '../convert/contract.js';
import type { ConvertOptions } from '../convert/options.js';
import { type SchemaNames, textSchemaNames } from '../convert/schemas.js';
import { FORMAT_OPTIONS } from '../formats/table.js';
import type { WriteOptions } from './options.js';

export type ReadingOptions = WriteOptions & ConvertOptions;

/** The catalog keeps it as JSON. */
export interface Reading {
  options: Omit<ReadingOptions, 'schema'>;
  schema?: string | SchemaSource;
  /** The schema that the write stored its records in. */
  target?: Omit<SchemaNames, 'schema'> & Pick<Reading, 'schema'>;
  /** Whether the payload is JSON or CSV, which any schema can read. */
  isText: boolean;
  /** The Avro schema of the dead letter's metadata. */
  metadata?: string;
}

/** `options` are those that the input was read by. */
export function readingOf(
  { format, layout }: InputForm,
  options: ReadingOptions,
  fileHeader: FileHeader | undefined,
  columns: readonly Field[] | undefined,
  storedAs?: SchemaNames,
): Reading {
  const target = storedAs && { ...storedAs, schema: sourceOf(storedAs.schema) };
  const metadata = columns && printAvroSchema({ kind: 'record', name: 'serdegate.Metadata', fields: [...columns] });
  const { json, unknownFields, timeZone, inferSchema, unrelatedPayloads, keepMetadata } = options;
  if (fileHeader?.container) {
    const { schema, legacyCalendar } = fileHeader.container;
    const header = { container: { schema: '', legacyCalendar } };
    const raw = { from: 'avro', framing: 'raw', timeZone, fileHeader: header, unrelatedPayloads: true } as const;
    return { options: { ...raw, keepMetadata }, schema, target, isText: false, metadata };
  }
  const isText = layout === 'text';
  const { schema, subject, version, id, message }: SchemaNames = isText ? textSchemaNames(options) : options;
  const shared = { from: format?.codec, subject, version, id, message, json, unknownFields, timeZone, inferSchema };
  const ofCsv = Object.keys(FORMAT_OPTIONS).map((name) => [name, options[name as keyof ReadingOptions]]);
  const own = fileHeader?.csv
    ? { ...Object.fromEntries(ofCsv), skipRows: undefined, fileHeader, repeatedLines: 1 }
    : { framing: isText ? undefined : options.framing, unrelatedPayloads: unrelatedPayloads || !isText };
  return { options: { ...shared, ...own, keepMetadata }, schema: sourceOf(schema), target, isText, metadata };
}

export function storedReading(reading: Reading): { id: string; text: string } {
  const text = JSON.stringify(reading);
  return { id: createHash('sha256').update(text).digest('hex').slice(0, 24), text };
}

/** Reads by the subject's latest version, except for Avro, which only the schema that wrote it can read. */
export async function replayOptionsOf(reading: Reading, dataset: Declaration, limits: Limits): Promise<ReadingOptions> {
  const options: ReadingOptions = { ...reading.options, mode: 'PERMISSIVE' };
  const needsWriterSchema = !reading.isText && options.from !== 'protobuf' && options.from !== 'json';
  if (!needsWriterSchema) options.version = undefined;
  if (!needsWriterSchema && (options.subject ?? dataset.subject) !== undefined) options.id = undefined;
  const { schema, target } = reading;
  options.toSubject = target?.subject;
  options.toMessage = target?.message;
  options.toId = target?.subject === undefined ? target?.id : undefined;
  if (target?.schema !== undefined) options.toSchema = await schemaFrom(target.schema, false, limits);
  if (schema !== undefined && (target || !(reading.isText && dataset.subject !== undefined))) {
    options.schema = await schemaFrom(schema, reading.options.fileHeader?.container !== undefined, limits);
  }
  // An undefined option would hide what the dataset declares.
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

function sourceOf(schema: string | Schema | undefined): Reading['schema'] {
  if (typeof schema !== 'object') return schema;
  return schema.format === 'avro' ? printAvroSchema(schema.root) : PROTOBUF_SOURCES.get(schema);
}

/** A container's schema is read as tolerantly as it was in its file. */
async function schemaFrom(given: string | SchemaSource, tolerant: boolean, limits: Limits): Promise<string | Schema> {
  if (typeof given !== 'string') return loadSchema(given, { limits });
  return tolerant ? loadSchema({ format: 'avro', text: given, references: [] }, { limits, tolerant }) : given;
}
