import type { Problem } from '../base/errors.js';
import { zigzagBytes } from '../pipeline/bytes.js';
import { storedSchema } from './stored-schema.js';

/** Dead letters are committed and sealed like records, into this hidden partition of their dataset. */
export const DEAD_LETTER_FOLDER = '_dead_letters';

/** Where a payload came from, such as `{ source: 'kafka', topic: 'users', partition: 0, offset: 17 }`. */
export type Origin = Readonly<Record<string, string | number>>;

export interface DeadLetter {
  origin: Origin;
  problem: Problem;
  payload: Uint8Array;
}

// The catalog knows this schema by the digest of its text, so a change needs a second schema beside it.
export const DEAD_LETTER_SCHEMA = storedSchema(
  JSON.stringify({
    type: 'record',
    name: 'serdegate.DeadLetter',
    fields: [
      { name: 'rejectedAt', type: { type: 'long', logicalType: 'timestamp-millis' } },
      { name: 'origin', type: { type: 'map', values: ['string', 'long'] } },
      { name: 'code', type: 'string' },
      { name: 'reason', type: 'string' },
      { name: 'path', type: ['null', 'string'] },
      { name: 'record', type: ['null', 'long'] },
      { name: 'offset', type: ['null', 'long'] },
      { name: 'payload', type: 'bytes' },
    ],
  }),
);

export function encodeDeadLetter({ origin, problem, payload }: DeadLetter): Buffer {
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
    ...[problem.path, problem.record, problem.offset].flatMap((value) =>
      value === undefined ? [encodeLong(0)] : [encodeLong(1), ...encodeScalar(value)],
    ),
    encodeLong(payload.length),
    payload,
  ]);
}

function encodeScalar(value: string | number): Uint8Array[] {
  return typeof value === 'number' ? [encodeLong(value)] : [encodeLong(Buffer.byteLength(value)), Buffer.from(value)];
}

function encodeLong(value: number): Buffer {
  return Buffer.from(zigzagBytes(value));
}
