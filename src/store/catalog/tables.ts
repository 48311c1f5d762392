import { DATASET_MIGRATIONS, type DatasetTables } from './areas/datasets.js';
import { REGISTRY_MIGRATIONS, type RegistryTables } from './areas/registry.js';
import { STREAM_MIGRATIONS, type StreamTables } from './areas/streams.js';
import type { Migration } from './migration.js';

export interface Tables extends RegistryTables, DatasetTables, StreamTables {
  catalog_versions: { area: string; version: number };
}

/** Each area numbers its own migrations, by position. A released one never changes: append another. */
export const AREAS: Record<string, Migration[]> = {
  registry: REGISTRY_MIGRATIONS,
  datasets: DATASET_MIGRATIONS,
  streams: STREAM_MIGRATIONS,
};
