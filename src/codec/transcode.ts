/**
 * The codec as its callers see it: load input, read a record onto the tape, write it out, copy the output. A thread
 * has one arena, so nothing may be awaited between loading and copying.
 */

import { isUtf8 } from 'node:buffer';
import { type Limits, limitExceeded } from '../base/limits.js';
import { memoryBytes } from '../base/memory-bounds.js';
import {
  allocate,
  bytes,
  Loss,
  MAX_INPUT_BYTES,
  OUTPUT_END,
  OUTPUT_START,
  putWord,
  ROOT_SLOT,
  SCRATCH_END,
  SCRATCH_START,
  SLOT_WORDS,
  state,
  TAPE_START,
  TAPE_WORDS,
  viewOf,
} from './arena.js';
import { readAvro, readFields } from './avro/reader.js';
import { writeAvro } from './avro/writer.js';
import { writeCsvRow } from './csv/writer.js';
import { Fault } from './fault.js';
import { readJson } from './json/reader.js';
import { skipSpace, skipValue } from './json/scanner.js';
import { json, useStyle } from './json/style.js';
import { writeJson } from './json/writer.js';
import { readValidated, writeValidated } from './json-schema/records.js';
import type { Words } from './literal.js';
import type { Reader, Writer } from './plan.js';
import { readProtobuf } from './protobuf/reader.js';
import { writeProtobuf } from './protobuf/writer.js';
import { isShortAscii } from './text/utf8.js';
import { closeLength, type LengthGuess } from './varint.js';

/** A few bytes can stand for a wide record, so its tape, scratch space and output may each take this multiple of its limit. */
const EXPANSION = 16;
/** A thread keeps the pages that a record has touched, so each also stays within a share of `memory`. */
const WORKING_SHARE = 1 / 32;
const MIN_EXPANSION = 2;
const MIN_WORKING_BYTES = 1024 * 1024;
/** Below this, a loop beats the cost of calling into native code. */
const NATIVE_SET_BYTES = 16;
/** The same where the call needs a view to be made. */
const NATIVE_TAKE_BYTES = 64;
const MIN_FILL_BYTES = 1024;

const input = { length: 0, isUnchecked: true };

/** Makes `source` the input. Positions in other calls, and offsets in errors, index it. */
export function loadInput(source: Uint8Array): void {
  if (source.length > MAX_INPUT_BYTES)
    throw limitExceeded(`a record of ${source.length} bytes`, 'maxRecordBytes', state.limits);
  // Unlike `set`, this is a plain copy from shared memory too.
  if (source.length >= MIN_FILL_BYTES) bytes.fill(source, 0, source.length);
  else bytes.set(source);
  input.length = source.length;
  input.isUnchecked = json.mayHoldBadText = true;
}

/** What each record starts out with under `state.limits`. */
const allowance = { outputBytes: 0, lookaheadBytes: 0 };

function applyLimits(limits: Limits): void {
  const affordable = Math.max(memoryBytes() * WORKING_SHARE, MIN_EXPANSION * limits.maxRecordBytes);
  const workingBytes = Math.max(Math.min(EXPANSION * limits.maxRecordBytes, affordable), MIN_WORKING_BYTES);
  state.limits = limits;
  state.tapeLimit = Math.min(workingBytes / 4, TAPE_WORDS - 2 * SLOT_WORDS) | 0;
  state.scratchLimit = Math.min(SCRATCH_START + workingBytes, SCRATCH_END) | 0;
  allowance.outputBytes = Math.min(workingBytes, OUTPUT_END - OUTPUT_START) | 0;
  allowance.lookaheadBytes = Math.min(workingBytes / 2, 2 ** 30) | 0;
}

applyLimits(state.limits);

/** Gives the next record a clean tape and its limits. */
export function beginRecord(end: number, isOpenEnded: boolean, limits: Limits): void {
  'use inline';
  if (limits !== state.limits) applyLimits(limits);
  state.end = end;
  state.isOpenEnded = isOpenEnded;
  state.depthLeft = limits.maxDepth;
  state.losses = 0;
  state.tapeTop = TAPE_START;
  state.scratchTop = SCRATCH_START;
  state.outputLimit = Math.min(state.outputTop + allowance.outputBytes, OUTPUT_END);
  state.emptyItemsLeft = limits.maxRecordBytes;
  state.lookaheadLeft = allowance.lookaheadBytes;
}

function toError(error: unknown): unknown {
  return error instanceof Fault ? error.toError(state.limits, input.length) : error;
}

/** Reads the one record that fills the span. */
export function readRecord(reader: Reader, start: number, end: number): void {
  const { limits } = reader;
  if (end - start > limits.maxRecordBytes)
    throw limitExceeded(`a record of ${end - start} bytes`, 'maxRecordBytes', limits);
  beginRecord(end, false, limits);
  try {
    const stop = read(reader, start, end);
    if (stop < end) throw trailingBytes(reader, stop, end);
  } catch (error) {
    throw toError(error);
  }
}

/**
 * Reads an Avro or JSON record that others may follow, and returns where it ends. Running into `end` is a
 * `truncated_input`, so the caller may fetch more and try again. A record that is a bare number just ends there.
 */
export function readNextRecord(reader: Reader, start: number, end: number): number {
  const { limits } = reader;
  // One byte more shows where a number ends.
  const furthest = Math.min(end, start + limits.maxRecordBytes + (reader.format === 'json' ? 1 : 0));
  beginRecord(furthest, true, limits);
  try {
    const stop = read(reader, start, furthest);
    if (stop - start <= limits.maxRecordBytes) return stop;
  } catch (error) {
    const isTooLong = furthest < end && error instanceof Fault && error.code === 'truncated_input';
    if (!isTooLong) throw toError(error);
  }
  throw limitExceeded("a record's size", 'maxRecordBytes', limits);
}

/** Passes over a JSON value, as `readNextRecord` would. */
export function skipJsonValue(start: number, end: number): number {
  beginRecord(end, true, state.limits);
  const following = markEnd(end);
  try {
    return skipValue(skipSpace(start));
  } catch (error) {
    throw toError(error);
  } finally {
    bytes[end] = following;
  }
}

function read({ format, node, style, parts, validation }: Reader, start: number, end: number): number {
  if (parts !== undefined) return readFields(node, parts, start, ROOT_SLOT);
  if (format === 'avro') return readAvro(node, start, ROOT_SLOT);
  if (format === 'protobuf') {
    readProtobuf(node, start, end, ROOT_SLOT);
    return end;
  }
  useStyle(style);
  const following = markEnd(end);
  try {
    const first = skipSpace(start);
    const stop = validation === undefined ? readJson(node, first, ROOT_SLOT) : readValidated(validation, node, first);
    return state.isOpenEnded ? stop : skipSpace(stop);
  } finally {
    bytes[end] = following;
  }
}

/** Puts a zero, which no JSON holds, at the record's end. Returns the byte that was there. */
function markEnd(end: number): number {
  'use inline';
  if (input.isUnchecked) checkInputIsUtf8();
  const following = bytes[end]!;
  bytes[end] = 0;
  return following;
}

/** One native call for all of the input, less a last character that may be cut. No string ends in that one. */
function checkInputIsUtf8(): void {
  let end = input.length;
  while (end > 0 && bytes[end - 1]! >= 0x80) end--;
  json.mayHoldBadText = !isShortAscii(0, end) && !isUtf8(viewOf(0, end));
  input.isUnchecked = false;
}

function trailingBytes({ format }: Reader, stop: number, end: number): Fault {
  const cure =
    format === 'json'
      ? 'several records need an array or NDJSON'
      : 'the data may have another schema or framing, or be a batch';
  const left = end - stop === 1 ? 'a byte is' : `${end - stop} bytes are`;
  return new Fault('trailing_bytes', `${left} left after the record; ${cure}`, stop);
}

/** The slot of the record on the tape as the writer's type has it. For code in the codec that looks at values. */
export function resolveRecord({ step }: Pick<Writer, 'step'>): number {
  'use inline';
  state.losses &= ~Loss.Unresolved;
  state.depthLeft = state.limits.maxDepth;
  if (step === undefined) return ROOT_SLOT;
  const slot = allocate(SLOT_WORDS);
  step(ROOT_SLOT, slot);
  return slot;
}

/** Appends the record on the tape to the output. Any number of writers may follow one read. */
export function writeRecord(writer: Writer): void {
  const { format, node } = writer;
  try {
    const slot = resolveRecord(writer);
    if (format === 'json' || format === 'csv') useStyle(writer.style);
    let out = state.outputTop;
    if (writer.validation !== undefined) out = writeValidated(writer.validation, node, slot, out);
    else if (format === 'json') out = writeJson(node, slot, out);
    else if (format === 'avro') out = writeAvro(node, slot, out);
    else if (format === 'protobuf') out = writeProtobuf(node, slot, out);
    else out = writeCsvRow(node, slot, out);
    state.outputTop = out;
  } catch (error) {
    throw toError(error);
  }
}

/** Whether the record that `reader` read last has lost anything, then or in a write, that the caller did not give up. */
export function isRecordLossy(reader: Reader): boolean {
  'use inline';
  const { losses } = state;
  return losses !== 0 && (losses & (reader.style.ignoresUnknown ? Loss.Value : Loss.Value | Loss.UnknownFields)) !== 0;
}

/** Whether the last write left out part of a Protobuf message, such as unknown fields or nanoseconds. */
export function lastWriteDroppedData(): boolean {
  return (state.losses & Loss.Unresolved) !== 0;
}

export function writeByte(byte: number): void {
  'use inline';
  bytes[state.outputTop++] = byte;
}

export function writeBytes(source: Uint8Array): void {
  const out = state.outputTop;
  if (source.length > OUTPUT_END - out)
    throw limitExceeded('the output of this record', 'maxRecordBytes', state.limits);
  if (source.length >= NATIVE_SET_BYTES) bytes.set(source, out);
  else for (let index = 0; index < source.length; index++) bytes[out + index] = source[index]!;
  state.outputTop = out + source.length;
}

/** For what goes before every record. It is no longer than a schema, which the output has slack for. */
export function writeWords({ words, length }: Words): void {
  'use inline';
  const out = state.outputTop;
  for (let index = 0; index < words.length; index++) putWord(out + 4 * index, words[index]!);
  state.outputTop = out + length;
}

const delimited: LengthGuess = { lengthBytes: 1 };

/** Starts output that its length, as a varint, will go before. Returns the mark for `endDelimited`. */
export function beginDelimited(): number {
  'use inline';
  const mark = state.outputTop;
  state.outputTop += delimited.lengthBytes;
  return mark;
}

export function endDelimited(mark: number): void {
  'use inline';
  const end = closeLength(delimited, mark, mark + delimited.lengthBytes, state.outputTop);
  state.outputTop = end;
}

export function outputLength(): number {
  'use inline';
  return state.outputTop - OUTPUT_START;
}

export function rewindOutput(length: number): void {
  state.outputTop = OUTPUT_START + length;
}

/** Copies the output to the start of `target`. */
export function copyOutput(target: Uint8Array): void {
  const length = outputLength();
  if (length >= NATIVE_TAKE_BYTES) target.set(viewOf(OUTPUT_START, state.outputTop));
  else for (let index = 0; index < length; index++) target[index] = bytes[OUTPUT_START + index]!;
}

/** The output, valid until the next read or write. */
export function viewOutput(): Buffer {
  return bytes.subarray(OUTPUT_START, state.outputTop);
}

/** All of the arena. Since nothing is awaited while a record is in it, it holds nothing between turns of the event loop. */
export function arenaMemory(): ArrayBufferLike {
  return bytes.buffer;
}
