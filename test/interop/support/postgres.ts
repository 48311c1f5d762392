import { randomUUID } from 'node:crypto';
import { chownSync, existsSync, mkdtempSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { installDebian, run } from './install.js';
import { freePort, givenBy, type Restartable, startRestartable, startService } from './service.js';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';
const NOBODY = 65534;

export interface Postgres extends Restartable {
  /** Creates an empty database and returns its `postgres://` URL. */
  createDatabase(options?: string): Promise<string>;
}

export async function startPostgres(): Promise<Postgres> {
  const given = process.env.INTEROP_POSTGRES_URL;
  if (given) return { ...givenBy('INTEROP_POSTGRES_URL'), createDatabase: (options) => createDatabase(given, options) };

  if (!findBinaries()) await installDebian('postgresql');
  const binaries = findBinaries()!;
  const data = mkdtempSync(join(tmpdir(), 'serdegate-postgres-'));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(data, user.uid, user.gid);
  const options = { ...user, cwd: data, env: { LC_ALL: 'C' } };
  await run(
    join(binaries, 'initdb'),
    ['-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'],
    options,
  );

  const port = await freePort();
  const args = ['-D', data, '-h', '127.0.0.1', '-p', String(port), '-k', ''];
  const server = await startRestartable(
    () => startService(join(binaries, 'postgres'), args, /ready to accept connections/, options),
    // An "immediate shutdown": every backend dies with it, and the next start replays the log.
    'SIGQUIT',
    () => rm(data, { recursive: true, force: true }),
  );
  return {
    ...server,
    createDatabase: (options) => createDatabase(`postgres://postgres@127.0.0.1:${port}/postgres`, options),
  };
}

function findBinaries(): string | undefined {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  return versions
    .map((version) => join(DEBIAN_VERSIONS, version, 'bin'))
    .findLast((bin) => existsSync(`${bin}/initdb`));
}

async function createDatabase(serverUrl: string, options = ''): Promise<string> {
  const name = `serdegate_test_${randomUUID().replaceAll('-', '')}`;
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(`create database ${name} ${options}`).finally(() => client.end());
  return Object.assign(new URL(serverUrl), { pathname: name }).href;
}
