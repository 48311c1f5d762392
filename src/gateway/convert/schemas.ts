import { LRUCache } from 'lru-cache';
import { after, type Eventually, eagerly, type Steps, wait } from '../../base/eager.js';
import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { cachedSize } from '../../base/memory-bounds.js';
import type { RecordFormat } from '../../codec/plan.js';
import type { RegisteredSchema, SchemaLookup, VersionSelector } from '../../registry/lookup.js';
import { isJsonSchemaText } from '../../schema/json-schema/recognise.js';
import { loadSchema } from '../../schema/load.js';
import { jsonSchemaAsAvro } from '../../schema/mapping/json-schema-to-avro.js';
import type { Type } from '../../schema/model.js';
import { findMessage } from '../../schema/protobuf/messages.js';
import type { Schema, SchemaFormat } from '../../schema/schema.js';
import { invalidOption } from '../options.js';
import type { InputContext, ResolvedSource } from './contract.js';
import type { ConvertOptions } from './options.js';

export const SCHEMA_LANGUAGES = { avro: 'Avro', protobuf: 'Protobuf', json: 'JSON Schema' } as const;

/** A schema that the options name. */
export interface NamedSchema {
  schema: Schema;
  /** Absent when it was given inline. */
  registered?: RegisteredSchema;
}

export interface SchemaNames {
  schema?: string | Schema;
  subject?: string;
  version?: VersionSelector;
  id?: number;
  message?: string;
}

const inlineSchemas = new LRUCache<string, Schema>({
  max: 500,
  maxSize: 8 * 1024 * 1024,
  sizeCalculation: (_schema, text) => cachedSize(text.length + 1),
});

const COMMENTS = /\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/g;
const PROTO_STATEMENT = /^(?:syntax|edition|package|message|option|service|extend)\b|^import\s+(?:public|weak|["'])/;
const PROTO_ENUM = /^enum\s+\w+\s*\{\s*(?:option\b|\w+\s*=)/;

/** Tells a `.proto` text, or a descriptor in base64, from a JSON Schema and from Avro's JSON and IDL. */
export function schemaFormatOf(text: string): SchemaFormat {
  if (/^\s*(?:["[{]|(?:true|false)\s*$)/.test(text)) return isJsonSchemaText(text) ? 'json' : 'avro';
  const code = text.replaceAll(COMMENTS, '').trim();
  return PROTO_STATEMENT.test(code) || PROTO_ENUM.test(code) || /^[\w+/]{16,}={0,2}$/.test(text) ? 'protobuf' : 'avro';
}

/** A repeated text gives the same Schema, and so its compiled plans. */
async function parseInline(text: string, limits: Limits): Promise<Schema> {
  const parsed = await loadSchema({ format: schemaFormatOf(text), text, references: [] }, { limits });
  const schema = inlineSchemas.get(text) ?? parsed;
  inlineSchemas.set(text, schema);
  return schema;
}

export function namesSchema({ schema, subject, id, message }: SchemaNames): boolean {
  return schema !== undefined || subject !== undefined || id !== undefined || message !== undefined;
}

export function checkSchemaNames({ schema, subject, version, id }: SchemaNames): void {
  if (schema !== undefined && (subject !== undefined || id !== undefined)) {
    throw invalidOption('a schema is given both inline and by subject or id; give one of them');
  }
  if (version !== undefined && subject === undefined) throw invalidOption('a version needs its subject');
  if (version !== undefined && id !== undefined) throw invalidOption('give version or id, not both');
}

/** The options that name the schema to read into, if any do. */
export function targetNames(options: ConvertOptions): SchemaNames | undefined {
  const { avroSchema, toSchema, toSubject: subject, toVersion: version, toMessage: message } = options;
  if (version !== undefined && subject === undefined) throw invalidOption('toVersion needs toSubject');
  const schema = avroSchema ?? toSchema;
  if (schema !== undefined && (subject !== undefined || (avroSchema !== undefined && toSchema !== undefined))) {
    throw invalidOption('give only one of avroSchema, toSchema and toSubject');
  }
  const names = { schema, subject, version, message, id: options.toId };
  return namesSchema(names) ? names : undefined;
}

/** Text has no writer schema, so the one to read into will do for both. */
export function textSchemaNames(options: ConvertOptions): SchemaNames {
  return namesSchema(options) ? options : (targetNames(options) ?? options);
}

export function textSource(
  { registry, limits }: InputContext,
  options: ConvertOptions,
  format: RecordFormat,
): Eventually<ResolvedSource> {
  const names = textSchemaNames(options);
  return after(findSchema(names, registry, limits), (named) => sourceOf(format, named, names.message));
}

/** Records of a format under a schema. Those under a JSON Schema are validated, and have its mapped type. */
export function sourceOf(format: RecordFormat, { schema, registered }: NamedSchema, message?: string): ResolvedSource {
  const type = typeOf(schema, message);
  if (schema.format !== 'json') return { format, type, registered };
  const { jsonSchema, takesArray } = jsonSchemaAsAvro(schema.resolve());
  return { format, type, registered, jsonSchema, isArrayValid: takesArray };
}

export function findSchema(names: SchemaNames, lookup: SchemaLookup, limits: Limits): Eventually<NamedSchema> {
  const { schema } = names;
  if (schema === undefined) return eagerly(findRegistered(names, lookup));
  if (typeof schema !== 'string') return { schema };
  return after(inlineSchemas.get(schema) ?? parseInline(schema, limits), (parsed) => ({ schema: parsed }));
}

function* findRegistered({ subject, version, id, message }: SchemaNames, lookup: SchemaLookup): Steps<NamedSchema> {
  let registered: RegisteredSchema;
  if (id !== undefined) registered = yield* wait(findById(id, subject, lookup));
  else if (subject !== undefined) registered = yield* wait(lookup.bySubject(subject, version));
  else if (message !== undefined) registered = yield* wait(lookup.byMessageName(message.replace(/^\./, '')));
  else throw invalidOption('no schema is named; give subject, id or schema');
  return { schema: registered.schema, registered };
}

export async function findById(
  id: number,
  subject: string | undefined,
  lookup: SchemaLookup,
): Promise<RegisteredSchema> {
  const registered = await lookup.byId(id, subject);
  if (subject !== undefined) await requireVersionOf(id, subject, lookup);
  return registered;
}

export async function requireVersionOf(id: number, subject: string, lookup: SchemaLookup): Promise<void> {
  if (await lookup.isVersionOf(id, subject)) return;
  // A subject that does not exist is the likelier mistake, and has its own error.
  await lookup.bySubject(subject);
  throw new GatewayError('schema_mismatch', `schema ${id} is not a version of the subject ${JSON.stringify(subject)}`);
}

/** The type of a schema's records. */
export function typeOf(schema: Schema, message: string | undefined): Type {
  if (schema.format === 'protobuf') return findMessage(schema, message);
  if (message !== undefined)
    throw invalidOption(`a message is named, but the schema is ${SCHEMA_LANGUAGES[schema.format]}, not Protobuf`);
  return schema.format === 'json' ? jsonSchemaAsAvro(schema.resolve()).type : schema.root;
}
