import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { KeyedMutex } from '../../base/keyed-mutex.js';
import { expire, purge } from './cleanup.js';
import { type DatasetRow, datasetNotFound, findRow, isDeclared } from './dataset-row.js';
import { type DatasetRef, finishIntents } from './intents.js';
import { requireNoKnownMismatch } from './marker.js';
import { scrubIfDue } from './scrub.js';
import { isSealDue, type Sealed, seal } from './seal.js';
import { LostClaim } from './staging.js';
import type { Storage } from './storage.js';

const MAX_ROUND_INTERVAL_MS = 1000;
const EXPIRE_EVERY_MS = 30_000;
const DATASETS_AT_ONCE = 4;
const MAX_ATTEMPTS = 8;
/** A lease only saves replicas from doing the same work. If it runs out midway, claims keep the result right. */
const LEASE_MS = 15_000;
/** After a failure the lease is kept for this long, so that a failing store is not asked again at once. */
const RETRY_AFTER_MS = 3000;
/** Scrubbing blocks the main thread, so upkeep waits this many times as long as the last one took. */
const SCRUB_PAUSE_FACTOR = 50;

export type ReportFailure = (error: unknown, dataset?: string) => void;

/** Runs a job again when another took its inputs first. */
export async function retryingLostClaims<Result>(job: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await job();
    } catch (error) {
      if (!(error instanceof LostClaim) || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

/** The work that no request waits for: finishing intents, sealing what is due, and removing what is no longer needed. */
export class Upkeep {
  private readonly sealing = new KeyedMutex();
  private readonly finishing = new KeyedMutex();
  private readonly scrubbing = new KeyedMutex();
  private stopper = new AbortController();
  private running: Promise<void>[] = [];
  private nextScrubMs = 0;
  private expiredAtMs = 0;

  constructor(
    private readonly storage: Storage,
    private readonly report: ReportFailure,
  ) {}

  /** `beside` is repeated apart from the rounds, since it may take long and sealing must not wait for it. */
  start(beside: (signal: AbortSignal) => Promise<void> = async () => {}): void {
    const intervalMs = Math.min(MAX_ROUND_INTERVAL_MS, this.storage.settings.sealAfterMs / 4);
    this.stopper = new AbortController();
    const { signal } = this.stopper;
    this.running = [() => this.round(), beside].map(async (work) => {
      while (await sleep(intervalMs, true, { signal, ref: false }).catch(() => false)) {
        await work(signal).catch(this.report);
      }
    });
  }

  async stop(): Promise<void> {
    this.stopper.abort();
    await Promise.all(this.running);
  }

  /** Carries out a committed change and removes what it retired. It is durable already, so upkeep repeats what fails. */
  async cleanUp(name: string, scrubs: boolean): Promise<void> {
    try {
      const row = await findRow(this.storage.catalog.db, name);
      if (row) await this.finish(row).then(() => purge(this.storage, row));
      if (scrubs) await this.scrub();
    } catch (error) {
      this.report(error, name);
    }
  }

  /** Takes the lease, so that no replica seals what is due for a while. The function gives it back. */
  async pauseSealing(name: string, forMs: number): Promise<() => Promise<unknown>> {
    const lease = this.storage.catalog.db.updateTable('datasets').where('name', '=', name);
    const until = Math.ceil(Date.now() + forMs);
    await lease.set({ lease_until_ms: until }).execute();
    const giveBack = lease.where('lease_until_ms', '=', until).set({ lease_until_ms: 0 });
    // A lease that cannot be given back runs out.
    return () => giveBack.execute().catch(() => {});
  }

  finish(dataset: DatasetRef): Promise<void> {
    return this.finishing.share(dataset.id, () => finishIntents(this.storage, dataset));
  }

  /** Resolves once all that was pending is in published files. If a block is damaged, it seals the rest and rejects. */
  flush(name: string): Promise<Sealed> {
    return this.sealing.share(name, async () => {
      let through: number | undefined;
      return retryingLostClaims(async () => {
        const row = await findRow(this.storage.catalog.db, name);
        if (!isDeclared(row)) throw datasetNotFound(name);
        through ??= row.clock;
        const { damage, ...sealed } = await seal(this.storage, row, through);
        await this.finish(row);
        if (damage[0]) throw damage[0];
        return sealed;
      });
    });
  }

  /** Seals everything, as at shutdown. What fails to seal stays pending in the catalog. */
  async flushAll(): Promise<void> {
    await this.forBusyDatasets(async (row) => {
      if (isDeclared(row)) await this.flush(row.name);
      await this.finish(row);
      await purge(this.storage, (await findRow(this.storage.catalog.db, row.name)) ?? row);
    });
    await this.scrub();
  }

  async round(): Promise<void> {
    await this.forBusyDatasets(async (row) => {
      const isDue = isDeclared(row) && (await isSealDue(this.storage, row));
      if (isDue || row.intents) await this.withLease(row, isDue);
      await purge(this.storage, row);
    });
    if (Date.now() >= this.nextScrubMs) await this.scrub();
    if (Date.now() - this.expiredAtMs < EXPIRE_EVERY_MS) return;
    this.expiredAtMs = Date.now();
    await expire(this.storage);
  }

  private scrub(): Promise<void> {
    return this.scrubbing.share('', async () => {
      const startedAt = performance.now();
      await scrubIfDue(this.storage).finally(() => {
        this.nextScrubMs = Date.now() + SCRUB_PAUSE_FACTOR * (performance.now() - startedAt);
      });
    });
  }

  private async withLease(row: DatasetRow, isDue: boolean): Promise<void> {
    const { db } = this.storage.catalog;
    const lease = db.updateTable('datasets').where('id', '=', row.id);
    const until = Date.now() + LEASE_MS;
    const free = lease.where('lease_until_ms', '<', Date.now());
    if (!(await free.set({ lease_until_ms: until }).returning('id').executeTakeFirst())) return;
    let pauseMs = RETRY_AFTER_MS;
    try {
      // While the store fails or does not match the catalog, these two stop the round before more is staged.
      await requireNoKnownMismatch(this.storage);
      await this.finish(row);
      if (isDue) await this.sealing.run(row.name, () => this.sealDue(row.name));
      pauseMs = -1;
    } finally {
      await lease
        .where('lease_until_ms', '=', until)
        .set({ lease_until_ms: Date.now() + pauseMs })
        .execute();
    }
  }

  private async sealDue(name: string): Promise<void> {
    const row = await findRow(this.storage.catalog.db, name);
    if (!isDeclared(row)) return;
    for (const error of (await seal(this.storage, row, 'due')).damage) this.report(error, name);
    await this.finish(row);
  }

  private async forBusyDatasets(work: (row: DatasetRow & { intents: unknown }) => Promise<void>): Promise<void> {
    const rows = await this.storage.catalog.db
      .selectFrom('datasets')
      .selectAll()
      .select(({ exists, selectFrom }) => [
        exists(selectFrom('dataset_intents').select('at').whereRef('dataset_id', '=', 'datasets.id')).as('intents'),
        exists(selectFrom('dataset_blocks').select('bytes').whereRef('dataset_id', '=', 'datasets.id')).as('blocks'),
        exists(
          selectFrom('dataset_files')
            .select('bytes')
            .whereRef('dataset_id', '=', 'datasets.id')
            .where('retired_at', '>', 0),
        ).as('retired'),
      ])
      .execute();
    const busy = rows.filter((row) => row.intents || row.blocks || row.retired || row.declaration === null);
    const attempt = (row: (typeof busy)[number]): Promise<void> =>
      work(row).catch((error: unknown) => {
        if (!(error instanceof LostClaim)) this.report(error, row.name);
      });
    await pMap(busy, attempt, { concurrency: DATASETS_AT_ONCE });
  }
}
