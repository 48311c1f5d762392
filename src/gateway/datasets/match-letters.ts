/** Tests a filter over a dataset's columns against the records that dead letters hold. */

import { DEFAULT_CODEC_OPTIONS } from '../../codec/plan.js';
import { type DatasetSnapshot, recordTable } from '../../dataset/dataset-snapshot.js';
import { encodeScalar } from '../../dataset/dead-letters.js';
import { avroRecordOf } from '../../dataset/layout.js';
import { fieldOfColumn } from '../../dataset/protect/hash-literals.js';
import { bindFilter } from '../../dataset/scan/filter.js';
import type { ParsedFilter } from '../../dataset/scan/filter-syntax.js';
import { countOf, matchCodec } from '../../dataset/scan/find-matches.js';
import { matchRecords, unreadableOf } from '../../dataset/scan/match-records.js';
import { planScan, runScan } from '../../dataset/scan/scan.js';
import { VarintReader } from '../../pipeline/bytes.js';
import { hashedUnder, hashesBytes } from '../../schema/avro/identity.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { protectedType } from '../../schema/avro/protect.js';
import { withUniqueNames } from '../../schema/avro/unique-names.js';
import { type Field, type RecordType, type Type, withoutNull } from '../../schema/model.js';
import { feed, type Sink } from '../convert/input.js';
import { resolveInput } from '../convert/resolve.js';
import type { DatasetContext } from './declare.js';
import { messageFinder, schemasForFilter } from './later-schemas.js';
import type { Letter, LetterBatch } from './letter-batches.js';
import type { ReadingOptions } from './reading.js';
import { inputOf, leavesLettersAsTheyAre, type TakeLetters, writeLetters } from './write-letters.js';

/** When a letter was rejected, which a filter may test beside the dataset's columns. */
export const REJECTED_MS: Field = { name: '_letter_rejected_ms', type: { kind: 'long' } };
const INDEX: Field = { name: '_letter_index', type: { kind: 'long' } };

export interface ZonedFilter {
  filter: ParsedFilter;
  timeZone: string;
}

/** Whether each letter matches, by its index. Those that could not be read are absent. */
export type LetterVerdicts = Map<number, boolean>;

/**
 * Makes the records that a replay would store, and tests those. A letter matches if it passes any of the filters. It
 * also holds what `drop` and `where` would keep out, so those are passed over.
 */
export async function matchLetters(
  context: DatasetContext,
  snapshot: DatasetSnapshot,
  batch: LetterBatch,
  filters: readonly ZonedFilter[],
  signal?: AbortSignal,
): Promise<LetterVerdicts> {
  const { name } = snapshot.row;
  const verdicts: LetterVerdicts = new Map();
  const findMessage = messageFinder(context, snapshot.declaration);
  const test: TakeLetters = async (accepted, _write, { collector }) => {
    const held = await context.datasets.schemasOf(name);
    const schemas = [
      ...new Map([...held.map((schema) => [schema.id, schema] as const), ...collector.schemas]).values(),
    ];
    const [matched, unread] = [new Set<number>(), new Set<number>()];
    const files = await collector.asDataFiles();
    for (const { filter, timeZone } of filters) {
      const known = await schemasForFilter(context, { ...snapshot, schemas }, filter);
      const table = await recordTable({ ...snapshot, schemas: known }, files);
      for (const found of await matchRecords(table, filter, { timeZone, findMessage, signal })) {
        if (countOf(found) + unreadableOf(found) === 0) continue;
        const { file, matches, unreadable } = found;
        const own = { ...table, files: table.files.filter((entry) => entry.file === file) };
        const scan = planScan(own, { readerSchema: { ...table.schema, fields: [INDEX] } }, matchCodec(timeZone));
        let place = 0;
        for await (const { bytes, count } of runScan(scan, 'avro', { signal })) {
          const indexes = new VarintReader(bytes);
          for (const end = place + count; place < end; place++) {
            const index = indexes.zigzag();
            if (matches === 'all' || matches.has(place)) matched.add(index);
            else if (unreadable?.has(place)) unread.add(index);
          }
        }
      }
    }
    for (const { index } of accepted)
      if (matched.has(index) || !unread.has(index)) verdicts.set(index, matched.has(index));
  };
  // Records are sorted by partition as they are written, so each takes its letter's index along.
  const numbered = (letter: Letter): Letter => ({
    ...letter,
    metadata: Buffer.concat([letter.metadata, ...[letter.index, letter.rejectedMs].flatMap(encodeScalar)]),
  });
  const columns = [...batch.columns, INDEX, REJECTED_MS];
  await writeLetters(context, name, { ...batch, letters: batch.letters.map(numbered), columns }, test, {
    keepsAll: true,
    signal,
  });
  return verdicts;
}

/**
 * A record that cannot be stored may still show the filter's columns, of which `tested` is a record. Text is read for
 * those alone, so it may be bad in any other field.
 */
export async function matchByTestedColumns(
  context: DatasetContext,
  batch: LetterBatch,
  { filter, timeZone }: ZonedFilter,
  tested: RecordType,
  signal?: AbortSignal,
): Promise<LetterVerdicts> {
  const { letters, isText } = batch;
  const verdicts: LetterVerdicts = new Map();
  // A value that is absent may be under a misspelt key, so it cannot count as null.
  if (!batch.options || letters.length === 0 || (isText && testsForNull(filter))) return verdicts;
  const hash = hashedPathsIn(filter, tested);
  const rules = { drop: [], hash, names: new Map() };
  let first = 0;
  const sink: Sink<'matches'> = {
    consumer: 'matches',
    settings: { findsLeast: false },
    target({ type }) {
      // A letter holds the clear values of the columns that the filter knows by their hashes.
      const { hashKey } = context.datasets.storage.settings;
      const record = hash.length > 0 ? protectedType(avroRecordOf(type), rules).record : undefined;
      const preparation = record && { targets: [], rules, hashKey, record };
      const row = record ?? (type as RecordType);
      const bound = bindFilter(filter, avroRecordOf(row), { ...DEFAULT_CODEC_OPTIONS, timeZone });
      return { preparation, row, output: row, filter: bound, folderValues: [], folderZone: timeZone };
    },
    receive({ indexes }, { records, rejections }) {
      const part = letters.slice(first, first + records);
      const matches = new Set(indexes);
      for (const [at, { index }] of part.entries()) verdicts.set(index, matches.has(at));
      for (const { problem } of rejections) verdicts.delete(letters[problem.record ?? 0]?.index ?? -1);
      first += records;
    },
  };
  const options = isText ? readingOnly(tested, batch.options) : batch.options;
  try {
    await feed(context, options, await resolveInput(inputOf(batch), options, 'store', context.limits), [sink], signal);
  } catch (error) {
    if (!leavesLettersAsTheyAre(error)) throw error;
  }
  return first === letters.length ? verdicts : new Map();
}

function readingOnly(columns: RecordType, options: ReadingOptions): ReadingOptions {
  const schema = printAvroSchema(withUniqueNames(allRequired(columns) as RecordType));
  return { ...options, subject: undefined, id: undefined, message: undefined, schema, unknownFields: 'ignore' };
}

/** The hashed columns as the filter names them. The declaration may know them by names that they had before. */
function hashedPathsIn(filter: ParsedFilter, tested: RecordType): string[] {
  if ('terms' in filter) return [...new Set(filter.terms.flatMap((term) => hashedPathsIn(term, tested)))];
  const field = fieldOfColumn(tested, filter.column);
  return field && hashedUnder(field) !== undefined ? [filter.column.join('.')] : [];
}

function testsForNull(filter: ParsedFilter): boolean {
  return 'terms' in filter ? filter.terms.some(testsForNull) : filter.op !== 'compare';
}

function allRequired(type: Type): Type {
  const present = withoutNull(type);
  if (present.kind !== 'record') return present;
  return {
    ...present,
    fields: present.fields.map((field) => ({
      ...field,
      defaultJson: undefined,
      type: hashesBytes(field) ? { kind: 'bytes' } : allRequired(field.type),
    })),
  };
}
