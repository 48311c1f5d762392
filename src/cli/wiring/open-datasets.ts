import { join } from 'node:path';
import type { Logger } from 'pino';
import { FileError } from '../../base/file-error.js';
import { MarkerMismatch } from '../../dataset/commit-log/marker.js';
import { Datasets } from '../../dataset/datasets.js';
import type { InputContext } from '../../gateway/convert/contract.js';
import { messageFinder } from '../../gateway/datasets/later-schemas.js';
import type { Catalog } from '../../store/catalog/catalog.js';
import { openFileStore } from '../../store/files/open.js';
import type { DATASET_SETTINGS } from '../settings/dataset-settings.js';
import type { ValuesOf } from '../settings/settings.js';

export async function openDatasets(
  settings: ValuesOf<typeof DATASET_SETTINGS> & { dataDir: string; spoolDir?: string },
  catalog: Catalog,
  schemas: InputContext,
  log: Logger,
): Promise<Datasets> {
  const { sealBytes, sealAfter, maxPendingBytes, maxCatalogWriteBytes, idempotencyWindow } = settings;
  const store = await openFileStore(settings.storage ?? join(settings.dataDir, 'datasets'), settings);
  const datasets = new Datasets(
    {
      catalog,
      store,
      spoolDir: settings.spoolDir,
      settings: {
        sealBytes,
        sealAfterMs: sealAfter,
        maxPendingBytes,
        maxCatalogWriteBytes,
        idempotencyWindowMs: idempotencyWindow,
        hashKey: settings.hashKey,
      },
    },
    (error, dataset) => logFailure(log, error, dataset),
    (declaration) => messageFinder(schemas, declaration),
  );
  for (const dataset of await datasets.start({ adopt: settings.adoptFiles })) {
    log.warn(
      { dataset },
      'pending records that are damaged, or that the adopted files may hold already, go to the folder _set_aside',
    );
  }
  return datasets;
}

/** Damage and a mismatch stay until somebody acts, whereas other failures pass. */
function logFailure(log: Logger, err: unknown, dataset: string | undefined): void {
  if (err instanceof FileError && err.isDamage) log.error(err.logFields, 'a file is damaged');
  else if (err instanceof MarkerMismatch) log.error({ err, dataset }, 'publishing has stopped');
  else log.warn({ err, dataset }, 'the upkeep of datasets failed, and will be tried again');
}
