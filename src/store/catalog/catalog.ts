import type { FileHandle } from 'node:fs/promises';
import { type Dialect, Kysely, sql, type Transaction } from 'kysely';
import { GatewayError } from '../../base/errors.js';
import { migrate } from './migrate.js';
import type { ColumnTypes } from './migration.js';
import { AREAS, type Tables } from './tables.js';

/** What queries run on: the catalog's `db`, or a transaction. */
export type Queries = Kysely<Tables>;
export type CatalogTransaction = Transaction<Tables>;

/** All that differs between SQLite and PostgreSQL. */
export interface Engine {
  dialect: Dialect;
  shared: boolean;
  types: ColumnTypes;
  /** Keeps other holders of `name` waiting until the transaction ends. */
  lock(transaction: CatalogTransaction, name: string): Promise<void>;
  /** Leaves nothing of deleted rows in the catalog's files. Absent where those are a server's. */
  scrub?(db: Queries): Promise<void>;
  /** Copies the catalog into a file that has no name. Absent where that takes the server's own tools. */
  copy?(db: Queries): Promise<FileHandle>;
}

export interface CatalogOptions {
  /** Holds the SQLite file. */
  dataDir: string;
  /** A `postgres://` URL, in place of SQLite. */
  url?: string;
  /** PostgreSQL cuts off a replica that is silent for this long inside a transaction. Default 10 s. */
  stallTimeoutMs?: number;
}

/**
 * The SQL database behind the registry, datasets and streams. A failure of the database is 'storage_unavailable', and
 * the next query tries afresh. SQLite has one connection, so inside a transaction use only the handle that it gives.
 */
export class Catalog {
  readonly db: Queries;
  /** Whether other processes may be changing it. */
  readonly shared: boolean;
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.db = new Kysely<Tables>({ dialect: engine.dialect });
    this.shared = engine.shared;
    this.#engine = engine;
  }

  /** Runs `work` after all other transactions that name one of `locks`, on any replica. Resolves once it is synced. */
  transaction<Result>(locks: string[], work: (transaction: CatalogTransaction) => Promise<Result>): Promise<Result> {
    return this.db.transaction().execute(async (transaction) => {
      // One order for everybody rules out deadlock.
      for (const name of locks.toSorted()) await this.#engine.lock(transaction, name);
      return work(transaction);
    });
  }

  /** Runs queries that all see the catalog as of one instant. */
  snapshot<Result>(work: (transaction: CatalogTransaction) => Promise<Result>): Promise<Result> {
    return this.db.transaction().setIsolationLevel('repeatable read').setAccessMode('read only').execute(work);
  }

  async scrub(): Promise<void> {
    await this.#engine.scrub?.(this.db);
  }

  /** Runs `work` and then copies the catalog, with no other query in between. The caller closes the copy. */
  async copyAfter(work: (db: Queries) => Promise<void>): Promise<FileHandle> {
    const { copy } = this.#engine;
    if (!copy) {
      const cure = 'use pg_dump and copy the files, as "PostgreSQL and S3" in docs/backups.md describes';
      throw new GatewayError('invalid_option', `the gateway backs up only a SQLite catalog; ${cure}`);
    }
    return this.db.connection().execute((db) => work(db).then(() => copy(db)));
  }

  /** Rejects while the database does not answer. */
  async probe(): Promise<void> {
    await sql`select count(*) from catalog_versions`.execute(this.db);
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}

/** Opens the catalog and brings it up to date. A data folder that another process has open is 'data_dir_in_use'. */
export async function openCatalog(options: CatalogOptions): Promise<Catalog> {
  const engine = await openEngine(options);
  const catalog = new Catalog(engine);
  try {
    await catalog.transaction(['migrations'], (transaction) => migrate(transaction, AREAS, engine.types));
  } catch (error) {
    await catalog.close();
    throw error;
  }
  return catalog;
}

async function openEngine({ dataDir, url, stallTimeoutMs }: CatalogOptions): Promise<Engine> {
  if (url === undefined) return (await import('./sqlite.js')).openSqlite(dataDir);
  if (!/^postgres(ql)?:\/\//i.test(url)) {
    throw new GatewayError('invalid_option', 'catalog must be a postgres:// URL; leave it out to use SQLite');
  }
  return (await import('./postgres.js')).openPostgres(url, stallTimeoutMs);
}
