/**
 * A dropped column is in no stored schema, yet must be known again when it is renamed. So each schema that was stored
 * under `drop` or `hash` notes the record that it was made from.
 */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { memoized } from '../../base/memoized.js';
import { childrenOf } from '../../schema/avro/equality.js';
import {
  keyOf,
  type ProtectionNote,
  protectionNoteOf,
  protobufIdentityOf,
  withProtectionNote,
  withStamp,
} from '../../schema/avro/identity.js';
import type { MergedSchema } from '../../schema/avro/merged-schema.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { withUniqueNames } from '../../schema/avro/unique-names.js';
import { fieldKey } from '../../schema/field-paths.js';
import type { Field, RecordType, Type } from '../../schema/model.js';
import { type DatasetSchema, mergeSchemas, parseStoredSchema } from '../stored-schema.js';

const MAX_NOTED_BYTES = 64 * 1024 * 1024;

export function notesOf(schemas: readonly DatasetSchema[]): ProtectionNote[] {
  return mergeSchemas(schemas).sources.flatMap((source) => protectionNoteOf(source) ?? []);
}

/** `record` has the dropped fields too, and no protected default. */
export function packRecord(record: RecordType): string {
  const bare = withUniqueNames(withProtectionNote(withStamp(record, undefined), undefined), (part) =>
    'doc' in part ? { ...part, doc: undefined } : part,
  );
  return deflateRawSync(printAvroSchema(bare)).toString('base64');
}

/** The record that a stored schema was made from. */
export const recordBehind = memoized((stored: RecordType): RecordType => {
  const packed = protectionNoteOf(stored)?.record;
  if (packed === undefined) return stored;
  const text = inflateRawSync(Buffer.from(packed, 'base64'), { maxOutputLength: MAX_NOTED_BYTES });
  return parseStoredSchema(text.toString());
});

function namesOf(field: Field): string[] {
  const numbered = protobufIdentityOf(field)?.fields.map(({ name }) => name) ?? [];
  return [field.name, ...(field.aliases ?? []), keyOf(field) ?? field.name, ...numbered];
}

/**
 * Every name that the column of each field has had, by `fieldKey`. `known` is `record` with its fields' past, and the
 * last source of `history`. A Protobuf field is listed under its own name too, with the same names.
 */
export function columnNames(
  record: RecordType,
  known: RecordType,
  history: MergedSchema,
  messages?: ReadonlyMap<string, RecordType>,
): Map<string, string[]> {
  const names = new Map<string, string[]>();
  const seen = new Set<Type>();

  function collect(own: Type, withPast: Type, named: Type): void {
    if (seen.has(named)) return;
    seen.add(named);
    for (const [index, field] of own.kind === 'record' ? own.fields.entries() : []) {
      const numbered = protobufIdentityOf(field)?.fields[0];
      const keys = [fieldKey(own as RecordType, field)];
      if (numbered) keys.unshift(fieldKey({ name: numbered.message }, numbered));
      const declared = numbered && messages?.get(numbered.message)?.fields[index];
      const others = [withPast, named].map((type) => (type as RecordType).fields[index] as Field);
      const list = names.get(keys[0] as string) ?? [];
      for (const name of [...[field, ...others].flatMap(namesOf), declared?.protobuf?.jsonName ?? field.name]) {
        if (!list.includes(name)) list.push(name);
      }
      for (const key of keys) names.set(key, list);
    }
    const [pasts, columns] = [childrenOf(withPast), childrenOf(named)];
    for (const [index, child] of childrenOf(own).entries())
      collect(child, pasts[index] as Type, columns[index] as Type);
  }

  collect(record, known, history.namedAsColumns(known));
  return names;
}
