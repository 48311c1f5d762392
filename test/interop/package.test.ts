import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { PROJECT_ROOT, run } from './support/install.js';
import { startService } from './support/service.js';

const scratch = mkdtempSync(join(tmpdir(), 'serdegate-package-'));
const clone = join(scratch, 'clone');
const SCHEMAS = join(PROJECT_ROOT, 'examples/schemas');
const BOOKING = '{"booking_id":9007199254740993,"check_in":"2026-03-14","amount":"1.50","guests":1,"created_at":null}';

const LIBRARY_USE = `
import { convert, GatewayError, parseSchema, type Schema } from 'serdegate';
import { createClient } from 'serdegate/client';

const schema: Schema = parseSchema({ format: 'avro', text: '"long"', references: [] });
const bytes: Buffer = await convert({ to: 'avro', schema }, '1');
const { data } = await createClient({ baseUrl: process.argv[2] }).GET('/subjects');
const subjects: string[] | undefined = data;
console.log(bytes.toString('hex'), subjects?.[0], GatewayError.name);

export function misuse() {
  // @ts-expect-error no such format
  void convert({ to: 'xml' }, '');
  // @ts-expect-error no such route
  void createClient().GET('/nowhere');
}`;

const shell = (script: string, cwd: string) => run('sh', ['-ec', script], { cwd });

/** A repository of the working tree, so that changes not yet committed are tested too. */
beforeAll(async () => {
  const files = (await shell('git ls-files -z --cached --others --exclude-standard', PROJECT_ROOT)).split('\0');
  for (const file of files.filter((file) => existsSync(file))) cpSync(file, join(clone, file));
  await shell('git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm test', clone);
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function packed() {
  expect(await shell('npm pack --pack-destination .. 2>&1', clone)).not.toContain('EBADENGINE');
  return join(scratch, `serdegate-${manifest.version}.tgz`);
}

describe.each([
  ['a git URL', 'git', async () => `git+file://${clone}`],
  ['npm pack in a fresh clone', 'pack', packed],
])('installed from %s', (_, name, source) => {
  const project = join(scratch, name);
  const bin = join(project, 'node_modules/.bin/serdegate');
  const serdegate = (args: string[], input?: string) => run(bin, args, { cwd: project, input });
  let installLog: string;
  let server;
  let url: string;

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{"type":"module"}');
    installLog = await shell(`npm install --no-audit --no-fund --foreground-scripts '${await source()}' 2>&1`, project);
    const flags = ['--port', '0', '--grpc-port', '0', '--schemas', SCHEMAS];
    server = await startService(bin, ['serve', ...flags], /"msg":"ready"/, { cwd: project });
    url = /"url":"([^"]+)"/.exec(server.log())![1]!;
  });
  afterAll(() => server?.stop());

  test('it holds only what it needs, and its install scripts only look for their own binaries', async () => {
    expect(installLog).not.toMatch(/EBADENGINE|deprecated|gyp info/);
    const scripted = JSON.parse(
      await shell(`npm query ':attr(scripts, [install]), :attr(scripts, [postinstall])'`, project),
    );
    const scripts = scripted.map(({ scripts }) => scripts.install ?? scripts.postinstall);
    expect(scripts.filter((script) => !['node-gyp-build', 'node scripts/postinstall'].includes(script))).toEqual([]);
    expect(
      (await shell('ls node_modules/serdegate', project))
        .replace('README.md\n', '')
        .split('\n')
        .sort()
        .join(' ')
        .trim(),
    ).toBe('LICENSE dist openapi package.json proto');
    const isInstalled = (name: string) => existsSync(join(project, 'node_modules', name));
    expect([...Object.keys(manifest.peerDependencies), 'typescript'].filter(isInstalled)).toEqual([]);
    expect(['fastify', '@grpc/grpc-js'].every(isInstalled)).toBe(true);
  });

  test('it serves, converts and stores', async () => {
    const post = (path: string, body?: string | Blob) => fetch(url + path, { method: 'POST', body });
    const message = await (await post('/v1/to_avro?subject=booking', new Blob([BOOKING]))).blob();
    expect(await (await post('/v1/from_avro?dataset=stays', message)).text()).toBe(BOOKING);
    await post('/v1/datasets/stays/flush');
    expect(await serdegate(['read', 'data/datasets/stays'])).toBe(`${BOOKING}\n`);
    for (const path of ['/docs', '/ui', '/openapi.json', '/metrics']) {
      expect([path, (await fetch(url + path)).status]).toEqual([path, 200]);
    }
  });

  test.each(['snappy', 'deflate', 'zstandard', 'bzip2', 'xz'])('it writes and reads %s', async (compression) => {
    const schema = join(SCHEMAS, 'booking.avsc');
    await serdegate(['write', '-', '--schema', schema, '--compression', compression, '--out', compression], BOOKING);
    expect(await serdegate(['read', compression])).toBe(`${BOOKING}\n`);
  });

  test('a missing driver is named with the command that installs it', async () => {
    await expect(serdegate(['sql', 'SELECT 1'])).rejects.toThrow('npm install @duckdb/node-api');
    const toParquet = ['convert', '--schema', join(SCHEMAS, 'booking.avsc'), '--to', 'parquet'];
    await expect(serdegate(toParquet, BOOKING)).rejects.toThrow('Parquet needs the package @duckdb/node-api');
  });

  test('the library, the client and the examples type-check and run in the project', async () => {
    const versions = { ...manifest.dependencies, ...manifest.devDependencies };
    const tools = ['@types/node', '@grpc/grpc-js'].map((tool) => `'${tool}@${versions[tool]}'`);
    await shell(`npm install --no-audit --no-fund ${tools.join(' ')}`, project);
    writeFileSync(join(project, 'use.ts'), LIBRARY_USE);
    for (const file of ['http.ts', 'grpc.ts']) cpSync(`examples/${file}`, join(project, file));
    const tsc = join(PROJECT_ROOT, 'node_modules/.bin/tsc');
    expect(await shell(`'${tsc}' --strict --module nodenext --target es2022 *.ts || true`, project)).toBe('');
    expect(await shell(`node use.js ${url}`, project)).toBe('02 booking GatewayError\n');
    const address = /"grpcAddress":"([^"]+)"/.exec(server.log())![1];
    expect(await shell(`GATEWAY_GRPC=${address} node grpc.js`, project)).toContain('"comment":"Noisy"');
  });
});
