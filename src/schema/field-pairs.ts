/** Which of a writer's fields gives each of a reader's its value. */

import { GatewayError } from '../base/errors.js';
import { listSome } from '../base/hints.js';
import { describeType, type Field, type RecordType, shortName, type Type, withoutNull } from './model.js';

function spellings({ name, aliases = [], protobuf }: Field): string[] {
  return [name, ...aliases, ...(protobuf ? [protobuf.jsonName] : [])];
}

function loosen(name: string): string {
  return name.replace(/[^a-z\d]/gi, '').toLowerCase();
}

/**
 * For each of the reader's fields, the index of the writer's, if it has one. Within Protobuf, fields pair by number;
 * within Avro, by name or the reader's alias; between the two, by any spelling.
 */
export function pairFields(writer: RecordType, reader: RecordType): (number | undefined)[] {
  if (writer.protobuf && reader.protobuf) {
    const byNumber = new Map(writer.fields.map((field, index) => [field.protobuf?.number, index]));
    return reader.fields.map((field) => byNumber.get(field.protobuf?.number));
  }
  const byName = new Map<string, number>();
  const byLooseName = new Map<string, number | undefined>();
  for (const [index, field] of writer.protobuf || reader.protobuf ? writer.fields.entries() : []) {
    for (const name of spellings(field)) byName.set(name, index);
    for (const name of new Set(spellings(field).map(loosen)))
      byLooseName.set(name, byLooseName.has(name) ? undefined : index);
  }
  for (const [index, { name }] of writer.fields.entries()) byName.set(name, index);
  return reader.fields.map((field) => {
    const names = spellings(field);
    const found = [...names.map((name) => byName.get(name)), ...names.map((name) => byLooseName.get(loosen(name)))];
    return found.find((index) => index !== undefined);
  });
}

/** Whether reading would give nothing but the reader's defaults. A record with no fields has nothing to share. */
export function sharesNoField(writer: RecordType, reader: RecordType): boolean {
  if (writer.fields.length === 0 || reader.fields.length === 0) return false;
  if (wraps(writer, reader) || wraps(reader, writer)) return false;
  return pairFields(writer, reader).every((index) => index === undefined);
}

/** Whether the message has one field, which stands for the whole Avro record. */
function wraps({ protobuf, fields }: RecordType, record: RecordType): boolean {
  const type = fields[0]?.type;
  if (!protobuf || record.protobuf || fields.length > 1 || type?.kind !== 'record') return false;
  return shortName(type.name) === shortName(record.name);
}

/** Refuses to read records into a schema that takes none of their fields. Records nested in them may share none. */
export function requireSharedField(writerType: Type, readerType: Type): void {
  const [writer, reader] = [withoutNull(writerType), withoutNull(readerType)];
  if (writer.kind !== 'record' || reader.kind !== 'record' || !sharesNoField(writer, reader)) return;
  const cure =
    writer.protobuf && reader.protobuf
      ? 'Protobuf fields pair by number'
      : 'give a renamed field its old name as an alias';
  throw new GatewayError(
    'schema_mismatch',
    `the schema to read into shares no field with the data, so it would give only defaults: ${describeFields(reader)}, and the data's ${describeFields(writer)}; check that it is the right schema (${cure})`,
  );
}

function describeFields(record: RecordType): string {
  const names = record.fields.map(({ name, protobuf }) => `\`${name}\`${protobuf ? ` = ${protobuf.number}` : ''}`);
  return `${describeType(record)} has ${listSome(names)}`;
}
