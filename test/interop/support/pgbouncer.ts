import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installDebian } from './install.js';
import { freePort, startService } from './service.js';

/** Puts PgBouncer, pooling by transaction, before one database. Its own URL comes back. */
export async function startPgBouncer(databaseUrl: string): Promise<{ url: string; stop(): Promise<void> }> {
  await installDebian('pgbouncer');
  const { hostname, port, username, password, pathname } = new URL(databaseUrl);
  const target = `host=${hostname} port=${port || 5432} dbname=${pathname.slice(1)} user=${username}`;
  const listenPort = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'serdegate-pgbouncer-'));
  chmodSync(folder, 0o755);
  const settings = ['listen_addr = 127.0.0.1', `listen_port = ${listenPort}`, 'unix_socket_dir ='];
  const lines = ['[databases]', `pooled = ${target} ${password && `password=${password}`}`, '[pgbouncer]', ...settings];
  writeFileSync(join(folder, 'ini'), [...lines, 'auth_type = any', 'pool_mode = transaction'].join('\n'));
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? ['-u', 'nobody'] : [];
  const service = await startService('/usr/sbin/pgbouncer', [...user, join(folder, 'ini')], /process up/);
  return {
    url: `postgres://${username}@127.0.0.1:${listenPort}/pooled`,
    stop: () => service.stop('SIGKILL').then(() => rmSync(folder, { recursive: true })),
  };
}
