/** The column types that the engines spell differently. `integer` and `bigint` are common, and read as numbers. */
export interface ColumnTypes {
  /** Text that sorts by its bytes. */
  text: string;
  /** Reads as a Uint8Array. */
  bytes: string;
  /** A primary key that counts up and never repeats. */
  serialKey: string;
}

/** The statements of one step. */
export type Migration = (types: ColumnTypes) => string[];
