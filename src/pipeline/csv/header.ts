import { mayWriteEmptyRows } from '../../codec/csv/writer.js';
import type { RecordType, Type } from '../../schema/model.js';

/** The header row of CSV output. A field's name holds nothing that needs quotes. */
export function csvHeader(type: Type): Buffer {
  const names = (type as RecordType).fields.map(({ name }) => name);
  // Quotes on the first name alone tell CSV input that empty rows are records.
  if (names.length > 0 && mayWriteEmptyRows(type)) names[0] = `"${names[0]}"`;
  return Buffer.from(`${names.join(',')}\n`);
}
