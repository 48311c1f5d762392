// What the registry needs to know of each schema language.
import { avroIncompatibilities } from '../schema/avro/compatibility.js';
import { childrenOf } from '../schema/avro/equality.js';
import { fingerprintOf } from '../schema/avro/fingerprint.js';
import { isJsonObject, parseJson, toJsonText } from '../schema/avro/json.js';
import { printAvroSchema } from '../schema/avro/print.js';
import type { Incompatibility } from '../schema/incompatibility.js';
import { jsonSchemaIncompatibilities } from '../schema/json-schema/compatibility/compare.js';
import { protobufIncompatibilities } from '../schema/protobuf/compatibility.js';
import { hasMapsBesideMessages } from '../schema/protobuf/message-indexes.js';
import { declaredMessages, topLevelMessages } from '../schema/protobuf/messages.js';
import { printProtobufSchema } from '../schema/protobuf/text/print-file.js';
import type { Schema } from '../schema/schema.js';
import { withinStack } from '../schema/stack.js';

/** The text that the registry stores, so that layout and comments do not count. */
export function printSchema(schema: Schema, normalize = false): string {
  switch (schema.format) {
    case 'avro':
      return printAvroSchema(schema.root, {
        referencedNames: schema.referencedNames,
        form: normalize ? 'normalized' : 'plain',
        dropsIgnoredKeys: true,
      });
    case 'protobuf':
      return printProtobufSchema(schema, { normalize });
    case 'json':
      return normalize ? withinStack(() => toJsonText(withSortedKeys(parseJson(schema.text)))) : schema.text;
  }
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isJsonObject(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, withSortedKeys(value[key])]));
}

/** Text that equivalent schemas share: normalized and, for Avro, with its references inlined. */
export function printEquivalent(schema: Schema, dropsIgnoredKeys = true): string {
  if (schema.format !== 'avro') return printSchema(schema, true);
  return printAvroSchema(schema.root, { form: 'normalized', dropsIgnoredKeys });
}

export const equivalenceKeyOf = (schema: Schema, text: string): string => `equivalent:${schema.format}:${text}`;

/** For a Protobuf schema with maps beside nested messages: the text that it shares with every order of the two. */
export function printWithoutMapOrder(schema: Schema): string | undefined {
  if (schema.format !== 'protobuf' || !hasMapsBesideMessages(schema)) return undefined;
  return printProtobufSchema(schema, { normalize: true, ignoreMapOrder: true });
}

export const fingerprintKey = (hex: string): string => `fingerprint:${hex}`;
export const messageKey = (name: string): string => `message:${name}`;

/** The keys, other than its id, by which a message or a caller may name a schema. */
export function searchKeysOf(schema: Schema): string[] {
  if (schema.format === 'avro') return [fingerprintKey(fingerprintOf(schema.root).toString('hex'))];
  return schema.format === 'protobuf' ? declaredMessages(schema).map(({ name }) => messageKey(name)) : [];
}

/** The names of a record's fields, of the fields of a file's top-level messages, or of an object's properties. */
export function topLevelFieldsOf(schema: Schema): string[] {
  if (schema.format === 'json') return Object.keys(JSON.parse(schema.text).properties ?? {});
  const roots = schema.format === 'avro' ? [schema.root] : topLevelMessages(schema);
  return roots.flatMap((type) => (type.kind === 'record' ? type.fields.map(({ name }) => name) : []));
}

/** Why `reader` cannot read what `writer` wrote. `policy` is the config's `compatibilityPolicy`. */
export function incompatibilities(reader: Schema, writer: Schema, policy?: string): Incompatibility[] {
  if (reader.format === 'avro' && writer.format === 'avro') return avroIncompatibilities(reader.root, writer.root);
  if (reader.format === 'protobuf' && writer.format === 'protobuf') return protobufIncompatibilities(reader, writer);
  if (reader.format === 'json' && writer.format === 'json')
    return jsonSchemaIncompatibilities(reader, writer, policy?.toUpperCase() === 'LENIENT');
  const description = `a ${reader.format} schema cannot read ${writer.format} data`;
  const cure = 'use another subject, or set the level to NONE';
  return [{ errorType: 'SCHEMA_TYPE_CHANGED', path: '', description, cure }];
}

/** The logical types of an Avro schema by position: the meaning that its fingerprint leaves out. */
export function logicalTypesOf(schema: Schema): string {
  const roots = schema.format === 'avro' ? [schema.root] : [];
  const uses = [...roots];
  const reached = new Set(roots);
  for (const type of reached) {
    for (const part of childrenOf(type)) {
      uses.push(part);
      reached.add(part);
    }
  }
  return JSON.stringify(uses.map((type) => ('logical' in type ? type.logical : undefined)));
}
