/** How Apicurio names a schema and a Protobuf message, in a prefix and in headers alike. */
import { GatewayError } from '../../base/errors.js';
import { VarintReader, varintBytes } from '../../pipeline/bytes.js';
import { type RecordType, shortName, type Type } from '../../schema/model.js';
import { declaredMessages, findMessage } from '../../schema/protobuf/messages.js';
import type { ProtobufSchema } from '../../schema/protobuf/schema.js';
import type { TargetSchema } from '../convert/contract.js';
import { invalidOption } from '../options.js';
import { type ChosenMessage, numberedSchema, unnamedMessage } from './schema-id.js';

export const ID_BYTES = 8;
/** That of field 1, a string. */
const NAME_TAG = 0x0a;

export function idAt(bytes: Buffer, start: number): number {
  const id = bytes.readBigUInt64BE(start);
  if (id <= Number.MAX_SAFE_INTEGER) return Number(id);
  throw new GatewayError('bad_framing', `expected one of Apicurio's ids, found ${id}, which is too large for one`);
}

export function idBytes(target: TargetSchema): Buffer {
  const bytes = Buffer.alloc(ID_BYTES);
  bytes.writeBigUInt64BE(BigInt(numberedSchema(target, "Apicurio's").id));
  return bytes;
}

/** By default a Protobuf payload starts with a delimited message whose only field is the name of its type. */
export function typeNameAt(bytes: Uint8Array, start: number, end: number): { name: string; end: number } | undefined {
  const reader = new VarintReader(bytes, start);
  const stop = reader.unsigned() + reader.position;
  if (!(stop <= end) || reader.unsigned() !== NAME_TAG || reader.unsigned() + reader.position !== stop)
    return undefined;
  const name = Buffer.from(bytes.subarray(reader.position, stop)).toString('latin1');
  return /^[A-Za-z_][\w.]*$/.test(name) ? { name, end: stop } : undefined;
}

/** The name that Apicurio's serializers write, which leaves out the package and any outer message. */
export function typeNameOf({ type, registered }: TargetSchema): Buffer | undefined {
  if (registered?.schema.format !== 'protobuf') return undefined;
  const { name } = type as RecordType;
  const [only, ...others] = messagesNamed(registered.schema, shortName(name));
  if (only === type && others.length === 0) return Buffer.from(shortName(name));
  throw invalidOption(
    `Apicurio's framing cannot name ${name}, which is imported or shares its short name with another`,
  );
}

export function delimitedName(name: Buffer): number[] {
  const field = [NAME_TAG, ...varintBytes(name.length), ...name];
  return [...varintBytes(field.length), ...field];
}

/** The payload starts at `start`. `option` is the option `message`, and `inHeader` the name that a header gives. */
export function chooseMessage(
  schema: ProtobufSchema,
  message: Buffer,
  start: number,
  option: string | undefined,
  inHeader?: string,
): ChosenMessage {
  const leading = typeNameAt(message, start, message.length);
  const name = leading?.name ?? inHeader;
  const type =
    name === undefined
      ? unnamedMessage(schema, option, "Apicurio's framing names no Protobuf message")
      : namedMessage(schema, name, option);
  if (leading) return { type, prefixLength: leading.end };
  return { type, prefixLength: start, test: (bytes, from, end) => typeNameAt(bytes, from + start, end) === undefined };
}

function messagesNamed(schema: ProtobufSchema, name: string): RecordType[] {
  return declaredMessages(schema).filter((message) => `.${message.name}`.endsWith(`.${name}`));
}

function namedMessage(schema: ProtobufSchema, name: string, option: string | undefined): Type {
  const candidates = messagesNamed(schema, name);
  const given = option === undefined ? undefined : findMessage(schema, option);
  if (given !== undefined && candidates.includes(given)) return given;
  const [only, ...others] = candidates;
  if (given === undefined && only && others.length === 0) return only;
  if (given === undefined && only) {
    throw new GatewayError(
      'ambiguous_value',
      `several messages are called ${name}; set \`message\` to the one that is sent`,
    );
  }
  if (given === undefined) throw new GatewayError('message_not_found', `the schema has no message ${name}`);
  throw new GatewayError(
    'schema_mismatch',
    `the framing names ${name}, but \`message\` is ${given.name}; leave it out`,
  );
}
