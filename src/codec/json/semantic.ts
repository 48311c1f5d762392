/** Plain JSON spells a semantic type as its logical type, and takes the underlying value too. */
import type { ValuePart } from '../../schema/semantic.js';
import { bytes, keepText, TEMP_SLOT, tape, textOf } from '../arena.js';
import { nodeOf } from '../compile.js';
import { Fault } from '../fault.js';
import { Kind, type Node } from '../node.js';
import { namesZone, writeMeaning } from '../semantic/value.js';
import { civilDate, splitEpochDays } from '../text/calendar.js';
import { writeDecimal } from '../text/decimal.js';
import { DATE_LENGTH, parsedTime, parseTime, parseTimestamp } from '../text/iso-time.js';
import { scanned } from '../text/number.js';
import { readZigzag } from '../varint.js';
import { readBigDecimal, readDecimal } from './read-number.js';
import { readBytes, readText } from './read-text.js';
import { applyTimeZone } from './read-time.js';
import { json, noteRounding, PLAIN_STYLE } from './style.js';
import { Char } from './tokens.js';
import { wrongValue } from './value-fault.js';
import { closeQuotes, writeBigDecimal } from './write-scalar.js';

type Parts = Partial<Record<ValuePart, string | number>>;

const BIG_DECIMAL = { kind: 'bytes', logical: { name: 'big-decimal' } } as const;
const BASE64 = /^(?:[a-z\d+/]{4})*(?:[a-z\d+/]{4}|[a-z\d+/]{3}=|[a-z\d+/]{2}==)$/i;
const NUMBER = /^-?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i;
const EXAMPLES: Partial<Record<Kind, string>> = {
  [Kind.Date]: '2026-03-01',
  [Kind.Time]: '14:30:00',
  [Kind.Timestamp]: '2026-03-01T14:30:00Z',
  [Kind.LocalTimestamp]: '2026-03-01T14:30:00',
};

/** Writes a record as the text of its value, or returns -1 if that text would leave something out. */
export function writeSemanticRecord(node: Node, slot: number, out: number): number {
  const end = namesZone(node, slot) ? -1 : writeMeaning(node, slot, out + 1);
  return end < 0 ? end : closeQuotes(out, end);
}

/** Reads the text of a record's value, and leaves in the slot `value` the JSON object that has the same parts. */
export function readAsObject(node: Node, start: number, value: number): number {
  const layout = node.semantic!;
  const isDecimal = layout.form === Kind.BigDecimal;
  const end = isDecimal ? readBigDecimal(nodeOf(BIG_DECIMAL), start, value) : readText(node, start, value);
  const parts = isDecimal ? decimalParts(value) : timeParts(node, start, value);
  const members = Object.entries(parts).flatMap(([part, given]) =>
    (layout[part as ValuePart] ?? []).map(({ name }) => [name, given]),
  );
  keepText(value, JSON.stringify(Object.fromEntries(members)));
  return end;
}

/** `slot` holds the big-decimal that was just read. Confluent's precision of 0 means any. */
function decimalParts(slot: number): Parts {
  const scale = 0 - scanned.lastDigitExponent;
  const start = readZigzag(tape[slot]!, tape[slot + 1]!, TEMP_SLOT);
  const unscaled = bytes.toString('base64', start, start + tape[TEMP_SLOT]!);
  const out = tape[slot + 1]! + 1;
  return { unscaled, scale, precision: 0, digits: bytes.toString('latin1', out, writeBigDecimal(slot, out)) };
}

function timeParts(node: Node, position: number, slot: number): Parts {
  const { form } = node.semantic!;
  const [start, end] = [tape[slot]!, tape[slot + 1]!];
  const isParsed = (form === Kind.Time ? parseTime(start, end) : parseTimestamp(start, end)) === end;
  const hasExcess =
    form === Kind.Date ? end - start !== DATE_LENGTH : form === Kind.LocalTimestamp && parsedTime.hasOffset;
  if (!isParsed || hasExcess) throw wrongValue(node, position, `; give an object, or text as in "${EXAMPLES[form]}"`);
  if (form === Kind.Timestamp && !parsedTime.hasOffset) applyTimeZone(position);
  if (parsedTime.hasFinerDigits) noteRounding();
  const { days, secondOfDay, nanos, offsetSeconds } = parsedTime;
  splitEpochDays(days);
  return {
    ...civilDate,
    hour: Math.floor(secondOfDay / 3600),
    minute: Math.floor(secondOfDay / 60) % 60,
    second: secondOfDay % 60,
    nanos,
    offsetSeconds,
    precision: /\.(\d{1,9})/.exec(textOf(slot))?.[1]?.length ?? 0,
  };
}

export function isBase64(text: string): boolean {
  return BASE64.test(text);
}

/** Text that the codec has itself written, to convert a value, is never meant as base64. */
function mayBeBase64(text: string): boolean {
  return json.style !== PLAIN_STYLE && isBase64(text);
}

/** A decimal that its schema declares only as bytes may be given as their base64. */
export function readImpliedDecimal(node: Node, start: number, slot: number): number {
  if (bytes[start] !== Char.Quote) return readDecimal(node, start, slot);
  readText(node, start, slot);
  const text = textOf(slot);
  if (!NUMBER.test(text)) return /[.]/.test(text) ? readDecimal(node, start, slot) : readBytes(node, start, slot);
  if (!mayBeBase64(text)) return readDecimal(node, start, slot);
  const cure = 'give the number with a point or without quotes, or send bytes with json=avro';
  throw new Fault('ambiguous_value', `"${text}" is both a number and base64; ${cure}`, start);
}

/** Digits that would pass for base64 get a point, so that they read back. */
export function writeImpliedDecimal({ scale }: Node, slot: number, out: number): number {
  const end = writeDecimal(slot, scale, out + 1);
  const needsPoint = scale <= 0 && mayBeBase64(bytes.toString('latin1', out + 1, end));
  return closeQuotes(out, needsPoint ? end + bytes.write('.0', end) : end);
}
