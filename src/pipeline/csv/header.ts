import { headerCell, mayWriteEmptyRows } from '../../codec/csv/writer.js';
import type { RecordType, Type } from '../../schema/model.js';

/** The header row of CSV output. */
export function csvHeader(type: Type): Buffer {
  // Quotes on the first name alone tell CSV input that empty rows are records.
  const cells = (type as RecordType).fields.map(({ name }, at) =>
    headerCell(name, at === 0 && mayWriteEmptyRows(type)),
  );
  return Buffer.from(`${cells.join(',')}\n`);
}
