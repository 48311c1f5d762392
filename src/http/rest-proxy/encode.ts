/** Turns the data of a request into the bytes of keys or values. Absent data is JSON's null. */
import type { Gateway } from '../../gateway/gateway.js';
import { type MessagePart, packPayloads, unpackPayloads } from '../../pipeline/split/payloads.js';
import type { SubjectSchema } from '../../registry/lookup.js';
import type { RecordType } from '../../schema/model.js';
import type { HttpCall } from '../call.js';
import { base64Of, stringOf } from './fields.js';
import { compact } from './json-text.js';
import { rootOf } from './schemas.js';

const NULL = Buffer.from('null');

/** The types of data that need no schema. */
export const PLAIN_TYPES = {
  BINARY: base64Of,
  JSON: compact,
  STRING: (text: Buffer, what: string): Buffer => Buffer.from(stringOf(text, what)),
};

/** The types that have a schema, each with its language. */
export const SCHEMA_FORMATS = { AVRO: 'avro', JSONSCHEMA: 'json', PROTOBUF: 'protobuf' } as const;

export type PlainType = keyof typeof PLAIN_TYPES;
export type DataType = PlainType | keyof typeof SCHEMA_FORMATS;

export const DATA_TYPES = Object.keys({ ...PLAIN_TYPES, ...SCHEMA_FORMATS }) as DataType[];

export function isPlain(type: DataType | undefined): type is PlainType {
  return type !== undefined && type in PLAIN_TYPES;
}

export function typeOfSchema({ schema }: SubjectSchema): DataType {
  return DATA_TYPES.find((type) => !isPlain(type) && SCHEMA_FORMATS[type] === schema.format) as DataType;
}

export function encodePlain(type: PlainType, data: Buffer | undefined, part: MessagePart): Buffer | null {
  return data === undefined ? null : PLAIN_TYPES[type](data, `the ${part}`);
}

export async function encodeBySchema(
  call: HttpCall,
  gateway: Gateway,
  registered: SubjectSchema,
  data: readonly (Buffer | undefined)[],
): Promise<Buffer[]> {
  const { id, subject, schema } = registered;
  // JSON under a JSON Schema is sent as the text that was validated.
  const texts = data.map((text = NULL) => (schema.format === 'json' ? compact(text) : text));
  const own = {
    avro: { json: 'avro' },
    json: { toFraming: 'confluent' },
    protobuf: { message: (rootOf(schema) as RecordType)?.name },
  } as const;
  const options = { from: 'json', to: schema.format, id, subject, ...own[schema.format] } as const;
  const { payloads } = await gateway.converterFor(call.caller).convertPayloads(options, packPayloads(texts), call);
  return unpackPayloads(payloads);
}
