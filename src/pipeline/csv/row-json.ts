import { GatewayError, type Problem } from '../../base/errors.js';
import { CellForm, type Member, writeRowJson } from '../../codec/csv/cells.js';
import { Literal } from '../../codec/literal.js';
import { loadInput, outputLength, rewindOutput, viewOutput } from '../../codec/transcode.js';
import { type Field, isNullable, type RecordType, type Type, withoutNull } from '../../schema/model.js';
import type { MessageSegment } from '../job.js';
import { concatenate } from '../memory.js';
import { CellReaders, cellType, evidenceOf, type Habits, habitsOf } from './cells.js';
import { type Branch, bindColumns, type Columns } from './columns.js';
import type { CsvReadOptions } from './options.js';
import { columnTexts, Row, type Rows, rowCount, rowPart } from './rows.js';

/** Long names make much JSON of little CSV, so a pass ends here. */
const MAX_JSON_BYTES = 4 * 1024 * 1024;
const NULL = new Literal('null');
const EMPTY_STRING = new Literal('""');

/** Rows with all that another thread needs to read them. */
export interface CsvSegment extends Rows {
  layout: 'csv';
  /** The first row that is still to be read. */
  next: number;
  header: string[];
  separator: string;
  options: CsvReadOptions;
  /** Absent: these are all the rows, and are asked only if a cell is ambiguous. */
  habits?: Habits;
}

export function habitsShownBy(rows: Rows, { leaves }: Columns): Habits {
  const cellsOf = (evidence: string): string[] =>
    columnTexts(
      rows,
      leaves.flatMap((leaf, column) => (leaf && evidenceOf(leaf.field.type) === evidence ? [column] : [])),
    );
  return habitsOf(cellsOf('number'), cellsOf('date'));
}

/** The next rows, or the first of them, as plain JSON for the codec to check against `type`. */
export function rowsAsJson(segment: CsvSegment, type: Type): MessageSegment {
  const { options, next } = segment;
  const columns = bindColumns(withoutNull(type) as RecordType, segment.header, options);
  const readers = new CellReaders(options, segment.separator, () => segment.habits ?? habitsShownBy(segment, columns));
  const members = membersOf(columns.children, readers);
  const bounds = new Uint32Array(2 * (rowCount(segment) - next));
  const refused = new Map<number, Problem>();
  loadInput(segment.bytes);
  rewindOutput(0);
  let count = 0;
  for (; 2 * count < bounds.length && outputLength() < MAX_JSON_BYTES; count++) {
    bounds[2 * count] = outputLength();
    let problem = segment.refused.size > 0 ? segment.refused.get(next + count) : undefined;
    try {
      const first = rowPart(segment, next + count, Row.FirstCell);
      if (problem === undefined) writeRowJson(members, segment, first, readers.numbers, options.limits);
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      problem = error.toProblem();
    }
    if (problem !== undefined) refused.set(count, problem);
    bounds[2 * count + 1] = outputLength();
  }
  const messages: MessageSegment = {
    layout: 'messages',
    bytes: concatenate([viewOutput()]),
    bounds: bounds.subarray(0, 2 * count),
    next: 0,
  };
  if (refused.size > 0) messages.refused = refused;
  return messages;
}

/** What is left of a segment once `count` more rows are read. */
export function rowsAfter(segment: CsvSegment, count: number): CsvSegment | undefined {
  const next = segment.next + count;
  return next < rowCount(segment) ? { ...segment, next } : undefined;
}

function membersOf(branches: Map<string, Branch>, readers: CellReaders): Member[] {
  return [...branches.values()].map((branch): Member => {
    const { field, path, column } = branch;
    const type = cellType(field.type);
    const isText = (type.kind === 'string' || type.kind === 'bytes') && type.logical === undefined;
    const { form, read } = readers.readerFor(field.type);
    const empty = isRequired(field) ? (isText ? EMPTY_STRING : undefined) : nullFor(field);
    return {
      key: new Literal(`,${JSON.stringify(field.name)}:`),
      type,
      form: column === undefined ? CellForm.Object : form,
      column: column ?? 0,
      members: membersOf(branch.children, readers),
      isOptional: !isRequired(field),
      empty,
      respell(cell) {
        try {
          return !isText && cell.trim() === '' ? undefined : read(cell);
        } catch (error) {
          throw error instanceof GatewayError ? Object.assign(error, { path }) : error;
        }
      },
    };
  });
}

function isRequired(field: Field): boolean {
  if (field.protobuf) return field.protobuf.presence === 'required';
  return field.defaultJson === undefined && !isNullable(field.type);
}

/** An empty cell is null where null is allowed. Leaving the field out says so too, unless it has another default. */
function nullFor(field: Field): Literal | undefined {
  return isNullable(field.type) && (field.defaultJson ?? 'null') !== 'null' ? NULL : undefined;
}
