import type { SqlType } from '../../codec/columns/chunk.js';
import type { Survey } from '../../codec/columns/sql-type.js';
import { ColumnWriter } from '../../codec/columns/writer.js';
import type { RowPlan } from '../../codec/dataset/scan-row.js';
import type { CodecOptions } from '../../codec/plan.js';
import { type Consumer, takeOutput } from './consumer.js';

export interface ColumnsSettings {
  /** A struct of the fields to write. */
  row: SqlType;
}

export interface ColumnChunks {
  /** Chunks back to back, as `codec/columns/chunk.ts` describes them. */
  bytes: Uint8Array;
  surveys: Survey[];
}

/** Writes the rows of a scan that pass its filter as column buffers. A pass has one source, and rejects no record. */
export function columnsConsumer({ row }: ColumnsSettings, codec: CodecOptions): Consumer<RowPlan, ColumnChunks> {
  let writer: ColumnWriter;
  return {
    bind(_source, plan) {
      writer = new ColumnWriter(plan, row, codec);
      return () => writer.write();
    },
    typesRead: ({ output, filter }) => (filter ? [output, filter.type] : [output]),
    heldBytes: () => writer.tree.usage.bytes / 2,
    finish() {
      writer.finish();
      return { bytes: takeOutput(), surveys: writer.tree.surveys };
    },
  };
}
