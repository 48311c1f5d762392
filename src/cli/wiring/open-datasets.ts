import { join } from 'node:path';
import type { Logger } from 'pino';
import { Datasets } from '../../dataset/datasets.js';
import type { Catalog } from '../../store/catalog/catalog.js';
import { openFileStore } from '../../store/files/open.js';
import type { DATASET_SETTINGS } from '../settings/dataset-settings.js';
import type { ValuesOf } from '../settings/settings.js';

export async function openDatasets(
  settings: ValuesOf<typeof DATASET_SETTINGS> & { dataDir: string },
  catalog: Catalog,
  log: Logger,
): Promise<Datasets> {
  const { sealBytes, sealAfter, maxPendingBytes, maxCatalogWriteBytes, idempotencyWindow } = settings;
  const store = await openFileStore(settings.storage ?? join(settings.dataDir, 'datasets'), settings);
  const datasets = new Datasets(
    {
      catalog,
      store,
      settings: {
        sealBytes,
        sealAfterMs: sealAfter,
        maxPendingBytes,
        maxCatalogWriteBytes,
        idempotencyWindowMs: idempotencyWindow,
      },
    },
    (err, dataset) => log.warn({ err, dataset }, 'the upkeep of datasets failed, and will be tried again'),
  );
  for (const dataset of await datasets.start({ adopt: settings.adoptFiles })) {
    log.warn({ dataset }, 'pending records that the adopted files may hold already go to the folder _set_aside');
  }
  return datasets;
}
