import type { RecordType } from '../../schema/model.js';
import { allocate, bytes, keepScratch, SLOT_WORDS, state } from '../arena.js';
import { readAvro } from '../avro/reader.js';
import { nodeOf } from '../compile.js';
import { Fault } from '../fault.js';

/** The function puts a row of Avro on the tape beside the current record, and returns its slot. */
export function compileTrailerReader(type: RecordType): (row: Uint8Array) => number {
  const node = nodeOf(type);
  return (row) => {
    const { scratchTop: start, end } = state;
    try {
      const slot = allocate(SLOT_WORDS);
      keepScratch(slot, start, start + row.length);
      bytes.set(row, start);
      state.end = start + row.length;
      readAvro(node, start, slot);
      return slot;
    } catch (error) {
      throw error instanceof Fault ? error.toError(state.limits, 0) : error;
    } finally {
      state.end = end;
    }
  };
}
