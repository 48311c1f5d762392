import type { Problem } from '../base/errors.js';
import { zigzagBytes } from '../pipeline/bytes.js';
import { type DatasetSchema, storedSchema } from './stored-schema.js';

/** Dead letters are committed and sealed like records, into this hidden partition of their dataset. */
export const DEAD_LETTER_FOLDER = '_dead_letters';

/** Where a payload came from, such as `{ source: 'kafka', topic: 'users', partition: 0, offset: 17 }`. */
export type Origin = Readonly<Record<string, string | number>>;

export interface DeadLetter {
  origin: Origin;
  problem: Problem;
  payload: Uint8Array;
  /** The key and the headers of a broker's message, as the Avro of those two columns. */
  envelope?: Uint8Array;
  /** The id of the reading that says how the payload was read. Without one it cannot be replayed. */
  reading?: string;
  /** The Avro of the metadata columns that its record would have had. */
  metadata?: Uint8Array;
}

const FIRST_FIELDS = [
  { name: 'rejectedAt', type: { type: 'long', logicalType: 'timestamp-millis' } },
  { name: 'origin', type: { type: 'map', values: ['string', 'long'] } },
  { name: 'code', type: 'string' },
  { name: 'reason', type: 'string' },
  { name: 'path', type: ['null', 'string'] },
  { name: 'record', type: ['null', 'long'] },
  { name: 'offset', type: ['null', 'long'] },
  { name: 'payload', type: 'bytes' },
];
const HEADER = {
  type: 'record',
  name: 'Header',
  fields: [
    { name: 'key', type: 'string' },
    { name: 'value', type: 'bytes' },
  ],
};
const ENVELOPE_FIELDS = [
  { name: 'key', type: ['null', 'bytes'], default: null },
  { name: 'headers', type: { type: 'array', items: HEADER }, default: [] },
];
const REPLAY_FIELDS = [
  { name: 'reading', type: ['null', 'string'], default: null },
  { name: 'metadata', type: ['null', 'bytes'], default: null },
];
const NO_ENVELOPE = Buffer.of(0, 0);

/** The columns that are of use to a person. */
export const DEAD_LETTER_COLUMNS = [...FIRST_FIELDS, ...ENVELOPE_FIELDS].map(({ name }) => name);

export const DEAD_LETTER_SCHEMA = schemaOf([...FIRST_FIELDS, ...ENVELOPE_FIELDS, ...REPLAY_FIELDS]);
/** Oldest first. The catalog knows each by the digest of its text, so a change needs another schema beside them. */
export const DEAD_LETTER_SCHEMAS = [schemaOf(FIRST_FIELDS), DEAD_LETTER_SCHEMA];

function schemaOf(fields: object[]): DatasetSchema {
  return storedSchema(JSON.stringify({ type: 'record', name: 'serdegate.DeadLetter', fields }));
}

export function encodeDeadLetter({ origin, problem, payload, envelope, reading, metadata }: DeadLetter): Buffer {
  const entries = Object.entries(origin).flatMap(([key, value]) => [
    ...encodeScalar(key),
    encodeLong(typeof value === 'string' ? 0 : 1),
    ...encodeScalar(value),
  ]);
  return Buffer.concat([
    encodeLong(Date.now()),
    ...(entries.length > 0 ? [encodeLong(Object.keys(origin).length), ...entries] : []),
    encodeLong(0),
    ...encodeScalar(problem.code),
    ...encodeScalar(problem.detail),
    ...[problem.path, problem.record, problem.offset].flatMap(encodeOptional),
    ...encodeScalar(payload),
    envelope?.length ? envelope : NO_ENVELOPE,
    ...[reading, metadata].flatMap(encodeOptional),
  ]);
}

function encodeOptional(value: string | number | Uint8Array | undefined): Uint8Array[] {
  return value === undefined ? [encodeLong(0)] : [encodeLong(1), ...encodeScalar(value)];
}

export function encodeScalar(value: string | number | Uint8Array): Uint8Array[] {
  if (typeof value === 'number') return [encodeLong(value)];
  const bytes = typeof value === 'string' ? Buffer.from(value) : value;
  return [encodeLong(bytes.length), bytes];
}

function encodeLong(value: number): Buffer {
  return Buffer.from(zigzagBytes(value));
}
