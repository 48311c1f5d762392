import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { filesBelow } from '../support/avro-files.js';
import { runCli, startGateway, type TestGateway } from '../support/gateway.js';
import { grpcClient } from '../support/grpc.js';
import { avscFile, folderWith, record } from '../support/scan.js';

const schema = JSON.stringify(record({ k: 'int', text: 'string' }));

let server: TestGateway;
beforeAll(async () => {
  server = await startGateway();
});
afterAll(() => server.stop());

async function write(name: string, records: object[]) {
  const query = new URLSearchParams({ schema, partitionBy: 'k', compression: 'uncompressed', mode: 'PERMISSIVE' });
  expect((await server.fetch(`/v1/datasets/${name}/records?${query}`, { json: records })).status).toBe(200);
}
const post = (name: string, call: string) => server.fetch(`/v1/datasets/${name}/${call}`, { method: 'POST' });
const errorsOf = (dataset: string) => server.logs.filter((line) => line.level === 'error' && line.dataset === dataset);

function flip(location: string, fromEnd: number) {
  const bytes = readFileSync(location);
  bytes[bytes.length - fromEnd] ^= 1;
  writeFileSync(location, bytes);
}

function connect() {
  const client = grpcClient(server.grpcAddress, 'DatasetService');
  onTestFinished(() => client.close());
  return client;
}

test('the route, the RPC and the command list every damaged file', async () => {
  await write('d', [...[1, 2, 3, 4].map((k) => ({ k, text: 'abc' })), { k: 'bad' }]);
  await post('d', 'flush');
  await write('d', [{ k: 5, text: 'pending' }]);
  const folder = join(server.dataDir, 'datasets/d');
  expect(await (await post('d', 'verify')).json()).toEqual({ files: 6, records: 6, damaged: [] });
  expect(runCli(['verify', folder])).toMatchObject({ status: 0, stdout: '' });

  const [deadLetters, flipped, cut, gone] = filesBelow(folder);
  for (const path of [deadLetters, flipped]) flip(join(folder, path), 18);
  truncateSync(join(folder, cut));
  rmSync(join(folder, gone));
  const damaged = [
    { file: flipped, reason: expect.stringContaining('checksum') },
    { file: cut, reason: expect.stringContaining('it has 0 bytes') },
    { file: gone, reason: expect.stringContaining('gone') },
    { file: deadLetters, reason: expect.stringContaining('checksum') },
  ];
  expect(await (await post('d', 'verify')).json()).toMatchObject({ files: 6, records: 2, damaged });
  expect(
    errorsOf('d')
      .map(({ file }) => file)
      .sort(),
  ).toEqual([deadLetters, flipped, cut, gone]);
  expect(await connect().call('Verify', { dataset: 'd' })).toMatchObject({ files: 6, damaged });

  const { status, stdout, stderr } = runCli(['verify', folder]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('damage in 3 of 4 files')]);
  expect(stdout.match(/^.*\.avro/gm)).toEqual([deadLetters, flipped, cut].map((path) => join(folder, path)));
  expect(runCli(['sql', `SELECT count(*) FROM read_files('${folder}/k=1')`])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(flipped),
  });
  expect((await post('none', 'verify')).status).toBe(404);
});

test("others' files are decoded, each by its own schema", async () => {
  const file = await avscFile(record({ v: 'string' }), [{ v: 'abc' }]);
  const notUtf8 = Buffer.from(file).fill(0xff, file.length - 17, file.length - 16);
  const root = await folderWith({
    'a.avro': file,
    'b.avro': avscFile(record({ v: 'boolean' }), [{ v: true }]),
    'c.avro': notUtf8,
    'd.avro': 'Internal Server Error',
    'empty.avro': '',
  });
  const { status, stdout } = runCli(['verify', root]);
  expect([status, stdout.match(/\w+\.avro/g)]).toEqual([1, ['c.avro', 'd.avro']]);
});

test('damage that is met after a reply began breaks it, and the log says where it is', async () => {
  const records = Array.from({ length: 20_000 }, () => ({ k: 1, text: 'x'.repeat(200) }));
  await write('late', records);
  await post('late', 'flush');
  const [file] = filesBelow(join(server.dataDir, 'datasets/late'));
  const location = join(server.dataDir, 'datasets/late', file);
  flip(location, 50);
  const reply = await server.fetch('/v1/datasets/late/records');
  expect(reply.status).toBe(200);
  await expect(reply.text()).rejects.toThrow();
  await expect(connect().stub.Read({ dataset: 'late' }).toArray()).rejects.toThrow(file);
  const line = { code: 'data_loss', file, offset: expect.toSatisfy((offset) => offset > 3_000_000) };
  await expect.poll(() => errorsOf('late')).toMatchObject([line, line]);

  // A wrong size shows before the first record.
  truncateSync(location, 3_000_000);
  const refused = await server.fetch('/v1/datasets/late/records');
  expect(await refused.json()).toMatchObject({ status: 409, code: 'data_loss', detail: expect.stringContaining(file) });
});
