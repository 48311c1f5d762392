import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startService } from '../../interop/support/service.js';
import { EVENT } from '../../support/datasets.js';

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

test('the limits follow --memory, as those of a gateway do', () => {
  mkdirSync(join(root, 'large'));
  writeFileSync(join(root, 'large/a.ndjson'), `{"text":"${'x'.repeat(5_000_000)}"}\n`);
  const schema = JSON.stringify({ type: 'record', name: 'R', fields: [{ name: 'text', type: 'string' }] });
  const flags = ['files', '--available-now', 'large', '--settle-time', '0s', '--schema', schema];
  expect(ingest(...flags, '--dataset', 'ample').stderr).not.toContain('maxRecordBytes');
  expect(ingest(...flags, '--dataset', 'small', '--memory', '256MiB').stderr).toContain('maxRecordBytes');
});

test('a line end that is appended to a file of an inferred dataset is no bad record', () => {
  mkdirSync(join(root, 'growing'));
  const flags = ['files', '--available-now', 'growing', '--settle-time', '0s', '--dataset', 'growing'];
  for (const text of ['{"id":1}', '\r\n', '{"id":2}\n', '\n']) {
    writeFileSync(join(root, 'growing/a.ndjson'), text, { flag: 'a' });
    expect(ingest(...flags, '--mode', 'FAILFAST')).toMatchObject({ status: 0 });
  }
  const read = spawnSync(process.execPath, [bin, 'read', 'data/datasets/growing'], { cwd: root, encoding: 'utf8' });
  expect(read.stdout.trim().split('\n').sort()).toEqual(['{"id":1}', '{"id":2}']);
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
    stderr: 'serdegate: stored 1 record\n',
  });
  expect(readdirSync(join(root, 'data/datasets/b/year=2026'))).toHaveLength(1);
});

function folderOf(files: Record<string, string>) {
  const folder = mkdtempSync(join(root, 'in-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return ['files', folder, '--available-now', '--settle-time', '0s', '--dataset', 'd', '--data-dir', `${folder}.data`];
}

test('the commonest reasons for rejections are printed, with a command that shows the dead letters', () => {
  const lines = '{"id":1,"k":1}\n{"id":"x","k":1}\n{"id":2}\n{"id":3}\n';
  const { status, stderr } = ingest(...folderOf({ 'a.ndjson': lines, 'b.txt': 'x' }), '--schema', EVENT);
  const [counts, first, second, hint] = stderr.split('\n');
  expect([status, counts]).toEqual([0, 'serdegate: stored 1 record; dead letters: 3; skipped files: 1']);
  expect(first).toMatch(/ 2 with missing_field, such as: /);
  expect(second).toMatch(/ 1 with type_mismatch, such as: id: /);
  const read = spawnSync(process.execPath, [bin, 'read', hint!.split('serdegate read ')[1]!], { encoding: 'utf8' });
  expect(read.stdout.trim().split('\n')).toHaveLength(3);
});

test('a run that stores nothing and rejects something exits with 1', () => {
  const flags = [...folderOf({ 'a.ndjson': '{"id":2}\n' }), '--schema', EVENT];
  expect(ingest(...flags)).toMatchObject({ status: 1, stderr: expect.stringContaining('dead letters: 1') });
  expect(ingest(...flags)).toMatchObject({ status: 0, stderr: 'serdegate: stored 0 records\n' });
});

test('a wrong declaration fails the run, and the corrected one finds every file', () => {
  const flags = folderOf({ 'a.csv': 'id,day\n1,2026-03-01\n', 'b.csv': 'id,day\n2,2026-03-02\n' });
  expect(ingest(...flags, '--partition-by', 'year(dya)')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no field `dya`'),
  });
  expect(ingest(...flags, '--partition-by', 'year(day)').stderr).toBe('serdegate: stored 2 records\n');
});

const KAFKA = 'kafka --bootstrap-servers 127.0.0.1:1 --subscribe t';
test.each([
  ['files . --partition-by k', '--partition-by has no effect without --dataset'],
  ['files . --no-keep-partition-columns', '--keep-partition-columns has no effect'],
  ['files . --data-dir elsewhere', '--data-dir has no effect'],
  ['files . --seal-after 1s', '--seal-after has no effect'],
  ['files . --dataset d --int64 string', '--int64 has no effect with --dataset'],
  ['files . --from json --sep ;', 'sep has no effect with from=json'],
  ['files . --from avro --unknown-fields ignore', 'unknownFields has no effect'],
  ['files . --proto-path .', 'protoPath has no effect without schema'],
  ['files . --schema "int" --registry-url http://127.0.0.1:1', '--registry-url has no effect'],
  ['files . --available-now --allow-overwrites', 'allowOverwrites has no effect'],
  [`${KAFKA} --sep ;`, 'sep has no effect on messages'],
  [`${KAFKA} --dataset d --commit`, '--commit has no effect'],
  [`${KAFKA} --max-request-bytes 1MB`, '--max-request-bytes has no effect'],
  ['pubsub --project-id p --subscription-id s --client-id 7', 'need privateKey'],
])('ingest %s is refused', (command, reason) => {
  expect(ingest(...command.split(' '))).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) });
});
