/** Values that JSON gives as a string or a keyword. */
import { counted, didYouMean, listSome } from '../../base/hints.js';
import { bytes, keepScratch, setWords, state, TEMP_SLOT, tape, textOf } from '../arena.js';
import { Kind, type Node, Token } from '../node.js';
import { decodeBase64 } from '../text/base64.js';
import { parseUuid, UUID_BYTES } from '../text/hex.js';
import { storeInteger } from '../text/integer.js';
import { FALSE, NULL, skipKeyword, skipNumber, TRUE } from './scanner.js';
import { decodeLatin1, longStringEnd, readString } from './string.js';
import { Dialect, json, usesForms } from './style.js';
import { Char, tokenAt } from './tokens.js';
import { excerptOf, wrongKind, wrongValue } from './value-fault.js';

/** The numbers, dates, times and UUIDs that are valid base64 too. */
const LOGICAL_TEXT = /^(?:[-+\d][-+/\dETZ]*|[-\da-f]{32,36}|NaN|-?Infinity)$/i;

export function readNull(node: Node, start: number): number {
  'use inline';
  if (bytes[start] !== Char.LowerN) throw wrongKind(node, start);
  return skipKeyword(NULL, start);
}

export function readBoolean(node: Node, start: number, slot: number): number {
  'use inline';
  const isTrue = bytes[start] === Char.LowerT;
  if (!isTrue && bytes[start] !== Char.LowerF) throw wrongKind(node, start);
  setWords(slot, isTrue ? 1 : 0, 0);
  return skipKeyword(isTrue ? TRUE : FALSE, start);
}

export function readText(node: Node, start: number, slot: number): number {
  'use inline';
  if (bytes[start] !== Char.Quote) throw wrongKind(node, start);
  return readString(start, slot);
}

export function readBytes(node: Node, start: number, slot: number): number {
  const end = usesForms() ? readBase64(node, start, slot) : readLatin1(node, start, slot);
  const length = tape[slot + 1]! - tape[slot]!;
  if (node.kind === Kind.Fixed && length !== node.size)
    throw wrongValue(node, start, `, which is ${counted(length, 'byte')}`);
  return end;
}

function readBase64(node: Node, start: number, slot: number): number {
  if (node.hasLogicalFault) refuseLogicalText(node, start, slot);
  // Decoding checks every character, so long text needs only a native search for its end, unless it has escapes.
  const quote = longStringEnd(start);
  if (quote > start && decodeBase64(start + 1, quote, slot)) return quote + 1;
  const end = readText(node, start, slot);
  if (!decodeBase64(tape[slot]!, tape[slot + 1]!, slot)) throw wrongValue(node, start, ', which is not base64');
  return end;
}

/** Whoever sends such text under a malformed logical type may well mean the value that it spells. */
function refuseLogicalText(node: Node, start: number, slot: number): void {
  readText(node, start, slot);
  if (LOGICAL_TEXT.test(textOf(slot)))
    throw wrongValue(
      node,
      start,
      ', which may not be meant as base64 (correct the schema, or send bytes with json=avro)',
    );
}

function readLatin1(node: Node, start: number, slot: number): number {
  const end = readText(node, start, slot);
  if (!decodeLatin1(slot))
    throw wrongValue(node, start, '; in the JSON encoding of Avro, bytes are characters up to \\u00ff');
  return end;
}

export function readUuid(node: Node, start: number, slot: number): number {
  const end = readText(node, start, slot);
  if (!parseUuid(tape[slot]!, tape[slot + 1]!)) throw wrongValue(node, start, '; give 32 hex digits as 8-4-4-4-12');
  if (node.kind === Kind.Fixed) keepScratch(slot, state.scratchTop, state.scratchTop + UUID_BYTES);
  return end;
}

export function readEnum(node: Node, start: number, slot: number): number {
  if (tokenAt(start) === Token.Number && json.style.dialect === Dialect.Proto) {
    const end = skipNumber(start);
    if (!storeInteger(Kind.Int, slot)) throw wrongValue(node, start, ', which is no 32-bit integer');
    return end;
  }
  const end = readText(node, start, slot);
  const symbol = node.symbolByName.find(tape[slot]!, tape[slot + 1]!);
  if (symbol === undefined) throw wrongValue(node, start, suggestSymbol(node, excerptOf(slot)));
  setWords(slot, symbol.value, symbol.value >> 31);
  return end;
}

export function suggestSymbol({ symbolByName: { texts } }: Node, found: string): string {
  return didYouMean(found, texts) || `; its symbols are ${listSome(texts)}`;
}

/** When ProtoJSON is told to ignore what is unknown, that includes the names of enum values. */
export function isIgnoredSymbol(node: Node, start: number): boolean {
  'use inline';
  return node.kind === Kind.Enum && json.style.ignoresUnknown && isUnknownSymbol(node, start);
}

function isUnknownSymbol(node: Node, start: number): boolean {
  if (json.style.dialect !== Dialect.Proto || bytes[start] !== Char.Quote) return false;
  readString(start, TEMP_SLOT);
  return node.symbolByName.find(tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!) === undefined;
}
