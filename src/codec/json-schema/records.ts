/** Reading and writing whole records under a JSON Schema. */
import { bytes, ROOT_SLOT, state } from '../arena.js';
import { readJson } from '../json/reader.js';
import { writeJson } from '../json/writer.js';
import type { Node } from '../node.js';
import type { Check } from './check.js';
import type { Column } from './columns.js';
import { readMapped } from './read-mapped.js';
import { copyOnOneLine } from './text.js';
import { validateRecord } from './validate.js';
import { writeMapped } from './write-mapped.js';

export interface ValidatedReading {
  check: Check;
  /** False when the record's text is all that anything needs. */
  fillsTape: boolean;
  /** Absent for a type that is no mapping, which takes the JSON by its own rules. */
  mapped: Column | undefined;
}

export interface ValidatedWriting {
  /** Absent when the record was valid by this very schema as it was read. */
  check: Check | undefined;
  /** Whether the record was read as validated text, which is then written as it is. */
  copiesText: boolean;
  mapped: Column | undefined;
}

/** The text of the record that was read last. */
const validated = { start: 0, end: 0 };

export function readValidated({ check, fillsTape, mapped }: ValidatedReading, node: Node, start: number): number {
  const isMapped = fillsTape && mapped !== undefined;
  const end = isMapped ? readMapped(mapped, check, start) : validateRecord(check, start);
  if (fillsTape && !isMapped) readJson(node, start, ROOT_SLOT);
  validated.start = start;
  validated.end = end;
  return end;
}

export function writeValidated(
  { check, copiesText, mapped }: ValidatedWriting,
  node: Node,
  slot: number,
  out: number,
): number {
  let end: number;
  if (copiesText) end = copyOnOneLine(validated.start, validated.end, out);
  else end = mapped === undefined ? writeJson(node, slot, out) : writeMapped(mapped, slot, out);
  if (check === undefined) return end;
  bytes[end] = 0;
  state.depthLeft = state.limits.maxDepth;
  return validateRecord(check, out);
}

/** Validates a record that was not read from JSON text, by writing that past the end of the output. */
export function validateTape({ check, mapped }: ValidatedReading, node: Node): void {
  writeValidated({ check, copiesText: false, mapped }, node, ROOT_SLOT, state.outputTop);
}
