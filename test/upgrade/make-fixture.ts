// Stores the scenario with a built release, and keeps what it leaves in test/upgrade/fixtures/<version>/:
//
//   npx tsx test/upgrade/make-fixture.ts <the release's folder>
import assert from 'node:assert';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { DatabaseSync } from '@photostructure/sqlite';
import { startPostgres } from '../interop/support/postgres.js';
import { CALLS, contentsOf, get, send, WATCHED_PLACEHOLDER, watchFolder } from './scenario.js';

const release = process.argv[2];
const { version } = JSON.parse(readFileSync(join(release, 'package.json'), 'utf8'));

async function serve(flags: string[]) {
  const fixed = ['--port', '0', '--grpc-port', '0', '--seal-after', '1h'];
  const child = spawn(process.execPath, [join(release, 'dist/serdegate.js'), 'serve', ...fixed, ...flags]);
  for await (const line of createInterface(child.stderr)) {
    if (line.includes('"msg":"ready"')) return { child, url: JSON.parse(line).url };
    console.error(line);
  }
  throw new Error('the release did not start');
}

async function makeFixture(engine: string, flags: string[], saveCatalog: (dataDir, watched, fixture) => void) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'serdegate-fixture-')));
  const dataDir = join(root, 'data');
  const { watched, config } = watchFolder(root);
  const { child, url } = await serve(['--data-dir', dataDir, '--config', config, ...flags]);
  let contents;
  try {
    for (const call of CALLS) await send(url, call);
    const stream = async () => JSON.parse(await get(url, '/v1/streams/arrivals'));
    while ((await stream()).lag !== 0) await setTimeout(50);
    assert.equal((await stream()).records, 3);
    contents = await contentsOf(url);
  } finally {
    // A gateway that is asked to stop would seal its pending records.
    child.kill('SIGKILL');
    await once(child, 'close');
  }
  const fixture = join(import.meta.dirname, 'fixtures', version, engine);
  rmSync(fixture, { recursive: true, force: true });
  mkdirSync(fixture, { recursive: true });
  cpSync(join(dataDir, 'datasets'), join(fixture, 'datasets'), { recursive: true });
  writeFileSync(join(fixture, 'contents.json'), `${JSON.stringify(contents, null, 2)}\n`);
  saveCatalog(dataDir, watched, fixture);
  rmSync(root, { recursive: true });
}

await makeFixture('sqlite', [], (dataDir, watched, fixture) => {
  const database = new DatabaseSync(join(dataDir, 'catalog.sqlite'));
  database.prepare('update stream_checkpoints set name = replace(name, ?, ?)').run(watched, WATCHED_PLACEHOLDER);
  database.prepare('vacuum into ?').run(join(dataDir, 'copy.sqlite'));
  database.close();
  writeFileSync(join(fixture, 'catalog.sqlite.gz'), gzipSync(readFileSync(join(dataDir, 'copy.sqlite'))));
});

const postgres = await startPostgres();
try {
  const url = await postgres.createDatabase();
  await makeFixture('postgres', ['--catalog', url], (_, watched, fixture) => {
    const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', '--no-privileges', url], { encoding: 'utf8' });
    // Lines that start with a backslash are for psql alone.
    const statements = dump.replaceAll(watched, WATCHED_PLACEHOLDER).replace(/^\\.*\n/gm, '');
    writeFileSync(join(fixture, 'catalog.sql.gz'), gzipSync(statements));
  });
} finally {
  await postgres.stop();
}
