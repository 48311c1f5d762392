/** Decodes the keys of a delivery into values of the column `_key`. */

import { isUtf8 } from 'node:buffer';
import { GatewayError, type Problem } from '../base/errors.js';
import { memoized } from '../base/memoized.js';
import type { InputContext } from '../gateway/convert/contract.js';
import { asBuffer } from '../pipeline/bytes.js';
import { type Payloads, payloadAt, pickPayloads } from '../pipeline/split/payloads.js';
import { UNTYPED_TEXT } from '../schema/avro/identity.js';
import { numberedRecordOf } from '../schema/mapping/field-numbers.js';
import { nullable, type Type } from '../schema/model.js';
import { KEY_COLUMN } from './added-columns.js';
import type { ChangePlan } from './change-options.js';
import type { AvroRows } from './columns.js';
import { convertPayloads } from './convert-payloads.js';

const TYPE_INDEX_BYTES = 4;
const PLAIN_TYPES = { bytes: nullable({ kind: 'bytes' }), string: nullable({ kind: 'string' }) };
/** Until a key has come, nothing is known of their type. */
const UNKNOWN_TYPE = nullable(UNTYPED_TEXT);

/** The keys of a delivery's messages, and which of the messages have no key or no value. */
export interface MessageKeys {
  /** One for each message. */
  payloads: Payloads;
  keyless: ReadonlySet<number>;
  tombstones: ReadonlySet<number>;
}

export interface DecodedKeys {
  /** By the index of the message. */
  problems: Map<number, Problem>;
  /** The type of a message's key, as a column. Keys of one schema have one object. */
  typeOf(message: number): Type;
  write(message: number, rows: AvroRows): void;
}

const columnTypeOf = memoized((type: Type) =>
  nullable(type.kind === 'record' && type.protobuf ? numberedRecordOf(type) : type),
);

export function decodeKeys(
  context: InputContext,
  keys: MessageKeys,
  reading: ChangePlan['keys'],
): DecodedKeys | Promise<DecodedKeys> {
  return typeof reading === 'string' ? plainKeys(keys, reading) : schemaKeys(context, keys, reading);
}

function keyedMessages({ payloads, keyless }: MessageKeys): number[] {
  const all = Array.from({ length: payloads.bounds.length / 2 }, (_, message) => message);
  return keyless.size === 0 ? all : all.filter((message) => !keyless.has(message));
}

function plainKeys(keys: MessageKeys, kind: keyof typeof PLAIN_TYPES): DecodedKeys {
  const { payloads, keyless } = keys;
  const notText = kind === 'string' ? keyedMessages(keys).filter((at) => !isUtf8(payloadAt(payloads, at))) : [];
  const problem = new GatewayError('invalid_value', 'it is not UTF-8; set keyFormat to its format').toProblem();
  return {
    problems: new Map(notText.map((message) => [message, inKey(problem, message)])),
    typeOf: () => PLAIN_TYPES[kind],
    write: (message, rows) =>
      void (keyless.has(message) ? rows.long(0) : rows.long(1).sized(payloadAt(payloads, message))),
  };
}

async function schemaKeys(
  context: InputContext,
  keys: MessageKeys,
  reading: Exclude<ChangePlan['keys'], string>,
): Promise<DecodedKeys> {
  const messages = keyedMessages(keys);
  const types: Type[] = [];
  const options = { ...reading, mode: 'PERMISSIVE', unrelatedPayloads: true } as const;
  // A batch may mix versions, so each converted key starts with the index of its type.
  const converted = await convertPayloads(context, pickPayloads(keys.payloads, messages), options, 'avro', (source) => {
    const type = columnTypeOf(source.type);
    const prefix = Buffer.alloc(TYPE_INDEX_BYTES);
    prefix.writeUInt32LE(types.includes(type) ? types.indexOf(type) : types.push(type) - 1);
    return { type, prefix };
  });
  const { bounds } = converted.payloads;
  const bytes = asBuffer(converted.payloads.bytes);
  const places = new Int32Array(keys.payloads.bounds.length / 2).fill(-1);
  for (const [place, message] of messages.entries()) places[message] = place;
  const startOf = (place: number): number => bounds[2 * place] as number;
  const problems = converted.problems.map((problem) => inKey(problem, messages[problem.record ?? 0] as number));
  return {
    problems: new Map(problems.map((problem) => [problem.record as number, problem])),
    typeOf(message) {
      const place = places[message] as number;
      return types[place < 0 ? 0 : bytes.readUInt32LE(startOf(place))] ?? UNKNOWN_TYPE;
    },
    write(message, rows) {
      const place = places[message] as number;
      if (place < 0) rows.long(0);
      else rows.encoded(bytes.subarray(startOf(place) + TYPE_INDEX_BYTES, bounds[2 * place + 1]));
    },
  };
}

/** The cures of a conversion's errors name the options for values, which are other ones for keys. */
function inKey(problem: Problem, record: number): Problem {
  const detail = `the key does not decode by keyFormat, keyFraming, keySubject and keySchema: ${problem.detail}`;
  return { ...problem, detail, record, path: problem.path ? `${KEY_COLUMN}.${problem.path}` : KEY_COLUMN };
}
