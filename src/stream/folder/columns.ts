import type { Stats } from 'node:fs';
import { parsePartitionFolderName } from '../../base/folder-names.js';
import { AvroRows, columnsType } from '../columns.js';
import type { MetadataColumns } from '../source.js';
import { FOLDER } from './descriptor.js';

/** A map, since a column for each name could clash with the records' own. */
const PARTITION = { name: '_file_partition', type: { type: 'map', values: 'string' }, default: {} };

const TYPES = {
  metadata: columnsType(FOLDER.columns),
  partition: columnsType({}, PARTITION),
  both: columnsType(FOLDER.columns, PARTITION),
};

/** Spark and Hive keep a partition's values only in the names of its folders, as in `year=2026/`. */
export function columnsOf(path: string, file?: { fullPath: string; stats: Stats }): MetadataColumns | undefined {
  const folders = path
    .split('/')
    .slice(0, -1)
    .flatMap((name) => parsePartitionFolderName(name) ?? []);
  const values = folders.flatMap(({ column, value }): [string, string][] => (value === null ? [] : [[column, value]]));
  if (!file && values.length === 0) return undefined;
  const rows = new AvroRows();
  if (file)
    rows
      .sized(file.fullPath)
      .long(file.stats.size)
      .long(Math.max(0, Math.floor(file.stats.mtimeMs)));
  if (values.length === 0) return { type: TYPES.metadata, rows: rows.endRow() };
  return { type: file ? TYPES.both : TYPES.partition, rows: rows.pairs(values).endRow() };
}
