/**
 * One record, byte by byte. The verdict and the JSON are those of a conversion. The tape keeps neither the ends of
 * values nor anything of a record that fails, so the parts come from a second pass, which steps from value to value
 * and hands each to the same reader and the same JSON writer.
 */

import { GatewayError, type Problem } from '../../base/errors.js';
import { bytes, state, TAPE_START } from '../arena.js';
import { Fault } from '../fault.js';
import { json } from '../json/style.js';
import type { Reader, Writer } from '../plan.js';
import { loadInput, readRecord, rewindOutput, viewOutput, writeRecord } from '../transcode.js';
import { outlineAvro } from './avro.js';
import { outlineJson } from './json.js';
import { outlineJsonText } from './json-text.js';
import { Outline, type Part, Stop } from './outline.js';
import { outlineProtobuf } from './protobuf.js';

export interface ExplainedRecord {
  parts: Part[];
  /** Whether there were more parts than are given. */
  isCut: boolean;
  /** The whole record as JSON text, unless there is a problem. */
  json?: string;
  problem?: Problem;
}

const OUTLINERS = { avro: outlineAvro, protobuf: outlineProtobuf, json: outlineJson, csv: outlineJson };

/** Explains the record that fills `input` from `start` on. `writer` is a JSON writer of the reader's own type. */
export function explainRecord(reader: Reader, writer: Writer, input: Uint8Array, start: number): ExplainedRecord {
  const verdict = convert(reader, writer, input, start);
  const { problem } = verdict;
  const outline = new Outline(problem?.offset ?? Number.POSITIVE_INFINITY);
  if (input.length - start <= reader.limits.maxRecordBytes) {
    state.tapeTop = TAPE_START;
    state.depthLeft = reader.limits.maxDepth;
    json.style = reader.style;
    bytes[input.length] = 0;
    try {
      if (reader.validation) outlineJsonText(outline, start);
      else OUTLINERS[reader.format](outline, reader.node, start, input.length);
    } catch (error) {
      if (!(error instanceof Stop || error instanceof Fault)) throw error;
    }
  }
  const { parts, isCut } = outline;
  // A value that reads but cannot be printed has no offset of its own.
  if (problem && !isCut) problem.offset ??= parts.findLast((part) => part.isUnfinished)?.valueStart;
  return { parts, isCut, ...verdict };
}

function convert(
  reader: Reader,
  writer: Writer,
  input: Uint8Array,
  start: number,
): Pick<ExplainedRecord, 'json' | 'problem'> {
  rewindOutput(0);
  try {
    loadInput(input);
    readRecord(reader, start, input.length);
    writeRecord(writer);
    return { json: viewOutput().toString() };
  } catch (error) {
    if (error instanceof GatewayError) return { problem: error.toProblem() };
    throw error;
  }
}
