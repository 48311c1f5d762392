/** Protects the columns that a stream's source adds to its records. */

import type { Limits } from '../../base/limits.js';
import { memoized } from '../../base/memoized.js';
import { compileReader, compileWriter, DEFAULT_CODEC_OPTIONS } from '../../codec/plan.js';
import { compilePreparation, type Preparation } from '../../codec/protect/prepare.js';
import { copyOutput, loadInput, outputLength, readRecord, rewindOutput, writeRecord } from '../../codec/transcode.js';
import type { PartitionSettings } from '../../pipeline/consumers/partitions.js';
import { protectedType } from '../../schema/avro/protect.js';
import type { Field, RecordType } from '../../schema/model.js';
import { keyIdOf } from './hash-key.js';
import { isProtected, type Protection } from './members.js';

/** Further columns after each record's own, as Avro: the same for all, or one for each of a list of payloads. */
export interface TrailingColumns {
  fields: readonly Field[];
  values: PartitionSettings['trailers'];
  /** They are there only for `partitionBy`, so a record that has fields of their names does without them. */
  yields?: boolean;
}

/** Producers fill these, so they can hold the values of protected fields. */
export const PERSONAL_METADATA: readonly string[] = ['_key', '_headers', '_orderingKey', '_attributes', '_file_path'];
/** Its keys are the names of columns. */
const FOLDER_VALUES = '_file_partition';

const planned = memoized((_fields: readonly Field[]) => new Map<string, Preparation & { source: RecordType }>());

/** Whether a path leads into a source's columns, which no writer's schema has. */
export function namesMetadata(entry: string): boolean {
  return [...PERSONAL_METADATA, FOLDER_VALUES].includes(entry.split('.')[0] as string);
}

/** Leaves out the personal columns that neither `asked` nor a path names, and protects the others like any field. */
export function protectMetadata(
  trailing: TrailingColumns,
  protection: Protection,
  { hashKey, asked = [], limits }: { hashKey?: string; asked?: readonly string[]; limits: Limits },
): TrailingColumns {
  const { fields, values } = trailing;
  if (!isProtected(protection) || values === undefined) return trailing;
  const id = JSON.stringify([protection.drop, protection.hash, asked, hashKey]);
  const plan = planned(fields).get(id) ?? planFor(fields, protection, asked, hashKey);
  planned(fields).set(id, plan);

  const record = plan.record as RecordType;
  const options = { ...DEFAULT_CODEC_OPTIONS, limits };
  const reader = compileReader('avro', plan.source, options);
  const prepare = compilePreparation(plan.source, plan, options);
  const writer = compileWriter('avro', record, record, options);
  const rowEnds = values.ends ?? [values.bytes.length];
  // Shared memory reaches the threads without a copy.
  const ends = new Uint32Array(new SharedArrayBuffer(rowEnds.length * Uint32Array.BYTES_PER_ELEMENT));
  loadInput(values.bytes);
  rewindOutput(0);
  for (let row = 0; row < rowEnds.length; row++) {
    readRecord(reader, rowEnds[row - 1] ?? 0, rowEnds[row] as number);
    prepare();
    writeRecord(writer);
    ends[row] = outputLength();
  }
  const bytes = new Uint8Array(new SharedArrayBuffer(outputLength()));
  copyOutput(bytes);
  rewindOutput(0);
  return { ...trailing, fields: record.fields, values: { bytes, ends: values.ends && ends } };
}

function planFor(
  fields: readonly Field[],
  { drop = [], hash = [] }: Protection,
  asked: readonly string[],
  hashKey: string | undefined,
): Preparation & { source: RecordType } {
  const named = [...asked, ...[...drop, ...hash].map((entry) => entry.split('.')[0])];
  const unasked = PERSONAL_METADATA.filter((name) => !named.includes(name));
  const keyId = hashKey && keyIdOf(hashKey);
  // A folder's values and a decoded key repeat the record's fields.
  const withRepeats = (entries: string[]): string[] =>
    entries.flatMap((entry) => [entry, `${FOLDER_VALUES}.${entry}`, `_key.${entry}`]);
  const rules = { drop: [...withRepeats(drop), ...unasked], hash: withRepeats(hash), names: new Map(), keyId };
  const source: RecordType = { kind: 'record', name: 'serdegate.Metadata', fields: [...fields] };
  return { source, targets: [], rules, hashKey, record: protectedType(source, rules).record };
}
