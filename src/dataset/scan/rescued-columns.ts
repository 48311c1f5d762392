/** Finds the values that records hold in `_extra` or `_rescued_data`, because their schema had no column for them. */
import { attempt, GatewayError } from '../../base/errors.js';
import { type CodecOptions, compileReader, compileWriter } from '../../codec/plan.js';
import { loadInput, readRecord, writeRecord } from '../../codec/transcode.js';
import { takeOutput } from '../../pipeline/consumers/consumer.js';
import { columnKey, hasIdentity, protobufIdentityOf } from '../../schema/avro/identity.js';
import { isJsonObject, parseJson, toJsonText } from '../../schema/avro/json.js';
import { isWireCompatible, messageOf } from '../../schema/avro/match-columns.js';
import type { MergedSchema } from '../../schema/avro/merged-schema.js';
import { fieldNamed, selectColumns } from '../../schema/avro/select.js';
import { EXTRA_FIELD, isJsonText, isKeyless, isMappedRoot } from '../../schema/json-schema/mapped.js';
import { numberedRecordOf } from '../../schema/mapping/field-numbers.js';
import { protobufAsAvro } from '../../schema/mapping/protobuf-to-avro.js';
import { type Field, isNullable, type RecordType, type Type, withoutNull } from '../../schema/model.js';
import { RESCUED_DATA } from '../layout.js';

/** A column whose value some records of one schema may hold in another. */
export interface RescuedColumn {
  path: string[];
  /** The path of that `_extra` or `_rescued_data`. */
  holder: string[];
  /** The columns that lead from the holder's record to the value. */
  fields: Field[];
  /** The schema has the column, but a value may not have fitted it. */
  isOwn: boolean;
}

/** What is known of the Protobuf message that some records were written as. */
export interface KnownMessage {
  /** Oldest first. */
  versions: RecordType[];
  withoutFraming(payload: Buffer): Buffer;
}

export type FindMessage = (name: string) => Promise<KnownMessage | undefined>;

/** Gives the JSON value that a row of a scan has rescued for each column, or null. It throws if they cannot be told. */
export type RescuedReader = (row: unknown) => unknown[];

/** `testsForNull` says that a value of any type matters, and not only one of the column's. */
export function rescuedColumnOf(
  merged: MergedSchema,
  source: RecordType,
  path: string[],
  testsForNull: boolean,
): RescuedColumn | undefined {
  const isMessage = holdsMessages(source);
  if (!isMessage && !isMappedRoot(source)) return undefined;
  const fields = fieldsAlong(merged.columns, path, fieldNamed) ?? [];
  // Metadata and the holders themselves are no part of a payload.
  if (fields.length === 0 || fields.some((field) => field.name.startsWith('_') && !hasIdentity(field)))
    return undefined;

  let record = merged.viewOf(source);
  for (const [depth, { name }] of fields.entries()) {
    const own = record.fields.find((field) => field.name === name)?.type;
    const type = own && withoutNull(own);
    if (type?.kind === 'record' && depth < fields.length - 1) {
      record = type;
      continue;
    }
    const found = { path, isOwn: own !== undefined };
    if (isMessage) return own ? undefined : { ...found, holder: [RESCUED_DATA.name], fields };
    const mayNotFit = own && isNullable(own) && (testsForNull || type?.kind === 'long' || type?.kind === 'double');
    const extra = record.fields.find((field) => field.name === EXTRA_FIELD && isKeyless(record, field));
    if (!extra || (own && !mayNotFit)) return undefined;
    const holder = [...fields.slice(0, depth), extra].map((field) => field.name);
    return { ...found, holder, fields: fields.slice(depth) };
  }
  return undefined;
}

/** The full name of the message that a stored schema was mapped from. */
export function writtenMessageOf(source: RecordType): string {
  return source.fields.map(messageOf).find(Boolean) ?? source.name;
}

/** `columns` are all of one `source`. */
export async function rescuedReaderOf(
  source: RecordType,
  columns: RescuedColumn[],
  findMessage: FindMessage,
  codec: CodecOptions,
): Promise<RescuedReader> {
  if (!holdsMessages(source)) return extraReaderOf(columns);
  return messageReaderOf(columns, await findMessage(writtenMessageOf(source)), codec);
}

function holdsMessages(source: RecordType): boolean {
  return fieldNamed(source, RESCUED_DATA.name) !== undefined;
}

function extraReaderOf(columns: RescuedColumn[]): RescuedReader {
  const keys = columns.map(({ fields }) => fields.map(columnKey));
  return (row) =>
    columns.map(({ holder, fields }, at) => {
      const text = valueAt(row, holder);
      const value = typeof text === 'string' ? valueAt(parseJson(text), keys[at] ?? []) : null;
      return value !== null && isJsonText(withoutNull((fields.at(-1) as Field).type)) ? toJsonText(value) : value;
    });
}

/** Reads payloads by the newest version that has all the columns. */
function messageReaderOf(
  columns: RescuedColumn[],
  known: KnownMessage | undefined,
  codec: CodecOptions,
): RescuedReader {
  const pathsIn = (version: RecordType): (string[] | undefined)[] =>
    columns.map(({ fields }) => fieldsAlong(numberedRecordOf(version), fields, fieldOfColumn)?.map(({ name }) => name));
  const message = known?.versions.findLast((version) => pathsIn(version).every(Boolean));
  if (!known || !message) {
    return () => {
      throw new GatewayError('schema_not_found', 'no registered version of the message has the columns');
    };
  }
  const paths = pathsIn(message) as string[][];
  const wanted = selectColumns(
    protobufAsAvro(message).type,
    paths.map((path) => path.join('.')),
  );
  const reader = compileReader('protobuf', message, codec);
  const writer = compileWriter('json', message, wanted, codec);
  return (row) => {
    const payload = known.withoutFraming(Buffer.from(String(valueAt(row, [RESCUED_DATA.name])), 'base64'));
    // JSON is kept for its nanoseconds, and has no unknown fields.
    if (isJson(payload)) return paths.map(() => null);
    loadInput(payload);
    readRecord(reader, 0, payload.length);
    writeRecord(writer);
    const record = parseJson(takeOutput().toString());
    return paths.map((path) => valueAt(record, path));
  };
}

function isJson(payload: Buffer): boolean {
  return payload[0] === '{'.charCodeAt(0) && !(attempt(() => parseJson(payload.toString())) instanceof GatewayError);
}

/** The columns of 0.1.0 have only their names. */
function fieldOfColumn(message: RecordType, column: Field): Field | undefined {
  const numberOf = (field: Field): number | undefined => protobufIdentityOf(field)?.fields.at(-1)?.number;
  if (numberOf(column) === undefined) return fieldNamed(message, column.name);
  return message.fields.find((field) => numberOf(field) === numberOf(column) && isWireCompatible(column, field));
}

/** The field that each step finds in the record of the one before, if all find one. */
export function fieldsAlong<Step>(
  root: RecordType,
  steps: readonly Step[],
  find: (record: RecordType, step: Step) => Field | undefined,
): Field[] | undefined {
  const fields: Field[] = [];
  for (const step of steps) {
    const type: Type = withoutNull(fields.at(-1)?.type ?? root);
    const field = type.kind === 'record' ? find(type, step) : undefined;
    if (!field) return undefined;
    fields.push(field);
  }
  return fields;
}

/** It is null where there is none. */
export function valueAt(json: unknown, path: readonly string[]): unknown {
  return path.reduce((outer, key) => (isJsonObject(outer) && Object.hasOwn(outer, key) ? outer[key] : null), json);
}
