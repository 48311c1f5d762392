import type { RecordType, Type } from '../../schema/model.js';
import { allocate, SLOT_WORDS, state } from '../arena.js';
import { Fault } from '../fault.js';
import { type CodecOptions, compileWriter } from '../plan.js';
import { resolveRecord } from '../transcode.js';

/** Tells whether a record's values fit the columns that they will be read as. */
export interface RecordCheck {
  /** The record as Avro. */
  record: RecordType;
  /** The same fields under the names that they are stored by. */
  stored: RecordType;
  /** Some of those, with their columns' types. */
  columns: RecordType;
}

/** The function throws if the record on the tape has a value that its column would change. */
export function compileRecordCheck(source: Type, check: RecordCheck, options: CodecOptions): () => void {
  const asAvro = compileWriter('avro', source, check.record, options);
  const toColumns = compileWriter('avro', check.stored, check.columns, { ...options, convertsValues: true }).step!;
  return () => {
    try {
      const slot = resolveRecord(asAvro);
      toColumns(slot, allocate(SLOT_WORDS));
    } catch (error) {
      throw error instanceof Fault ? error.toError(state.limits, 0) : error;
    }
  };
}
