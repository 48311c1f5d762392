import { GatewayError } from '../../base/errors.js';
import type { CatalogTransaction } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import { joinPath } from '../../store/files/file-store.js';
import { forEachFile } from '../../store/files/for-each-file.js';
import { type NewFile, type StagedFile, stageFiles } from '../new-file.js';
import { requireMatch } from './marker.js';
import { newId, type Storage } from './storage.js';

/** Staging never waits for a client's upload, so a job this old has died or stalled. */
const STAGING_LIFETIME_MS = 3_600_000;

export interface Staging {
  job: string;
  files: StagedFile[];
}

/** Another job took a block, file or staging first. Nothing has changed, and a fresh attempt may succeed. */
export class LostClaim extends GatewayError {
  constructor(what: string) {
    super('storage_unavailable', `another job took ${what} first; try again`);
  }
}

/**
 * Stages files in a dataset, and runs `commit`, which may claim them for an intent. What it leaves unclaimed is removed.
 * Only the catalog can tell what was claimed, since a commit that reported a failure may still have happened.
 */
export async function withStaging<Result>(
  storage: Storage,
  dataset: string,
  files: readonly NewFile[],
  commit: (staging: Staging) => Promise<Result>,
): Promise<Result> {
  const job = newId();
  const pathOf = (file: NewFile): string => joinPath(dataset, file.folder, file.name);
  const expires_ms = Date.now() + STAGING_LIFETIME_MS;
  try {
    await storage.catalog.transaction([], async (transaction) => {
      for (const chunk of inChunks(files)) {
        const rows = chunk.map((file) => ({ path: pathOf(file), job, abandoned: 0 as const, expires_ms }));
        await transaction.insertInto('dataset_stagings').values(rows).execute();
      }
    });
    const staged = await stageFiles(storage.store, dataset, files);
    // An intent of a catalog that has lost commits could publish records a second time, so none is recorded.
    await requireMatch(storage);
    return await commit({ job, files: staged });
  } finally {
    // Should this fail too, cleanup finds the staging when it expires.
    await abandonStaging(storage, job).catch(() => {});
  }
}

export async function claimStaging(transaction: CatalogTransaction, { job, files }: Staging): Promise<void> {
  const { numDeletedRows } = await transaction
    .deleteFrom('dataset_stagings')
    .where('job', '=', job)
    .where('abandoned', '=', 0)
    .executeTakeFirstOrThrow();
  if (Number(numDeletedRows) !== files.length) throw new LostClaim('the staged files');
}

/**
 * Removes one job's unclaimed staged files, or all that have expired. They are first marked as abandoned in the catalog,
 * so that no intent can claim them meanwhile.
 */
export async function abandonStaging({ catalog, store }: Storage, job?: string): Promise<void> {
  const abandoned = await catalog.transaction([], (transaction) =>
    transaction
      .updateTable('dataset_stagings')
      .set({ abandoned: 1, expires_ms: 0 })
      .where((row) => (job === undefined ? row('expires_ms', '<', Date.now()) : row('job', '=', job)))
      .returning('path')
      .execute(),
  );
  for (const paths of inChunks(abandoned.map(({ path }) => path))) {
    await forEachFile(paths, (path) => store.discard(path));
    await catalog.db.deleteFrom('dataset_stagings').where('path', 'in', paths).execute();
  }
}
