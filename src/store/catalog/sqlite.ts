import { mkdirSync, rmSync } from 'node:fs';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { type SqliteDatabase, SqliteDialect, type SqliteStatement, sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import { GatewayError } from '../../base/errors.js';
import type { Engine, Queries } from './catalog.js';
import { isLockedOut, resultCode, sqlitePathIn } from './data-dir.js';

const MAX_CACHED_STATEMENTS = 500;

/** SQLITE_ERROR, _CONSTRAINT, _MISMATCH, _MISUSE and _RANGE: the query is at fault, so trying again cannot help. */
const QUERY_FAULTS = new Set([1, 19, 20, 21, 25]);

// In exclusive mode the first write takes a file lock and keeps it. The system drops it when the process dies.
const SETUP = `
  pragma locking_mode = exclusive;
  pragma journal_mode = wal;
  pragma synchronous = full;
  pragma fullfsync = on;
  pragma journal_size_limit = 67108864;
  begin exclusive; commit;`;
// The driver closes the file only once its statements are collected. This folds the log in and unlocks at once.
const TEARDOWN = `
  pragma journal_mode = delete;
  pragma locking_mode = normal;
  select count(*) from sqlite_schema;`;

export function openSqlite(dataDir: string): Engine {
  return {
    dialect: new SqliteDialect({ database: adapt(openFile(dataDir)) }),
    shared: false,
    types: { text: 'text', bytes: 'blob', serialKey: 'integer primary key autoincrement' },
    // With one connection, transactions already run one at a time.
    lock: async () => {},
    scrub,
    copy: (db) => copy(db, copyPathIn(dataDir)),
  };
}

/** `secure_delete` would not do: it slows every seal, and misses the stale copies of rows that have moved between pages. */
async function scrub(db: Queries): Promise<void> {
  await sql`vacuum`.execute(db);
  await sql`pragma wal_checkpoint(truncate)`.execute(db);
}

async function copy(db: Queries, path: string): Promise<FileHandle> {
  try {
    await sql`vacuum into ${path}`.execute(db);
    return await open(path);
  } finally {
    await rm(path, { force: true });
  }
}

function copyPathIn(dataDir: string): string {
  return `${sqlitePathIn(dataDir)}-copy`;
}

function openFile(dataDir: string): DatabaseSyncInstance {
  let database: DatabaseSyncInstance | undefined;
  try {
    mkdirSync(dataDir, { recursive: true });
    database = new DatabaseSync(sqlitePathIn(dataDir));
    database.exec(SETUP);
    // A process that died during a backup may have left these.
    for (const ending of ['', '-journal']) rmSync(copyPathIn(dataDir) + ending, { force: true });
    return database;
  } catch (cause) {
    database?.close();
    if (isLockedOut(cause)) {
      throw new GatewayError(
        'data_dir_in_use',
        `another serdegate process is using ${dataDir}; stop it, choose another --data-dir, or share a PostgreSQL --catalog`,
      );
    }
    throw new GatewayError('storage_unavailable', `cannot open the catalog in ${dataDir}: ${(cause as Error).message}`);
  }
}

function guarded<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (cause) {
    const code = resultCode(cause);
    if (code === undefined || QUERY_FAULTS.has(code)) throw cause;
    throw new GatewayError('storage_unavailable', `the catalog failed: ${(cause as Error).message}`, { cause });
  }
}

function adapt(database: DatabaseSyncInstance): SqliteDatabase {
  const statements = new LRUCache<string, SqliteStatement>({
    max: MAX_CACHED_STATEMENTS,
    memoMethod: (text) => {
      const statement = guarded(() => database.prepare(text));
      return {
        reader: statement.columns().length > 0,
        all: (parameters) => guarded(() => statement.all(...parameters)),
        run: (parameters) => guarded(() => statement.run(...parameters)),
        iterate: (parameters) => statement.iterate(...parameters),
      };
    },
  });
  return {
    get inTransaction(): boolean {
      return database.isTransaction;
    },
    prepare: (text) => statements.memo(text),
    close: () => {
      guarded(() => database.exec(TEARDOWN));
      database.close();
    },
  };
}
