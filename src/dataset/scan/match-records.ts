/** Tests records for a removal, which must also see the values that were stored before their column existed. */
import { attempt, GatewayError } from '../../base/errors.js';
import { groupsOf } from '../../base/lists.js';
import { ROOT_SLOT } from '../../codec/arena.js';
import { type Condition, compileFilter, compileInteger } from '../../codec/dataset/row-filter.js';
import { type CodecOptions, compileReader } from '../../codec/plan.js';
import { loadInput, readRecord } from '../../codec/transcode.js';
import { asBuffer } from '../../pipeline/bytes.js';
import { parseJson, toJsonText } from '../../schema/avro/json.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { withUniqueNames } from '../../schema/avro/unique-names.js';
import { type Field, nullable, type RecordType } from '../../schema/model.js';
import { RecordSet } from '../record-set.js';
import { bindFilter, type Filter, fieldsOnPath } from './filter.js';
import type { Comparison, ParsedFilter } from './filter-syntax.js';
import { type FileMatches, findMatches, matchCodec, planMatches } from './find-matches.js';
import {
  type FindMessage,
  fieldsAlong,
  type RescuedColumn,
  rescuedColumnOf,
  rescuedReaderOf,
  valueAt,
} from './rescued-columns.js';
import { planScan, runScan } from './scan.js';
import type { FileScan } from './segments.js';
import type { Table } from './table.js';

export interface RecordMatches extends FileMatches {
  /** The records whose rescued values could not be tested. */
  unreadable?: RecordSet;
}

export interface MatchOptions {
  timeZone: string;
  findMessage: FindMessage;
  findsLeast?: boolean;
  /** Leaves out the files for which it is false. */
  needsReading?(file: FileScan): boolean;
  signal?: AbortSignal;
}

interface TestedColumn {
  path: string[];
  field: Field;
  isCompared: boolean;
  testsForNull: boolean;
}

/** A filter over one flat record, which has a field for each of its columns. */
interface FlatFilter {
  columns: TestedColumn[];
  condition: Condition;
}

export function unreadableOf({ unreadable }: RecordMatches): number {
  return unreadable?.size ?? 0;
}

/** Gives an entry for each file that may hold a match. */
export async function matchRecords(
  table: Table,
  filter: ParsedFilter,
  options: MatchOptions,
): Promise<RecordMatches[]> {
  const { timeZone, needsReading = () => true } = options;
  const flat = flattened(bindFilter(filter, table.schema, matchCodec(timeZone), table.numerals));
  const rescuedIn = new Map<RecordType | undefined, RescuedColumn[]>();
  const keys = new Map<RecordType | undefined, string>();
  for (const source of new Set(table.files.flatMap((entry) => entry.source ?? []))) {
    const columns = flat.columns.flatMap(
      (one) => rescuedColumnOf(table.merged, source, one.path, one.testsForNull) ?? [],
    );
    rescuedIn.set(source, columns);
    keys.set(source, columns.map(({ path, holder }) => `${path} ${holder}`).join(' '));
  }

  const found: RecordMatches[][] = [];
  for (const files of groupsOf(table.files, ({ source }) => keys.get(source) ?? '').values()) {
    const rescued = rescuedIn.get(files[0].source) ?? [];
    const may = boundOf(filter, 'may', rescued, table.schema);
    const scan = planMatches({ ...table, files }, may, timeZone);
    const must = rescued.length > 0 ? boundOf(filter, 'must', rescued, table.schema) : undefined;
    const certain = must && bindFilter(must, table.schema, scan.codec, table.numerals);
    const entries = new Map(files.map((entry) => [entry.file, entry]));
    // A null folder also has the records whose value did not fit its column.
    const isDecided = ({ file }: FileScan): boolean =>
      !certain || [...(entries.get(file)?.folders.values() ?? [])].every(({ value }) => value !== null);
    const read = scan.files.map((one) => (isDecided(one) ? one : { ...one, matchesAll: () => false }));
    const possible = await findMatches({ ...scan, files: read.filter(needsReading) }, { ...options, certain });
    for (const [at, candidates] of possible.entries()) {
      const entry = candidates.doubtful && entries.get(candidates.file);
      if (entry) possible[at] = await decide({ ...table, files: [entry] }, may, candidates, flat, rescued, options);
    }
    found.push(possible);
  }
  return found.flat();
}

/** The filter that the records pass which `may` match whatever their rescued values are, or those that `must`. */
function boundOf(
  filter: ParsedFilter,
  records: 'may' | 'must',
  rescued: RescuedColumn[],
  schema: RecordType,
): ParsedFilter {
  if (rescued.length === 0) return filter;
  const pathOf = ({ column }: Comparison): string =>
    String(fieldsAlong(schema, column, fieldNamed)?.map(({ name }) => name));
  const [only, other] = new Set(leavesOf(filter).map(pathOf));
  if ('terms' in filter && other !== undefined) {
    return { op: filter.op, terms: filter.terms.map((term) => boundOf(term, records, rescued, schema)) };
  }
  const column = rescued.find(({ path }) => String(path) === only);
  if (!column) return filter;
  // A column that its schema lacks may read as a default, but one that it has is null when its value lies elsewhere.
  const isAbsent: Comparison[] = column.isOwn
    ? [{ column: column.path, op: records === 'may' ? 'null' : 'not-null' }]
    : [];
  return records === 'may'
    ? { op: 'or', terms: [filter, { op: 'and', terms: [{ column: column.holder, op: 'not-null' }, ...isAbsent] }] }
    : { op: 'and', terms: [filter, { op: 'or', terms: [{ column: column.holder, op: 'null' }, ...isAbsent] }] };
}

export function leavesOf(filter: ParsedFilter): Comparison[] {
  return 'terms' in filter ? filter.terms.flatMap(leavesOf) : [filter];
}

/** Tests the doubtful `candidates` of a table's one file. The candidates are the records that pass `filter`. */
async function decide(
  table: Table,
  filter: ParsedFilter,
  candidates: FileMatches,
  flat: FlatFilter,
  rescued: RescuedColumn[],
  { timeZone, findMessage, findsLeast, signal }: MatchOptions,
): Promise<RecordMatches> {
  const codec = matchCodec(timeZone);
  const readRescued = await rescuedReaderOf(table.files[0]?.source as RecordType, rescued, findMessage, codec);
  const [matches, unreadable] = [new RecordSet(), new RecordSet()];
  let least = Number.POSITIVE_INFINITY;
  const passes = compileFlat(flat, codec, findsLeast ? (value) => (least = Math.min(least, value)) : undefined);
  const places = flat.columns.map(({ path }) => rescued.findIndex((column) => String(column.path) === String(path)));
  function test(line: string): boolean {
    const row = parseJson(line);
    const values = readRescued(row);
    return passes(flat.columns.map(({ path }, at) => values[places[at] as number] ?? valueAt(row, path)));
  }

  const columns = leavesOf(filter).map(({ column }) => column.join('.'));
  const scan = planScan(table, { columns, filter }, codec);
  let index = -1;
  for await (const { bytes, ends } of runScan(scan, 'json', { marksEnds: true, signal })) {
    for (const [row, end] of ends.entries()) {
      do index++;
      while (index < candidates.records && !(candidates.matches as RecordSet).has(index));
      const verdict =
        !candidates.doubtful?.has(index) || attempt(() => test(asBuffer(bytes).toString('utf8', ends[row - 1], end)));
      if (verdict instanceof GatewayError) unreadable.add(index);
      else if (verdict) matches.add(index);
    }
  }
  return { ...candidates, matches, unreadable, least };
}

function flattened({ type, condition }: Filter): FlatFilter {
  const columns: TestedColumn[] = [];
  function flatten(term: Condition): Condition {
    if ('terms' in term) return { op: term.op, terms: term.terms.map(flatten) };
    const fields = fieldsOnPath(type, term.fields);
    const path = fields.map(({ name }) => name);
    let index = columns.findIndex((column) => String(column.path) === String(path));
    if (index < 0)
      index = columns.push({ path, field: fields.at(-1) as Field, isCompared: false, testsForNull: false }) - 1;
    (columns[index] as TestedColumn)[term.op === 'compare' ? 'isCompared' : 'testsForNull'] = true;
    return { ...term, fields: [index] };
  }
  return { columns, condition: flatten(condition) };
}

/** The function tests a JSON value for each column, and throws if one is not of its column's type. */
function compileFlat(
  { columns, condition }: FlatFilter,
  codec: CodecOptions,
  onMiss?: (value: number) => void,
): (values: unknown[]) => boolean {
  // Of a value that is not compared, it matters only that it is there.
  const fields = columns.map(({ field, isCompared }, at) => ({
    name: `c${at}`,
    type: nullable(isCompared ? field.type : { kind: 'boolean' }),
  }));
  const reader = compileReader('json', withUniqueNames({ kind: 'record', name: 'Tested', fields }), codec);
  const passes = compileFilter(reader.node, condition);
  const first = onMiss && compileInteger(reader.node, [0]);
  return (values) => {
    const members = values.map((value, at) => [`c${at}`, value === null || columns[at]?.isCompared ? value : true]);
    const json = Buffer.from(toJsonText(Object.fromEntries(members)));
    loadInput(json);
    readRecord(reader, 0, json.length);
    if (passes()) return true;
    if (first) onMiss(first(ROOT_SLOT));
    return false;
  };
}
