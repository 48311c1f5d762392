/** Makes a Kafka message of one record of the v3 API. */
import { quote } from '../../base/hints.js';
import type { Gateway } from '../../gateway/gateway.js';
import type { KafkaTopic, OutgoingMessage } from '../../gateway/stream-contract.js';
import type { MessageHeader, MessagePart } from '../../pipeline/split/payloads.js';
import type { HttpCall } from '../call.js';
import {
  DATA_TYPES,
  type DataType,
  encodeBySchema,
  encodePlain,
  isPlain,
  SCHEMA_FORMATS,
  typeOfSchema,
} from './encode.js';
import { ProxyError } from './errors.js';
import { base64Of, Fields } from './fields.js';
import { chooseSchema, type SchemaChoice, STRATEGIES } from './schemas.js';

export const RECORD_FIELDS = ['partition_id', 'headers', 'key', 'value', 'timestamp'] as const;
const SCHEMA_FIELDS = ['schema', 'schema_id', 'schema_version'] as const;
const SUBJECT_FIELDS = ['subject', 'subject_name_strategy'] as const;
const DATA_FIELDS = ['type', 'data', ...SCHEMA_FIELDS, ...SUBJECT_FIELDS] as const;
const RFC_3339 = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/i;

export type RecordFields = Fields<(typeof RECORD_FIELDS)[number]>;
type DataFields = Fields<(typeof DATA_FIELDS)[number]>;

/** What a report says of a key or a value. */
interface DataReport {
  type: DataType;
  size: number;
  subject?: string;
  schema_id?: number;
  schema_version?: number;
}

export interface EncodedRecord {
  message: OutgoingMessage;
  report: { timestamp: string; key?: DataReport; value?: DataReport };
}

export async function encodeRecord(
  call: HttpCall,
  gateway: Gateway,
  topic: KafkaTopic,
  record: RecordFields,
): Promise<EncodedRecord> {
  const partition = record.integer('partition_id');
  const headers = record.list('headers').map(headerOf);
  const timestamp = timestampOf(record.string('timestamp'));
  const key = await encodeData(call, gateway, topic, 'key', record.json('key'));
  const value = await encodeData(call, gateway, topic, 'value', record.json('value'));
  return {
    message: { partition, headers, timestamp, key: key.bytes ?? undefined, value: value.bytes },
    report: { timestamp: new Date(timestamp).toISOString(), key: key.report, value: value.report },
  };
}

function headerOf(text: Buffer): MessageHeader {
  const header = new Fields(text, ['name', 'value'], 'a header');
  const name = header.string('name');
  // Kafka's client would cut the name there.
  if (name === undefined || name.includes('\0')) throw new ProxyError('a header needs a name with no NUL in it');
  const value = header.json('value');
  return [name, value === undefined ? Buffer.alloc(0) : base64Of(value, `the header ${quote(name)}`)];
}

function timestampOf(text: string | undefined): number {
  if (text === undefined) return Date.now();
  const [, day] = RFC_3339.exec(text) ?? [];
  const millis = Date.parse(text.toUpperCase());
  // Date takes 30 February for a day in March, and Kafka's client takes 0 for the present.
  if (day !== undefined && millis > 0 && new Date(day).toISOString().startsWith(day)) return millis;
  throw new ProxyError(`expected a timestamp of RFC 3339 after the start of 1970, found ${quote(text)}`);
}

async function encodeData(
  call: HttpCall,
  gateway: Gateway,
  topic: KafkaTopic,
  part: MessagePart,
  text: Buffer | undefined,
): Promise<{ bytes: Buffer | null; report?: DataReport }> {
  if (text === undefined) return { bytes: null };
  const fields = new Fields(text, DATA_FIELDS, `the ${part}`);
  const type = fields.keyword('type', DATA_TYPES);
  const data = fields.json('data');
  if (isPlain(type)) {
    const [stray] = given(fields, [...SCHEMA_FIELDS, ...SUBJECT_FIELDS]);
    if (stray !== undefined) throw new ProxyError(`a ${part} of the type ${type} takes no ${stray}`);
    const bytes = encodePlain(type, data, part);
    return { bytes, report: { type, size: bytes?.length ?? 0 } };
  }
  const choice = choiceOf(fields, part, type && SCHEMA_FORMATS[type]);
  const schema = await chooseSchema(gateway, call.caller, topic, part, choice);
  const [bytes] = (await encodeBySchema(call, gateway, schema, [data]).catch((error) => {
    // The converter counts only this one record, so its index would mislead.
    throw Object.assign(error, { record: undefined });
  })) as [Buffer];
  const { subject, id: schema_id, version: schema_version } = schema;
  return { bytes, report: { type: typeOfSchema(schema), size: bytes.length, subject, schema_id, schema_version } };
}

function given(fields: DataFields, names: readonly (typeof DATA_FIELDS)[number][]): string[] {
  return names.filter((name) => fields.json(name) !== undefined);
}

function choiceOf(
  fields: DataFields,
  part: MessagePart,
  format?: NonNullable<SchemaChoice['inline']>['format'],
): SchemaChoice {
  for (const names of [given(fields, SCHEMA_FIELDS), given(fields, SUBJECT_FIELDS)]) {
    if (names.length > 1) throw new ProxyError(`the ${part} has ${names.join(' and ')}; give only one`);
  }
  const text = fields.string('schema');
  if ((text === undefined) !== (format === undefined)) {
    const types = Object.keys(SCHEMA_FORMATS).join(', ');
    throw new ProxyError(
      `schema and a type among ${types} go together; for a registered schema, give the ${part} neither`,
    );
  }
  return {
    inline: format && text !== undefined ? { format, text } : undefined,
    id: fields.integer('schema_id'),
    version: fields.integer('schema_version'),
    subject: fields.string('subject'),
    strategy: fields.keyword('subject_name_strategy', STRATEGIES),
  };
}
