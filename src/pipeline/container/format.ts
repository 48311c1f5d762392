import type { BodyChecksums } from './checksums.js';

export const CONTAINER_MAGIC = Buffer.from('Obj\x01', 'latin1');
export const SYNC_BYTES = 16;

/** Spark's names. A file's header calls the last one `null`. */
export const COMPRESSIONS = ['snappy', 'deflate', 'zstandard', 'bzip2', 'xz', 'uncompressed'] as const;
export type Compression = (typeof COMPRESSIONS)[number];

export interface ContainerHeader {
  /** The writer schema's JSON text. */
  schema: string;
  compression: Compression;
  /** The 16 bytes that follow the header and each block. */
  sync: Uint8Array;
  /** Entries other than the schema and the codec. */
  metadata?: ReadonlyMap<string, Uint8Array>;
  /** Only the files that serdegate stores have these. */
  checksums?: BodyChecksums;
}

/** Avro records back to back. */
export interface Block {
  count: number;
  bytes: Uint8Array;
  /** How `bytes` are compressed. */
  compression: Compression;
  /** Where the block starts in its file, for errors. */
  offset: number;
  /** Its bytes have passed the file's checksums, so the codec's own need not be computed. */
  isChecked?: boolean;
}

export function isContainer(bytes: Uint8Array): boolean {
  return bytes[0] === 0x4f && bytes[1] === 0x62 && bytes[2] === 0x6a && bytes[3] === 1;
}
