import { PostgresDialect, type PostgresPoolClient, sql } from 'kysely';
import type { ClientBase, Pool, PoolClient } from 'pg';
import { GatewayError } from '../../base/errors.js';
import { loadDriver } from '../../base/optional-driver.js';
import type { Engine } from './catalog.js';
import { invalidUrl, postgresTargets } from './postgres-url.js';

const APPLICATION_NAME = 'serdegate';
const CONNECT_TIMEOUT_MS = 5000;
const QUERY_TIMEOUT_MS = 60_000;
const LOCK_NOT_AVAILABLE = '55P03';
const NUL_IN_TEXT = '22021';
const INDEX_ROW_TOO_LARGE = '54000';
const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/;
const NO_TLS = /does not support SSL/;
/** Bad data, a broken constraint or bad SQL, short of a missing privilege: trying again cannot help. */
const QUERY_FAULT = /^(22|23|42(?!501))/;

// The idle timeout misses a replica that stalls halfway through sending a query or reading its result.
const END_STALLED_SESSIONS = `
  select pg_terminate_backend(pid) from pg_stat_activity
  where application_name = '${APPLICATION_NAME}' and datname = current_database() and usename = current_user
    and xact_start is not null and wait_event_type = 'Client' and state_change < now() - $1 * interval '1 ms'`;

export async function openPostgres(url: string, stallTimeoutMs = 10_000): Promise<Engine> {
  const { default: pg } = await loadDriver('pg', 'A PostgreSQL catalog', () => import('pg'));
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const { urls, seeksPrimary } = postgresTargets(url);
  const pools = urls.map((connectionString) => {
    const pool = new pg.Pool({
      connectionString,
      application_name: APPLICATION_NAME,
      types,
      keepAlive: true,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
      onConnect: seeksPrimary ? refuseStandby : undefined,
    });
    // A lost connection also fails its next query, which is where it is reported. The pool then replaces it.
    pool.on('error', () => {});
    pool.on('connect', (client) => client.on('error', () => {}));
    return pool;
  });
  const end = async (): Promise<void> => void (await Promise.all(pools.map((pool) => pool.end())));

  let lastUsed = pools[0] as Pool;
  const connect = async (): Promise<PostgresPoolClient> => {
    const causes: Error[] = [];
    for (const pool of new Set([lastUsed, ...pools])) {
      try {
        const client = await pool.connect();
        lastUsed = pool;
        return adapt(client, pool, stallTimeoutMs);
      } catch (cause) {
        causes.push(cause as Error);
      }
    }
    // Under `prefer`, a server with no TLS is not the reason why both tries failed.
    throw unavailable(causes.find(({ message }) => !NO_TLS.test(message)) ?? causes[0]);
  };
  const client = await connect();
  const { rows } = await client.query<{ server_encoding: string }>('show server_encoding', []).finally(client.release);
  if (!/^(UTF8|SQL_ASCII)$/.test(String(rows[0]?.server_encoding))) {
    await end();
    throw new GatewayError('invalid_option', "the catalog's database must be created with ENCODING 'UTF8'");
  }
  return {
    dialect: new PostgresDialect({ pool: { connect, end } }),
    shared: true,
    types: { text: 'text collate "C"', bytes: 'bytea', serialKey: 'bigint generated always as identity primary key' },
    lock: async (transaction, name) => {
      await sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`.execute(transaction);
    },
  };
}

async function refuseStandby(client: ClientBase): Promise<void> {
  const { rows } = await client.query('show transaction_read_only');
  if (rows[0].transaction_read_only === 'on') throw new Error('a host takes no writes, and no primary answers');
}

/**
 * Each transaction sets what it relies on, since a pooler refuses settings at the start of a session and forgets later
 * ones. The server's own defaults may be to acknowledge a commit before it is on disk, or to isolate so strictly that
 * a transaction would not see what the last holder of its lock wrote.
 */
function transactionSettings(stallTimeoutMs: number): string {
  return `set local idle_in_transaction_session_timeout = ${stallTimeoutMs};
    set local lock_timeout = ${2 * stallTimeoutMs};
    select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'`;
}

function adapt(client: PoolClient, pool: Pool, stallTimeoutMs: number): PostgresPoolClient {
  let failure: GatewayError | undefined;
  const begin = async (statement: string): Promise<unknown> => {
    await client.query(`${statement}; ${transactionSettings(stallTimeoutMs)}`);
    return { rows: [] };
  };
  const query = async (text: string, parameters: unknown[]): Promise<unknown> => {
    // Dropping the connection rolls back, with no second wait on a server that is gone.
    if (failure) throw failure;
    try {
      if (text === 'begin') return await begin('begin isolation level read committed');
      if (text.startsWith('start transaction')) return await begin(text);
      const result = await client.query(text, parameters);
      // After a failed statement whose error was caught, PostgreSQL answers a commit with a rollback, and no error.
      if (text === 'commit' && result.command !== 'COMMIT') throw new Error('it rolled the transaction back');
      return result;
    } catch (cause) {
      const { code = '' } = cause as { code?: string };
      if (code === NUL_IN_TEXT) throw new GatewayError('invalid_value', 'a name holds a NUL character; remove it');
      if (code === INDEX_ROW_TOO_LARGE) {
        throw new GatewayError('limit_exceeded', 'a name is too long for the PostgreSQL catalog; keep it under 2 kB');
      }
      if (QUERY_FAULT.test(code)) throw cause;
      if (code === LOCK_NOT_AVAILABLE) pool.query(END_STALLED_SESSIONS, [stallTimeoutMs]).catch(() => {});
      failure = unavailable(cause);
      throw failure;
    }
  };
  return { query: query as PostgresPoolClient['query'], release: () => client.release(failure) };
}

function unavailable(cause: unknown): GatewayError {
  const { code, message } = cause as NodeJS.ErrnoException;
  if (code === 'ERR_INVALID_URL') return invalidUrl();
  // The message of a system error holds the server's address, which is for the log alone.
  const cure = UNTRUSTED.test(code ?? '') ? "; name its certificate's authority with sslrootcert=FILE in the URL" : '';
  const reason = code?.startsWith('E') ? code : message;
  return new GatewayError('storage_unavailable', `the PostgreSQL catalog is unavailable: ${reason}${cure}`, { cause });
}
