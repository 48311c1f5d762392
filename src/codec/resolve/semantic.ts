/** Converts between a semantic record or text and the logical types of its kind, by way of the text of the value. */
import { describeType } from '../../schema/model.js';
import { allocate, bytes, keepScratch, Loss, SLOT_WORDS, state, tape } from '../arena.js';
import { Fault } from '../fault.js';
import { readJson } from '../json/reader.js';
import { json, PLAIN_STYLE } from '../json/style.js';
import { Char } from '../json/tokens.js';
import { closeQuotes } from '../json/write-scalar.js';
import { writeJson } from '../json/writer.js';
import { Kind, type Node } from '../node.js';
import { holdsInfinity, storeInfinity } from '../semantic/infinity.js';
import { loadMoment, Moment, writeMeaning } from '../semantic/value.js';
import { textOf } from './conflicts.js';
import { isInteger } from './numbers.js';
import { NO_FIELDS, noteLeftOut } from './records.js';
import type { Step } from './step.js';

/** The form that a value has or stands for. Values convert only within one. */
function measureOf(node: Node): Kind {
  const form = node.semantic?.form ?? node.form;
  if (form === Kind.Decimal || (isInteger(node) && form === node.kind)) return Kind.BigDecimal;
  return form === Kind.TimestampMessage ? Kind.Timestamp : form;
}

/** Two records of one name resolve as any others do, and so do two texts. */
export function convertsByMeaning(source: Node, target: Node): boolean {
  if (source.semantic === undefined && target.semantic === undefined) return false;
  if (source.kind === Kind.Record && target.form === Kind.String) return source.semantic?.form === Kind.BigDecimal;
  if (measureOf(source) !== measureOf(target)) return false;
  const [from, to] = [source, target].map(({ kind, type }) =>
    'name' in type ? (type.aliases?.[0] ?? type.name) : kind,
  );
  return from !== to;
}

export function linkByMeaning(source: Node, target: Node): Step {
  return (from, to) => convert(source, target, from, to);
}

function convert(source: Node, target: Node, from: number, to: number): void {
  json.style = PLAIN_STYLE;
  const start = state.scratchTop;
  if (source.semantic !== undefined && source.form === Kind.Message) noteLeftOut(source, NO_FIELDS, tape[from]!);
  const end = source.semantic === undefined ? writeJson(source, from, start) : writeQuoted(source, from, start);
  if (end < 0) convertOther(source, target, from, to);
  else readText(target, start, end, to);
}

function writeQuoted(source: Node, slot: number, out: number): number {
  const end = writeMeaning(source, slot, out + 1);
  return end < 0 ? end : closeQuotes(out, end);
}

function readText(target: Node, start: number, end: number, to: number): void {
  const { losses } = state;
  // A target that is text keeps pointing at it.
  keepScratch(allocate(SLOT_WORDS), start, end);
  state.losses = 0;
  readJson(
    target,
    isInteger(target) && target.form === target.kind && bytes[start] === Char.Quote ? start + 1 : start,
    to,
  );
  if (state.losses & Loss.Value) {
    const found = bytes.toString('latin1', start, end);
    throw new Fault(
      'invalid_value',
      `the target schema needs ${describeType(target.type)}, and ${found} has finer digits`,
    );
  }
  state.losses = losses;
}

function convertOther(source: Node, target: Node, from: number, to: number): void {
  const isTimestamp = target.form === Kind.Timestamp || target.form === Kind.LocalTimestamp;
  const moment = isTimestamp && holdsInfinity(target) ? loadMoment(source, from) : Moment.Other;
  if (moment !== Moment.Infinite && moment !== Moment.NegativeInfinite) {
    const detail = `the target schema needs ${describeType(target.type)}, which cannot hold ${textOf(source, from)}`;
    throw new Fault('invalid_value', detail);
  }
  storeInfinity(target, moment === Moment.Infinite ? 1 : -1, to);
}
