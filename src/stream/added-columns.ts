/** Which columns a stream adds to its records: all of its source's metadata, or only what its other options need. */

import { memoized } from '../base/memoized.js';
import { parsePartitionBy } from '../dataset/partition-by.js';
import type { InputContext } from '../gateway/convert/contract.js';
import type { WriteOptions } from '../gateway/datasets/options.js';
import type { Field, RecordType } from '../schema/model.js';
import type { ChangePlan } from './change-options.js';
import { columnsType } from './columns.js';
import { convertPayloads } from './convert-payloads.js';
import type { SourceDescriptor } from './descriptor.js';
import type { Delivery } from './source.js';

export const KEY_COLUMN = '_key';

export interface AddedColumns {
  /** Those of the source's metadata that are kept. */
  fields: Field[];
  /** The names of the others. */
  omitted: string[];
  /** Nothing but `partitionBy` asks for them, so it may as well mean fields of the records themselves. */
  isForPartitions: boolean;
  changes?: ChangePlan;
}

export function planAddedColumns(
  { columns }: SourceDescriptor,
  { includeMetadata, partitionBy = '' }: Pick<WriteOptions, 'partitionBy'> & { includeMetadata?: boolean },
  changes: ChangePlan | undefined,
): AddedColumns | undefined {
  const named = parsePartitionBy(partitionBy).map(({ path }) => path[0]?.toLowerCase());
  const isKept = (name: string): boolean =>
    !(changes && name === KEY_COLUMN) && (includeMetadata === true || named.includes(name.toLowerCase()));
  const fields = columnsType(columns).fields.filter(({ name }) => isKept(name));
  if (fields.length === 0 && !changes) return undefined;
  const omitted = Object.keys(columns).filter((name) => !isKept(name));
  return { fields, omitted, isForPartitions: !includeMetadata && !changes, changes };
}

const keptTypes = memoized(({ omitted }: AddedColumns) =>
  memoized(
    (type: RecordType): RecordType => ({ ...type, fields: type.fields.filter(({ name }) => !omitted.includes(name)) }),
  ),
);

/** A source gives all of its metadata or none, so what nobody asked for is taken out here. */
export async function withKeptColumns(
  context: InputContext,
  delivery: Delivery,
  added: AddedColumns | undefined,
): Promise<Delivery> {
  if (!delivery.columns || !added || added.omitted.length === 0) return delivery;
  const type = keptTypes(added)(delivery.columns.type);
  const reading = { from: 'avro', framing: 'raw', schema: { format: 'avro', root: delivery.columns.type } } as const;
  const { payloads: rows } = await convertPayloads(context, delivery.columns.rows, reading, 'avro', () => ({ type }));
  return {
    ...delivery,
    columns: { type, rows },
    // A file's moves have its checksum only once it has been read.
    get moves() {
      return delivery.moves;
    },
  };
}
