/** Writes a record of a mapped type as the JSON that it was mapped from. */
import { BRANCH, bytes, checkOutput, ENTRY_WORDS, SLOT_WORDS, tape, textOf } from '../arena.js';
import { Fault, inField } from '../fault.js';
import { NULL, skipSpace, skipValue } from '../json/scanner.js';
import { writeString } from '../json/string.js';
import { Char } from '../json/tokens.js';
import { writeJson } from '../json/writer.js';
import { writeLiteral } from '../literal.js';
import { Kind } from '../node.js';
import { type Column, itemsOf, membersOf } from './columns.js';
import { copyOnOneLine } from './text.js';

export function writeMapped(column: Column, slot: number, out: number): number {
  checkOutput(out);
  if (isNull(column, slot)) return writeLiteral(NULL, out);
  if (column.isText) return writeText(slot, out);
  if (column.holdsValue) return writeMapped(membersOf(column).all[0]!, tape[slot]!, out);
  if (column.form === Kind.Record) return writeObject(column, tape[slot]!, out);
  if (column.form === Kind.Array || column.form === Kind.Map) return writeList(column, slot, out);
  return writeJson(column.node, slot, out);
}

function isNull({ nullBranch }: Column, slot: number): boolean {
  return nullBranch >= 0 && tape[slot + BRANCH] === nullBranch;
}

/** The text may come from anywhere, so it is checked to be one JSON value. */
function writeText(slot: number, out: number): number {
  const end = copyOnOneLine(tape[slot]!, tape[slot + 1]!, out);
  bytes[end] = 0;
  if (skipSpace(skipValue(skipSpace(out))) === end) return end;
  throw new Fault('malformed_json', 'expected the text of one JSON value');
}

function writeList(list: Column, slot: number, start: number): number {
  const isMap = list.form === Kind.Map;
  const words = isMap ? ENTRY_WORDS : list.node.items.itemWords;
  let out = start;
  for (let index = 0; index < tape[slot + 1]!; index++) {
    const item = tape[slot]! + index * words;
    bytes[out++] = Char.Comma;
    if (isMap) {
      out = writeString(item, out);
      bytes[out++] = Char.Colon;
    }
    out = writeMapped(itemsOf(list), isMap ? item + SLOT_WORDS : item, out);
  }
  return enclose(start, out, isMap);
}

/** Turns the comma before the first member into a bracket, and closes that. */
function enclose(start: number, end: number, isObject: boolean): number {
  const closer = Math.max(end, start + 1);
  bytes[start] = isObject ? Char.OpenBrace : Char.OpenBracket;
  bytes[closer] = isObject ? Char.CloseBrace : Char.CloseBracket;
  return closer + 1;
}

function writeObject(record: Column, block: number, start: number): number {
  const { all, extra } = membersOf(record);
  const extraSlot = extra && !isNull(extra, block + extra.offset) ? block + extra.offset : undefined;
  const extraKeys = extraSlot === undefined ? undefined : keysOf(extraSlot, extra!, start);
  let out = start;
  for (const column of all) {
    const slot = block + column.offset;
    const isMissing = column.field!.defaultText.length > 0 || extraKeys?.includes(column.key);
    if (isMissing && isNull(column, slot)) continue;
    bytes[out] = Char.Comma;
    try {
      out = writeMapped(column, slot, writeLiteral(column, out + 1));
    } catch (error) {
      throw inField(error, column.key);
    }
  }
  if (extraKeys?.length) {
    const end = writeText(extraSlot!, out);
    // The members are kept, and the braces around them are written over.
    bytes[skipSpace(out)] = Char.Space;
    bytes[out] = Char.Comma;
    out = bytes.lastIndexOf(Char.CloseBrace, end - 1);
  }
  return enclose(start, out, true);
}

function keysOf(slot: number, extra: Column, spare: number): string[] {
  writeText(slot, spare);
  if (bytes[skipSpace(spare)] === Char.OpenBrace) return Object.keys(JSON.parse(textOf(slot)));
  throw inField(new Fault('type_mismatch', 'expected the text of a JSON object'), extra.key);
}
