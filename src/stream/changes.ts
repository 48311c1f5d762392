/** Sorts a delivery's messages into parts that each add the same columns: one for each schema of key, and for tombstones. */
import { GatewayError, isInputFault, type Problem, SetupError } from '../base/errors.js';
import { memoized } from '../base/memoized.js';
import type { DeadLetter } from '../dataset/dead-letters.js';
import type { InputContext } from '../gateway/convert/contract.js';
import { type Payloads, payloadAt, pickPayloads } from '../pipeline/split/payloads.js';
import { TOMBSTONE_COLUMN } from '../schema/avro/tombstones.js';
import type { Field, RecordType, Type } from '../schema/model.js';
import { type AddedColumns, KEY_COLUMN } from './added-columns.js';
import { AvroRows } from './columns.js';
import type { StreamOptions } from './destination.js';
import { decodeKeys, type MessageKeys } from './keys.js';
import type { Delivery } from './source.js';

/** Rows that were stored before tombstones were are none. */
export const TOMBSTONE_FIELD: Field = { name: TOMBSTONE_COLUMN, type: { kind: 'boolean' }, defaultJson: 'false' };
const DECODED_MARK = 'serdegate.decoded';
const DECODED = new Map([[DECODED_MARK, 'true']]);
const FLAGS = [Uint8Array.of(0), Uint8Array.of(1)] as const;

export type KeyedDelivery = Delivery & { messages: Payloads; keys: MessageKeys };

/** Some of a delivery's messages, as a delivery of their own. */
export type ChangePart = Delivery & {
  messages: Payloads;
  /** Where each stands in the whole delivery. */
  indexes: number[];
  isTombstones: boolean;
};

export function isKeyed(delivery: Delivery): delivery is KeyedDelivery {
  return 'messages' in delivery && delivery.keys !== undefined;
}

const columnTypes = memoized(({ fields, changes }: AddedColumns) =>
  memoized((type: Type): RecordType => {
    const own = [
      { name: KEY_COLUMN, type, defaultJson: 'null', ...(changes?.keys !== 'bytes' && { properties: DECODED }) },
      ...(changes?.storesTombstones ? [TOMBSTONE_FIELD] : []),
    ];
    return { kind: 'record', name: 'serdegate.Metadata', fields: [...fields, ...own] };
  }),
);

/** Every message would otherwise clash with the dataset's column, and become a dead letter. */
export function requireSameKeyForm(columns: RecordType, added: AddedColumns | undefined): void {
  const held = columns.fields.find(({ name }) => name === KEY_COLUMN);
  const addsKey = added?.changes !== undefined || added?.fields.some(({ name }) => name === KEY_COLUMN);
  const isHeldDecoded = held?.properties?.has(DECODED_MARK) === true;
  if (!held || !addsKey || isHeldDecoded === ((added?.changes?.keys ?? 'bytes') !== 'bytes')) return;
  const cure = isHeldDecoded ? 'decoded keys; give keyFormat' : 'keys as bytes; leave out the key options';
  throw new SetupError('dataset_conflict', `the dataset holds ${cure}, or name another dataset`);
}

/** Tombstones come last, so that the columns which they leave null are known by then. */
export async function sortChanges(
  context: InputContext,
  delivery: KeyedDelivery,
  { added, mode }: StreamOptions,
  unfitAmong?: (keyTypes: Set<Type>) => Map<Type, Problem>,
): Promise<{ parts: ChangePart[]; rejected: DeadLetter[] }> {
  const { messages, keys, columns, originOf, envelopeOf } = delivery;
  const plan = added as Required<AddedColumns>;
  const decoded = await decodeKeys(context, keys, plan.changes.keys);
  const problems = new Map(decoded.problems);
  const readable = Array.from({ length: messages.bounds.length / 2 }, (_, at) => at).filter((at) => !problems.has(at));
  const unfit = unfitAmong?.(new Set(readable.map(decoded.typeOf)));
  for (const message of readable) {
    const problem = unfit?.get(decoded.typeOf(message));
    if (problem && !keys.keyless.has(message)) problems.set(message, { ...problem, record: message, path: KEY_COLUMN });
  }
  const rejected = [...problems].map(([message, problem]): DeadLetter => {
    if (mode === 'FAILFAST') throw GatewayError.from(problem);
    return {
      origin: originOf(message),
      problem,
      payload: payloadAt(messages, message),
      envelope: envelopeOf?.(message),
    };
  });

  const groups = [new Map<Type, number[]>(), new Map<Type, number[]>()] as const;
  for (const message of readable) {
    if (problems.has(message)) continue;
    const byType = groups[keys.tombstones.has(message) ? 1 : 0];
    const type = decoded.typeOf(message);
    if (!byType.has(type)) byType.set(type, []);
    byType.get(type)?.push(message);
  }

  function partOf(keyType: Type, indexes: number[], isTombstones: boolean): ChangePart {
    const rows = new AvroRows();
    for (const message of indexes) {
      if (columns) rows.encoded(payloadAt(columns.rows, message));
      decoded.write(message, rows);
      if (plan.changes.storesTombstones) rows.encoded(FLAGS[isTombstones ? 1 : 0]);
      rows.endRow();
    }
    return {
      ...delivery,
      messages: pickPayloads(messages, indexes),
      originOf: (record) => originOf(indexes[record] as number),
      envelopeOf: envelopeOf && ((record) => envelopeOf(indexes[record] as number)),
      columns: { type: columnTypes(plan)(keyType), rows },
      indexes,
      isTombstones,
    };
  }
  const parts = groups.flatMap((byType, at) => [...byType].map(([type, indexes]) => partOf(type, indexes, at === 1)));
  return { parts, rejected };
}

/** An error of a part's record, with the index that the record has in the whole delivery. */
export function inDelivery(error: unknown, { indexes }: ChangePart): unknown {
  if (!isInputFault(error) || error.record === undefined) return error;
  return GatewayError.from({ ...error.toProblem(), record: indexes[error.record] });
}
