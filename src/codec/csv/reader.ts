/** Puts the cells of the row last scanned on the tape. */

import {
  allocateAbsent,
  appendItem,
  ascend,
  BRANCH,
  descend,
  ENTRY_WORDS,
  keepScratch,
  keepText,
  PRESENT,
  ROOT_SLOT,
  SLOT_WORDS,
  setWords,
  state,
  tape,
  textOf,
} from '../arena.js';
import { Fault, inEntry, inField, limitFault } from '../fault.js';
import { claimOneof, fillAbsentFields, leavesUnset } from '../json/read-record.js';
import { applyTimeZone, storeInUnit } from '../json/read-time.js';
import { storeSecondsAndNanos } from '../json/read-well-known.js';
import { parseKey, readJson } from '../json/reader.js';
import { FALSE, skipSpace, TRUE } from '../json/scanner.js';
import { Dialect, json, useStyle } from '../json/style.js';
import { validateTape } from '../json-schema/records.js';
import { startsWith } from '../literal.js';
import { mergeRepeatedKeys } from '../map-keys.js';
import { type FieldNode, Kind, type Node } from '../node.js';
import type { Reader } from '../plan.js';
import { requireOwnFields } from '../protobuf/required.js';
import { isTimestampInRange } from '../protobuf/well-known.js';
import { DecimalFit, storeDecimal } from '../text/decimal.js';
import { storeFloating } from '../text/double.js';
import { parseUuid } from '../text/hex.js';
import { storeInteger } from '../text/integer.js';
import { DATE_LENGTH, parseDate, parsedSeconds, parsedTime, parseTimestamp } from '../text/iso-time.js';
import { scanNumber, scanned } from '../text/number.js';
import { beginRecord } from '../transcode.js';
import { Cell, cells, isVisible, unescapeCell } from './scanner.js';

/** A value that the header names: one column, or the dotted columns below it. The row itself is one too. */
export interface CsvField {
  name: string;
  /** As errors spell it. */
  path: string;
  /** Absent for a map's entry. */
  inRecord: FieldNode | undefined;
  declared: Node;
  /** The type without its null, and which branch that is, or -1. */
  node: Node;
  branch: number;
  isText: boolean;
  isRequired: boolean;
  /** -1 where `members` have the columns. */
  column: number;
  members: CsvField[];
}

/** How a file spells its values. */
export interface CsvSpelling {
  /** As far as it is known. */
  readonly numbers: { readonly decimalMark: string | undefined };
  readonly hasDatePatterns: boolean;
  /** The JSON value that a cell stands for. */
  respell(node: Node, cell: string): string;
}

/** Makes the field's value the record on the tape, and returns whether the row has one. */
export function readCsvRecord({ style, limits, validation }: Reader, field: CsvField, spelling: CsvSpelling): boolean {
  beginRecord(0, false, limits);
  useStyle(style);
  try {
    const hasValue = readCsv(field, spelling, ROOT_SLOT);
    if (validation !== undefined) validateTape(validation, field.declared);
    return hasValue;
  } catch (error) {
    throw error instanceof Fault ? error.toError(limits, 0) : error;
  }
}

function readCsv(field: CsvField, spelling: CsvSpelling, slot: number): boolean {
  return readValue(field, spelling, slot);
}

/** The body of `readCsv`, which the loop over fields takes in place of a call. */
function readValue(field: CsvField, spelling: CsvSpelling, slot: number): boolean {
  'use inline';
  const { node, column } = field;
  if (field.branch >= 0) tape[slot + BRANCH] = field.branch;
  if (column < 0) return readMembers(field, spelling, slot);
  const kind = cells[3 * column + 2];
  if (kind === Cell.Null && !(field.isText && field.isRequired)) return false;
  let start = cells[3 * column]!;
  let end = cells[3 * column + 1]!;
  if (kind === Cell.Escaped) {
    start = state.scratchTop;
    end = unescapeCell(column, start) | 0;
    keepScratch(slot, start, end);
  }
  if (parseCell(node, spelling, start, end, slot)) return true;
  setWords(slot, start, end);
  return readRespelled(field, spelling, slot);
}

function readMembers(group: CsvField, spelling: CsvSpelling, slot: number): boolean {
  if (!group.isRequired && !hasValue(group)) return false;
  descend();
  if (group.node.kind === Kind.Map) readEntries(group, spelling, slot);
  else readFields(group, spelling, slot);
  ascend();
  return true;
}

function hasValue({ column, members, isText }: CsvField): boolean {
  if (column < 0) return members.some(hasValue);
  const start = cells[3 * column]!;
  const end = cells[3 * column + 1]!;
  return start === end ? isText && cells[3 * column + 2] !== Cell.Null : isVisible(start, end);
}

function readFields({ node, members }: CsvField, spelling: CsvSpelling, slot: number): void {
  const block = allocateAbsent(node.blockWords);
  tape[slot] = block;
  let fieldCount = 0;
  for (let index = 0; index < members.length; index++) {
    const member = members[index]!;
    const field = member.inRecord!;
    const fieldSlot = block + field.offset;
    try {
      const isGiven = readValue(member, spelling, fieldSlot);
      if (!isGiven && field.node.nullBranch < 0) continue;
      if (!isGiven) tape[fieldSlot + BRANCH] = field.node.nullBranch;
      if (field.oneofOffset !== 0) claimOneof(node, field, block, undefined);
    } catch (error) {
      throw inField(error, field.name);
    }
    tape[fieldSlot + PRESENT] = 1;
    fieldCount++;
  }
  if (node.form === Kind.Record && fieldCount < node.partCount) fillAbsentFields(node, block, 0);
  if (node.hasRequiredFields) requireOwnFields(node, block);
}

function readEntries({ node, members }: CsvField, spelling: CsvSpelling, list: number): void {
  setWords(list, 0, 0);
  for (const member of members) {
    const entry = appendItem(list, ENTRY_WORDS);
    try {
      keepText(entry, member.name);
      if (!readCsv(member, spelling, entry + SLOT_WORDS)) tape[list + 1]!--;
      else if (node.keys.kind !== Kind.String) parseKey(node.keys, entry, entry);
    } catch (error) {
      throw inEntry(error, member.name);
    }
  }
  if (mergeRepeatedKeys(node, list) !== 0) throw new Fault('duplicate_field', 'two columns give the same key');
}

/** Stores a cell that has the standard spelling and fits its type. Returns false for any other. */
function parseCell(node: Node, spelling: CsvSpelling, start: number, end: number, slot: number): boolean {
  'use inline';
  const { form } = node;
  if (form === Kind.String || (form === Kind.Uuid && node.kind === Kind.String)) {
    setWords(slot, start, end);
    return form === Kind.String || parseUuid(start, end);
  }
  if ((form >= Kind.Int && form <= Kind.Double) || (form === Kind.Decimal && !node.isImplied)) {
    const numberEnd = scanNumber(start);
    if (numberEnd !== end || scanned.digitsEnd !== numberEnd) return false;
    const decimals = 0 - scanned.lastDigitExponent;
    if (form < Kind.Float) return decimals === 0 && storeInteger(form, slot);
    // Three digits after a point may be thousands, as in `1.234`.
    const { decimalMark } = spelling.numbers;
    if (decimalMark === undefined ? decimals === 3 : decimals > 0 && decimalMark !== '.') return false;
    if (form === Kind.Decimal) return storeDecimal(node.precision, node.scale, node.size, slot) === DecimalFit.Fits;
    return storeFloating(form, slot);
  }
  if (form === Kind.Boolean) {
    const keyword = end - start === TRUE.length ? TRUE : FALSE;
    setWords(slot, keyword === TRUE ? 1 : 0, 0);
    return end - start === keyword.length && startsWith(start, keyword);
  }
  if (form === Kind.Enum) {
    const symbol = node.symbolByName.find(start, end);
    if (symbol !== undefined) setWords(slot, symbol.value, symbol.value >> 31);
    return symbol !== undefined;
  }
  if (spelling.hasDatePatterns) return false;
  if (form === Kind.Date) {
    if (end - start !== DATE_LENGTH || !parseDate(start, end)) return false;
    setWords(slot, parsedTime.days, parsedTime.days >> 31);
    return true;
  }
  if (form === Kind.TimestampMessage) {
    if (parseTimestamp(start, end) !== end || !parsedTime.isStrict || !isTimestampInRange(parsedSeconds()))
      return false;
    const block = allocateAbsent(node.blockWords);
    tape[slot] = block;
    storeSecondsAndNanos(block, parsedSeconds(), parsedTime.nanos);
    return true;
  }
  if ((form !== Kind.Timestamp && form !== Kind.LocalTimestamp) || parseTimestamp(start, end) !== end) return false;
  if (form === Kind.LocalTimestamp && parsedTime.hasOffset) return false;
  if (form === Kind.Timestamp && !parsedTime.hasOffset) applyTimeZone(start);
  return storeInUnit(node, parsedSeconds(), slot);
}

/** Nested values and people's own spellings are JSON's to read, and so are the errors of values that do not fit. */
function readRespelled({ declared, node, isText }: CsvField, spelling: CsvSpelling, slot: number): boolean {
  const cell = textOf(slot);
  if (!isText && cell.trim() === '') return false;
  const value = spelling.respell(node, cell);
  // Escapes can make it longer than any input, which is all that `keepText` allows for.
  if (Buffer.byteLength(value) > state.scratchLimit - state.scratchTop) throw limitFault('a cell', 'maxRecordBytes');
  keepText(slot, value);
  const start = skipSpace(tape[slot]!);
  if (json.style.dialect === Dialect.Proto && leavesUnset(declared, start)) return false;
  readJson(declared, start, slot);
  return true;
}
