/**
 * A chunk is rows as DuckDB's vectors hold them: the buffers of a tree of columns, parents first, each as:
 *
 *     header    four words: the count of values, and the bytes of each of the three parts
 *     validity  a bit for each value, in words of 64 bits. Empty when none is null
 *     data      the values
 *     heap      the strings that are too long for their 16 bytes of data, which hold an offset into it
 */

/** The rows that DuckDB takes at a time. */
export const CHUNK_ROWS = 2048;
export const HEADER_BYTES = 16;
/** A string's length, and then either its bytes, or its first four and its address. */
export const STRING_BYTES = 16;
export const MAX_INLINE_BYTES = 12;

/** A type of DuckDB's, as plain data. */
export interface SqlType {
  /** A name of `DuckDBTypeId`. The library's declarations reach this file, and users need not have DuckDB. */
  id: string;
  alias?: string;
  width?: number;
  scale?: number;
  entryNames?: string[];
  entryTypes?: SqlType[];
  keyType?: SqlType;
  valueType?: SqlType;
  /** The type depends on the values, which are not written but noted in the survey of this index. */
  surveyed?: number;
}

/** The types of the vectors that a vector of this type has below it. A map is a list of structs. */
export function childTypesOf({ entryTypes = [], keyType, valueType }: SqlType): SqlType[] {
  if (valueType === undefined) return entryTypes;
  return [keyType ? { id: 'STRUCT', entryTypes: [keyType, valueType] } : valueType];
}
