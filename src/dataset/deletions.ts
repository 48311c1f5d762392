import { KeyedMutex } from '../base/keyed-mutex.js';
import type { Guard } from './commit-log/admission.js';
import { withDataset } from './commit-log/dataset-row.js';
import { recordIntent } from './commit-log/intents.js';
import type { Removal } from './commit-log/removal.js';
import { dropReplayNotes, noteRemoval } from './commit-log/scrub.js';
import { withStaging } from './commit-log/staging.js';
import type { Storage } from './commit-log/storage.js';
import { retryingLostClaims, type Upkeep } from './commit-log/upkeep.js';
import type { DatasetSnapshot } from './dataset-snapshot.js';

/** Runs the jobs that take records or dead letters out of datasets: deletion by filter, expiry and replay. */
export class Deletions {
  private readonly running = new KeyedMutex();

  constructor(
    private readonly storage: Storage,
    private readonly upkeep: Upkeep,
    private readonly snapshotOf: (name: string) => Promise<DatasetSnapshot>,
  ) {}

  /**
   * Runs a job on a snapshot that includes the hidden files, and again on a fresh one if it loses a claim. What it removed
   * is then cleaned up, and with `scrubs` the catalog is scrubbed at once.
   */
  run<Result>(name: string, job: (snapshot: DatasetSnapshot) => Promise<Result>, scrubs = false): Promise<Result> {
    return this.running.run(name, async () => {
      let lastAttemptMs: number | undefined;
      const result = await retryingLostClaims(async () => {
        const startedAt = performance.now();
        // A job that takes longer than the time between two seals would otherwise lose its pending blocks every time.
        const resume =
          lastAttemptMs === undefined ? undefined : await this.upkeep.pauseSealing(name, 2 * lastAttemptMs);
        try {
          const snapshot = await this.snapshotOf(name);
          return await job(snapshot).finally(snapshot.release);
        } finally {
          lastAttemptMs = performance.now() - startedAt;
          await resume?.();
        }
      });
      await this.upkeep.cleanUp(name, scrubs);
      return result;
    });
  }

  /** Commits a removal by itself. `guard` runs in the same transaction, before anything is retired. */
  async commit({ row }: DatasetSnapshot, removal: Removal, guard?: Guard): Promise<void> {
    const { storage } = this;
    await withStaging(storage, row.name, await removal.newFiles(), (staging) =>
      withDataset(storage.catalog, row.name, async (transaction, current) => {
        await guard?.(transaction);
        if (!removal.isEmpty) {
          current.revision++;
          await recordIntent(transaction, current, staging, (at) => removal.retire(transaction, current, at));
        }
        await noteRemoval(transaction, current, current.clock);
        await dropReplayNotes(transaction, current);
      }),
    );
  }
}
