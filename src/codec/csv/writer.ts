/** Writes a record as a row of CSV: scalars as plain JSON spells them, without its quotes, and the rest as JSON. */
import type { Type } from '../../schema/model.js';
import { BRANCH, bytes, checkOutput, copyBytes, tape } from '../arena.js';
import { nodeOf } from '../compile.js';
import { inField } from '../fault.js';
import { Char } from '../json/tokens.js';
import { writeJson } from '../json/writer.js';
import { Kind, type Node } from '../node.js';

const APOSTROPHE = 0x27;

const markBytes = (text: string): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => +text.includes(String.fromCharCode(byte)));
/** Some spreadsheets split at semicolons and tabs too. */
const NEEDS_QUOTES = markBytes('",;\t\r\n');
const STARTS_FORMULA = markBytes('=+-@\t\r');

export function writeCsvRow({ fields }: Node, slot: number, start: number): number {
  let out = start;
  let index = 0;
  try {
    for (; index < fields.length; index++) {
      const { node, offset } = fields[index]!;
      if (index > 0) bytes[out++] = Char.Comma;
      out = writeCell(node, tape[slot]! + offset, out);
      checkOutput(out);
    }
  } catch (error) {
    throw inField(error, fields[index]!.name);
  }
  return out - start === fields.length - 1 ? markNullRow(fields, start, out) : out;
}

/** The first column in which `""` is null and not the empty string, or -1. */
function columnForNullMark(fields: Node['fields']): number {
  const isText = ({ form }: Node): boolean => form === Kind.String || form === Kind.Bytes;
  return fields.findIndex(({ node }) => !node.branches.some((branch) => isText(branch.node)));
}

/** Whether a record of this type may come out as a row with nothing in it. The header must then say so. */
export function mayWriteEmptyRows(type: Type): boolean {
  const { fields } = nodeOf(type);
  return columnForNullMark(fields) < 0 && fields.every(({ node }) => node.nullBranch >= 0);
}

/** Readers skip a row of separators alone, so one cell becomes `""`, where that is still null. */
function markNullRow(fields: Node['fields'], start: number, end: number): number {
  const column = columnForNullMark(fields);
  if (column < 0) return end;
  bytes.fill(Char.Comma, start, end + 2).fill(Char.Quote, start + column, start + column + 2);
  return end + 2;
}

function startsWithSpace(start: number): boolean {
  return bytes[start]! <= Char.Space || (bytes[start] === 0xc2 && bytes[start + 1] === 0xa0);
}

/** A column's name as a cell of the header. That of a query's column may be any text. */
export function headerCell(name: string, isQuoted: boolean): string {
  const text = Buffer.from(name);
  const guard = STARTS_FORMULA[text[0]!] === 1 ? "'" : '';
  const isPlain = !isQuoted && guard === '' && name === name.trim() && !text.some((byte) => NEEDS_QUOTES[byte]);
  return isPlain ? name : `"${guard}${name.replaceAll('"', '""')}"`;
}

function writeCell(node: Node, slot: number, out: number): number {
  if (node.kind === Kind.Null) return out;
  if (node.kind === Kind.String) return quoteCell(out, copyBytes(tape[slot]!, tape[slot + 1]!, out), true);
  if (node.kind === Kind.Union) {
    const branch = tape[slot + BRANCH]!;
    if (branch === node.nullBranch) return out;
    const isOneColumn = node.branches.length === (node.nullBranch < 0 ? 1 : 2);
    if (isOneColumn) return writeCell(node.branches[branch]!.node, slot, out);
  }
  const end = writeJson(node, slot, out);
  const isSpeltAsText = node.semantic !== undefined && bytes[out] === Char.Quote;
  if ((node.kind >= Kind.Record && !isSpeltAsText) || node.form === Kind.Duration) return quoteCell(out, end, false);
  if (bytes[out] !== Char.Quote) return end;
  copyBytes(out + 1, end - 1, out);
  const isText = node.form === Kind.Enum || node.form === Kind.Bytes || node.form === Kind.Fixed;
  return isText ? quoteCell(out, end - 2, true) : end - 2;
}

function looksLikeFormula(start: number, end: number): boolean {
  let first = start;
  while (first < end && bytes[first] === APOSTROPHE) first++;
  return first < end && STARTS_FORMULA[bytes[first]!] === 1;
}

/** How many bytes at the start of a quoted cell's text are the guard that `quoteCell` puts there. */
export function formulaGuardLength(start: number, end: number): number {
  return bytes[start] === APOSTROPHE && looksLikeFormula(start, end) ? 1 : 0;
}

/**
 * Quotes, in place, a cell that needs it. Text that a spreadsheet would run gets an apostrophe before it, and so does
 * text that looks guarded already, so that CSV input can always take one off.
 */
function quoteCell(start: number, end: number, isText: boolean): number {
  const guard = isText && looksLikeFormula(start, end) ? 1 : 0;
  // Without quotes, a row of nothing but spaces would be blank.
  let special = start === end || startsWithSpace(start) ? 1 : guard;
  let quotes = 0;
  for (let at = start; at < end; at++) {
    special |= NEEDS_QUOTES[bytes[at]!]!;
    if (bytes[at] === Char.Quote) quotes++;
  }
  if (special === 0) return end;

  const quotedEnd = end + quotes + guard + 2;
  checkOutput(quotedEnd);
  let to = quotedEnd;
  bytes[--to] = Char.Quote;
  for (let from = end - 1; from >= start; from--) {
    const byte = bytes[from]!;
    bytes[--to] = byte;
    if (byte === Char.Quote) bytes[--to] = byte;
  }
  if (guard !== 0) bytes[--to] = APOSTROPHE;
  bytes[start] = Char.Quote;
  return quotedEnd;
}
