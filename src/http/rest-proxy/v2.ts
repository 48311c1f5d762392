import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Gateway } from '../../gateway/gateway.js';
import {
  type KafkaTopic,
  MAX_PUBLISHED_MESSAGES,
  type SendOutcome,
  tooManyMessages,
} from '../../gateway/stream-contract.js';
import type { MessagePart } from '../../pipeline/split/payloads.js';
import type { HttpCall } from '../call.js';
import { jsonReply, type Reply } from '../route.js';
import { wholeBody } from './body.js';
import { type DataType, encodeBySchema, encodePlain, isPlain, SCHEMA_FORMATS, typeOfSchema } from './encode.js';
import { failureOf, PROXY_CODES, ProxyError, statusOf } from './errors.js';
import { Fields, integerOf } from './fields.js';
import { chooseSchema } from './schemas.js';

export const V2_TYPE = 'application/vnd.kafka.v2+json';
export const V2_FORMATS = ['binary', 'json', 'avro', 'protobuf', 'jsonschema'];
export const v2TypeOf = (format: string): string => `application/vnd.kafka.${format}.v2+json`;

const BODY = ['records', 'key_schema', 'key_schema_id', 'value_schema', 'value_schema_id'] as const;
const RECORD = ['key', 'value', 'partition'] as const;
/** The failures of a record that also set the status of the reply. */
const DENIALS: readonly number[] = [PROXY_CODES.authentication, PROXY_CODES.authorization];

interface Encoded {
  schemaId: number | null;
  payloads: (Buffer | null)[];
}

/** Every record is encoded and checked before any is sent. */
export async function produceV2(call: HttpCall, gateway: Gateway): Promise<Reply> {
  const topic = gateway.topics.kafkaTopic(call.param('name'));
  const type = dataTypeOf(call);
  const inPath = call.param('partition') === '' ? undefined : integerOf(call.param('partition'), 'the partition');
  const body = Fields.parse(await wholeBody(call, gateway.limits), BODY, 'the body');
  const texts = body.list('records');
  if (texts.length === 0) throw new ProxyError('expected at least one of records', PROXY_CODES.invalidBody);
  if (texts.length > MAX_PUBLISHED_MESSAGES) throw tooManyMessages();
  const records = texts.map((text, index) => new Fields(text, RECORD, `record ${index}`));
  const partitions = records.map((record) => record.integer('partition') ?? inPath);
  const encode = (part: MessagePart): Promise<Encoded> =>
    encodePart(
      call,
      gateway,
      topic,
      type,
      body,
      part,
      records.map((record) => record.json(part)),
    );
  const keys = await encode('key');
  const values = await encode('value');

  const messages = partitions.map((partition, index) => ({
    partition,
    key: keys.payloads[index] ?? undefined,
    value: values.payloads[index] ?? null,
  }));
  const hasPrefix = values.schemaId !== null;
  const [refusal] = await topic.check(messages.map((message) => ({ ...message, hasPrefix })));
  if (refusal) throw Object.assign(refusal[1], { record: refusal[0] });
  const offsets = (await topic.send(messages)).map(offsetOf);
  call.tally.records += offsets.filter(({ error }) => error === null).length;
  const denial = DENIALS.find((code) => offsets.some(({ error_code }) => error_code === code));
  const reply = { offsets, key_schema_id: keys.schemaId, value_schema_id: values.schemaId };
  return jsonReply(reply, denial === undefined ? 200 : statusOf({ error_code: denial }), V2_TYPE);
}

function dataTypeOf({ headers }: HttpCall): DataType {
  const [given = ''] = (headers['content-type'] ?? '').toLowerCase().split(';');
  const format = V2_FORMATS.find((candidate) => v2TypeOf(candidate) === given.trim());
  if (format !== undefined) return format.toUpperCase() as DataType;
  const detail = `expected the content type ${v2TypeOf('FORMAT')} with one of ${V2_FORMATS.join(', ')}, found ${quote(given)}`;
  throw new ProxyError(detail, PROXY_CODES.unsupportedType);
}

async function encodePart(
  call: HttpCall,
  gateway: Gateway,
  topic: KafkaTopic,
  type: DataType,
  body: Fields<(typeof BODY)[number]>,
  part: MessagePart,
  data: (Buffer | undefined)[],
): Promise<Encoded> {
  const text = body.string(`${part}_schema`);
  const id = body.integer(`${part}_schema_id`);
  const names = `${part}_schema or ${part}_schema_id`;
  if (text !== undefined && id !== undefined) throw new ProxyError(`give ${names}, not both`);
  const hasSchema = text !== undefined || id !== undefined;
  if (isPlain(type)) {
    if (hasSchema) throw new ProxyError(`${type.toLowerCase()} data takes no ${names}`);
    return {
      schemaId: null,
      payloads: data.map((each, record) => atRecord(record, () => encodePlain(type, each, part))),
    };
  }
  if (!hasSchema) {
    if (data.every((each) => each === undefined)) return { schemaId: null, payloads: [] };
    throw new ProxyError(`records with a ${part} need ${names}`, PROXY_CODES[`${part}SchemaMissing`]);
  }
  const inline = text === undefined ? undefined : { format: SCHEMA_FORMATS[type], text };
  const schema = await chooseSchema(gateway, call.caller, topic, part, { inline, id });
  if (typeOfSchema(schema) !== type) {
    throw new ProxyError(`schema ${schema.id} is ${typeOfSchema(schema)}, but the content type says ${type}`);
  }
  return { schemaId: schema.id, payloads: await encodeBySchema(call, gateway, schema, data) };
}

function atRecord<Result>(record: number, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw Object.assign(error as GatewayError, { record });
  }
}

function offsetOf(
  outcome: SendOutcome,
): Record<'partition' | 'offset' | 'error_code', number | null> & { error: string | null } {
  if (!(outcome instanceof GatewayError)) return { ...outcome, error_code: null, error: null };
  const { error_code, message } = failureOf(outcome);
  return { partition: null, offset: null, error_code, error: message };
}
