import { randomBytes } from 'node:crypto';
import type { Catalog } from '../../store/catalog/catalog.js';
import type { FileStore } from '../../store/files/file-store.js';

const MIB = 1024 * 1024;

export interface DatasetSettings {
  /** A partition's pending records are sealed once they reach this size, before compression. */
  sealBytes: number;
  /** They are also sealed once the oldest has waited this long. */
  sealAfterMs: number;
  /** A dataset with this much pending refuses writes. From half of it on, everything is sealed early. */
  maxPendingBytes: number;
  /** A write that converts to more than this goes straight to files. */
  maxCatalogWriteBytes: number;
  idempotencyWindowMs: number;
  /** The secret that `hash` keys its values with. */
  hashKey?: string;
}

export const DEFAULT_DATASET_SETTINGS: Readonly<DatasetSettings> = {
  sealBytes: 64 * MIB,
  sealAfterMs: 60_000,
  maxPendingBytes: 1024 * MIB,
  maxCatalogWriteBytes: 8 * MIB,
  idempotencyWindowMs: 24 * 3_600_000,
};

/** Where datasets are kept. Each has a folder of its own name in the store. */
export interface Storage {
  catalog: Catalog;
  store: FileStore;
  settings: DatasetSettings;
  /** Where a large file waits while it is made. Default: the system's temporary folder. */
  spoolDir?: string;
}

export function newId(): string {
  return randomBytes(12).toString('hex');
}
