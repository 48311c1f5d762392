import { GatewayError } from '../../base/errors.js';
import type { CodecOptions } from '../../codec/plan.js';
import { fieldNamed } from '../../schema/avro/select.js';
import type { Field, RecordType } from '../../schema/model.js';
import type { PartitionColumn, PartitionExpression } from '../partition-by.js';
import { dayRangesOf } from './day-ranges.js';
import { bindFilter, folderTest } from './filter.js';
import type { ParsedFilter } from './filter-syntax.js';
import { folderValuesOf } from './folder-values.js';
import { settledColumns } from './scan.js';
import { withFields } from './table.js';

/** Whether none of our records below a folder of this name can match. */
export type FolderRule = (name: string) => boolean;

export type FolderRuleMaker = (dataset: {
  schema: RecordType;
  partitionBy: PartitionExpression[];
  partitionColumns: PartitionColumn[];
  timeZone: string;
}) => FolderRule | undefined;

/** Judges folders before any file is known. A filter that does not fit the stored schemas gives no rule. */
export function folderRuleMaker(
  filterFor: (schema: RecordType) => string | ParsedFilter,
  options: CodecOptions,
): FolderRuleMaker {
  return ({ schema: stored, partitionBy, partitionColumns, timeZone }) => {
    const added = partitionColumns.filter(({ name }) => !fieldNamed(stored, name));
    const schema = withFields(
      stored,
      added.map(({ name, type }) => ({ name, type })),
    );
    const columns = new Map(
      partitionColumns.map(({ name }) => [name.toLowerCase(), fieldNamed(schema, name) as Field]),
    );
    const codec = { ...options, convertsValues: true };
    try {
      const mayMatch = folderTest(bindFilter(filterFor(schema), schema, codec), { ...codec, timeZone });
      return (name) => {
        const folders = folderValuesOf(`${name}/`);
        const [key = ''] = folders.keys();
        if (!columns.has(key)) return false;
        const known = settledColumns({ folders, type: stored, isOurs: true }, columns);
        return !mayMatch(known, dayRangesOf(schema, partitionBy, folders));
      };
    } catch (error) {
      // The scan says what is wrong, unless a file of others' has the column.
      if (error instanceof GatewayError) return undefined;
      throw error;
    }
  };
}
