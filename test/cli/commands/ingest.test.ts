import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startService } from '../../interop/support/service.js';

const root = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
afterAll(() => rmSync(root, { recursive: true }));

/** The built package with all that is installed here, except the two clients. */
function installWithoutClients() {
  for (const part of ['dist', 'proto', 'openapi', 'package.json']) cpSync(part, join(root, part), { recursive: true });
  mkdirSync(join(root, 'node_modules'));
  for (const name of readdirSync('node_modules').filter((name) => !/^(\.|@confluentinc|@google-cloud)/.test(name))) {
    symlinkSync(realpathSync(join('node_modules', name)), join(root, 'node_modules', name));
  }
  return join(root, 'dist/serdegate.js');
}

const bin = installWithoutClients();
const env = { ...process.env, NODE_PATH: '', PUBSUB_EMULATOR_HOST: '127.0.0.1:1', METADATA_SERVER_DETECTION: 'none' };
const ingest = (...args: string[]) =>
  spawnSync(process.execPath, [bin, 'ingest', ...args], { cwd: root, env, encoding: 'utf8', timeout: 30_000 });

test('without the clients, the gateway converts and stores', async () => {
  const args = [bin, 'serve', '--port', '0', '--grpc-port', '0', '--schemas', resolve('examples/schemas')];
  const gateway = await startService(process.execPath, args, /"msg":"ready"/, { cwd: root, env });
  const [, url] = /"url":"([^"]+)"/.exec(gateway.log())!;
  const body = '{"review_id":"r1","rating":5}';
  const reply = await fetch(`${url}/v1/to_avro?subject=review&framing=raw&dataset=r`, { method: 'POST', body });
  expect(Buffer.from(await reply.arrayBuffer()).toString('hex')).toBe('0472310a00');
  expect(ingest('files', '.', '--dataset', 'd')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('streams:'),
  });
  await gateway.stop();
  expect(readdirSync(join(root, 'data/datasets/r')).filter((name) => name.endsWith('.avro'))).toHaveLength(1);
});

test.each([
  ['@confluentinc/kafka-javascript', 'kafka --bootstrap-servers 127.0.0.1:1 --subscribe t'],
  ['@google-cloud/pubsub', 'pubsub --project-id p --subscription-id s'],
])('a stream that needs %s says how to install it', (client, command) => {
  expect(ingest(...command.split(' '))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`npm install ${client}`),
  });
});

test('a folder is printed, or stored and sealed', () => {
  mkdirSync(join(root, 'in'));
  writeFileSync(join(root, 'in/a.csv'), 'booking_id,check_in,amount\n1,2026-03-01,12.50\n');
  const flags = ['files', '--available-now', 'in', '--settle-time', '0s'];
  const schema = ['--schema', resolve('examples/schemas/booking.avsc')];
  expect(JSON.parse(ingest(...flags).stdout)).toMatchObject({ booking_id: 1, check_in: '2026-03-01' });
  expect(JSON.parse(ingest(...flags, ...schema).stdout)).toMatchObject({ booking_id: 1, amount: '12.50' });
  expect(ingest(...flags, ...schema, '--dataset', 'b', '--partition-by', 'year(check_in)')).toMatchObject({
    status: 0,
    stderr: 'serdegate: stored 1 records\n',
  });
  expect(readdirSync(join(root, 'data/datasets/b/year=2026'))).toHaveLength(1);
});
