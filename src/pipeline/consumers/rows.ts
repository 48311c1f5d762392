import { compileRowScan, type RowPlan } from '../../codec/dataset/scan-row.js';
import type { CodecOptions, RecordFormat } from '../../codec/plan.js';
import { outputLength } from '../../codec/transcode.js';
import { type Consumer, takeOutput } from './consumer.js';

export interface RowsSettings {
  format: RecordFormat;
  /** Whether the result says where each row ends. */
  marksEnds: boolean;
}

/** Lines of JSON or CSV, Protobuf messages each after its length, or Avro records back to back. */
export interface Rows {
  bytes: Uint8Array;
  count: number;
  ends: number[];
}

/** Writes the rows of a scan that pass its filter. */
export function rowsConsumer({ format, marksEnds }: RowsSettings, codec: CodecOptions): Consumer<RowPlan, Rows> {
  const ends: number[] = [];
  let count = 0;
  return {
    bind(_source, plan) {
      const scanRow = compileRowScan(plan, format, codec);
      return () => {
        if (!scanRow()) return;
        count++;
        if (marksEnds) ends.push(outputLength());
      };
    },
    typesRead: ({ output, filter }) => (filter ? [output, filter.type] : [output]),
    finish: () => ({ bytes: takeOutput(), count, ends }),
  };
}
