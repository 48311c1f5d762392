import { KeyedMutex } from '../../base/keyed-mutex.js';
import type { Catalog } from '../../store/catalog/catalog.js';
import type { Freshness } from '../backend.js';

/** A permanent deletion on another replica takes up to this long to clear the schemas that are cached by id. */
const LASTING_CHECK_INTERVAL_MS = 1000;

/** Tracks the number of changes to the registry. That needs a query only when replicas share the catalog. */
export class Generation {
  private value = 0;
  private checkedAt = 0;
  private readonly checks = new KeyedMutex();

  constructor(private readonly catalog: Catalog) {}

  read(freshness: Freshness): number | Promise<number> {
    if (!this.catalog.shared) return this.value;
    if (freshness === 'lasting' && Date.now() - this.checkedAt < LASTING_CHECK_INTERVAL_MS) return this.value;
    // A query under way may predate a change that the caller knows of, so callers share the next one.
    return this.checks.share('generation', () => this.check());
  }

  /** Call this after each change by this process, even one that seemed to fail. */
  changed(): void {
    if (this.catalog.shared) this.checkedAt = 0;
    else this.value++;
  }

  private async check(): Promise<number> {
    const startedAt = Date.now();
    const { generation } = await this.catalog.db
      .selectFrom('registry_state')
      .select('generation')
      .executeTakeFirstOrThrow();
    this.value = generation;
    this.checkedAt = startedAt;
    return generation;
  }
}
