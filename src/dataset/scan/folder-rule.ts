import { GatewayError } from '../../base/errors.js';
import { parsePartitionFolderName } from '../../base/folder-names.js';
import type { CodecOptions } from '../../codec/plan.js';
import { fieldNamed } from '../../schema/avro/select.js';
import type { Field, RecordType } from '../../schema/model.js';
import type { PartitionColumn, PartitionExpression } from '../partition-by.js';
import { dayRangesOf } from './day-ranges.js';
import { bindFilter, folderTest, keyOfValue, keysAskedFor } from './filter.js';
import type { ParsedFilter } from './filter-syntax.js';
import { type FolderValue, folderValuesOf } from './folder-values.js';
import { settledColumns } from './scan.js';
import { withFields } from './table.js';

/** What a filter says of folders. */
export interface FolderRule {
  /** Whether none of our records below a folder can match. */
  isRuledOut(path: string): boolean;
  /** Whether only folders give the column of this name, which a null folder then makes nullable whatever the filter. */
  decidesType(name: string): boolean;
  /** For each partition column that the filter holds to a list of values, their keys. */
  keysAt: (Set<string> | undefined)[];
  /** Undefined if the name does not settle the value of the partition column at that depth. */
  keyOf(name: string, depth: number): string | undefined;
  /** Rules with the same `keying` give the same keys. */
  keying: string;
}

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
      const filter = bindFilter(filterFor(schema), schema, codec);
      const mayMatch = folderTest(filter, { ...codec, timeZone });
      const fields = [...columns.values()];
      const settledBy = (folders: Map<string, FolderValue>): Map<string, string> =>
        [...folders.keys()].every((key) => columns.has(key))
          ? settledColumns({ folders, type: stored, isOurs: true }, columns)
          : new Map();
      return {
        isRuledOut(path) {
          const folders = folderValuesOf(`${path}/`);
          return !mayMatch(settledBy(folders), dayRangesOf(schema, partitionBy, folders));
        },
        decidesType: (name) => !fieldNamed(stored, parsePartitionFolderName(name)?.column ?? ''),
        keysAt: fields.map((field) => keysAskedFor(filter, field)),
        keyOf(name, depth) {
          const field = fields[depth] as Field;
          const json = settledBy(folderValuesOf(`${name}/`)).get(field.name);
          return json === undefined ? undefined : keyOfValue(json, field.type, codec);
        },
        keying: JSON.stringify(fields.map(({ name, type }) => [name, type])),
      };
    } catch (error) {
      // The scan says what is wrong, unless a file of others' has the column.
      if (error instanceof GatewayError) return undefined;
      throw error;
    }
  };
}
