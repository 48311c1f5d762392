/** Writes the cells of a CSV row as a JSON object. A cell that is spelt as JSON has it is copied, and makes no string. */
import { type Limits, limitExceeded } from '../../base/limits.js';
import type { Type } from '../../schema/model.js';
import { bytes, checkOutput, copyBytes, OUTPUT_END, SCRATCH_START, setWords, state, TEMP_SLOT } from '../arena.js';
import { nodeOf } from '../compile.js';
import { Fault } from '../fault.js';
import { FALSE, TRUE } from '../json/scanner.js';
import { writeString } from '../json/string.js';
import { Char } from '../json/tokens.js';
import { type Literal, startsWith, writeLiteral } from '../literal.js';
import { DATE_LENGTH, parseDate, parsedTime, parseTimestamp } from '../text/iso-time.js';
import { scanNumber, scanned } from '../text/number.js';

export const NO_VALUE = -1;
export const UNESCAPED = -2;

export interface Cells {
  /**
   * Two numbers for each cell: where its value starts and ends in the input, `NO_VALUE` twice, or `UNESCAPED` and an
   * index. An empty value is one that was written `""`.
   */
  cells: Int32Array;
  /** The values that were written with escapes, as a character for each byte. */
  unescaped: string[];
}

/** Which cells of a column need no respelling. */
export const enum CellForm {
  None,
  Text,
  /** Text without spaces around it. */
  Word,
  Symbol,
  Boolean,
  Number,
  Date,
  Timestamp,
  /** A timestamp as ProtoJSON demands it. */
  Rfc3339,
  /** No cell, but the dotted columns in `members`. */
  Object,
}

export interface Member {
  /** `,"name":` */
  key: Literal;
  type: Type;
  form: CellForm;
  column: number;
  members: Member[];
  isOptional: boolean;
  /** What stands for a cell without a value. Absent: the member is left out. */
  empty: Literal | undefined;
  /** The JSON of any other cell, or nothing for a blank one. */
  respell(cell: string): string | undefined;
}

/** What is known so far of a file's numbers. */
export interface NumberSpelling {
  readonly decimalMark: string | undefined;
}

/** Appends a row to the output. Its cells start at `first`. */
export function writeRowJson(
  members: Member[],
  rows: Cells,
  first: number,
  numbers: NumberSpelling,
  limits: Limits,
): void {
  state.outputLimit = Math.min(state.outputTop + limits.maxRecordBytes, OUTPUT_END);
  try {
    state.outputTop = writeObject(members, rows, first, numbers, state.outputTop);
  } catch (error) {
    throw error instanceof Fault ? limitExceeded('the row, as JSON,', 'maxRecordBytes', limits) : error;
  }
}

function writeObject(members: Member[], rows: Cells, first: number, numbers: NumberSpelling, start: number): number {
  const { cells } = rows;
  let out = start;
  for (let index = 0; index < members.length; index++) {
    const member = members[index]!;
    const value = writeLiteral(member.key, out);
    let end = value;
    if (member.form !== CellForm.Object) {
      const at = first + 2 * member.column;
      let from = cells[at]!;
      let to = cells[at + 1]!;
      if (from === UNESCAPED) {
        from = SCRATCH_START;
        to = from + bytes.write(rows.unescaped[to]!, from, 'latin1');
      }
      if (from !== NO_VALUE) end = writeCell(member, from, to, numbers, value);
    } else if (!member.isOptional || hasValue(member, cells, first)) {
      end = writeObject(member.members, rows, first, numbers, value);
    }
    if (end > value) out = end;
    else if (member.empty !== undefined) out = writeLiteral(member.empty, value);
    checkOutput(out);
  }
  if (out === start) out++;
  bytes[start] = Char.OpenBrace;
  bytes[out] = Char.CloseBrace;
  return out + 1;
}

function hasValue({ form, members, column }: Member, cells: Int32Array, first: number): boolean {
  if (form === CellForm.Object) return members.some((member) => hasValue(member, cells, first));
  const start = cells[first + 2 * column]!;
  const end = cells[first + 2 * column + 1]!;
  if (start === end) return start !== NO_VALUE && form === CellForm.Text;
  return start === UNESCAPED || isVisible(start) || bytes.toString('utf8', start, end).trim() !== '';
}

function writeCell(member: Member, start: number, end: number, numbers: NumberSpelling, out: number): number {
  const { form } = member;
  if (form === CellForm.Text) {
    setWords(TEMP_SLOT, start, end);
    return writeString(TEMP_SLOT, out);
  }
  if (
    form === CellForm.Number ? isPlainNumber(start, end, numbers) : form === CellForm.Boolean && isKeyword(start, end)
  ) {
    return copyBytes(start, end, out);
  }
  if (isPlainString(member, start, end)) {
    setWords(TEMP_SLOT, start, end);
    return writeString(TEMP_SLOT, out);
  }
  return out + bytes.write(member.respell(bytes.toString('utf8', start, end)) ?? '', out);
}

/** Three digits after a point may be thousands, as in `1.234`. */
function isPlainNumber(start: number, end: number, { decimalMark }: NumberSpelling): boolean {
  if (scanNumber(start) !== end || scanned.digitsEnd !== end) return false;
  const digits = -scanned.lastDigitExponent;
  return digits === 0 || decimalMark === '.' || (decimalMark === undefined && digits !== 3);
}

function isKeyword(start: number, end: number): boolean {
  const keyword = end - start === TRUE.length ? TRUE : FALSE;
  return end - start === keyword.length && startsWith(start, keyword);
}

function isPlainString({ form, type }: Member, start: number, end: number): boolean {
  switch (form) {
    case CellForm.Word:
      return start < end && isVisible(start) && isVisible(end - 1);
    case CellForm.Symbol:
      return nodeOf(type).symbolByName.find(start, end) !== undefined;
    case CellForm.Date:
      return end - start === DATE_LENGTH && parseDate(start, end);
    case CellForm.Timestamp:
      return parseTimestamp(start, end) === end;
    case CellForm.Rfc3339:
      return parseTimestamp(start, end) === end && parsedTime.isStrict;
    default:
      return false;
  }
}

function isVisible(position: number): boolean {
  return bytes[position]! > Char.Space && bytes[position]! < 0x80;
}
