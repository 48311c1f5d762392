import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createConverter } from '../../src/index.js';
import { runCli, startGateway, type TestGateway } from '../support/gateway.js';
import { grpcClient } from '../support/grpc.js';
import { avscFile, converted, folderWith, record } from '../support/scan.js';

const PRICE = { type: 'bytes', logicalType: 'decimal', precision: 64, scale: 2 };
const schema = JSON.stringify(record({ id: 'long', city: 'string', price: PRICE }));
const LINES = '{"id":9007199254740993,"city":"Oslo","price":"9.50"}\n{"id":2,"city":"Rome","price":"100.25"}\n';
const TOO_WIDE = `{"id":3,"city":"Oslo","price":"1${'0'.repeat(40)}"}\n`;
const toParquet = (input = LINES, more = {}) => converted({ schema, to: 'parquet', ...more }, input);

function succeed(args: string[], options = {}) {
  const result = runCli(args, options);
  expect(result.status, result.stderr).toBe(0);
  return result;
}

describe('a gateway', () => {
  let gateway: TestGateway;
  let file: Buffer;
  beforeAll(async () => {
    gateway = await startGateway();
    file = await toParquet();
    await post('/v1/datasets/d/records', {});
  });
  afterAll(() => gateway.stop());
  const post = (path, options, body: string | Buffer = LINES) =>
    gateway.fetch(`${path}?${new URLSearchParams({ schema, from: 'ndjson', ...options })}`, { body });
  const bytesOf = async (reply: Response) => Buffer.from(await reply.arrayBuffer());

  test('gives one file from conversions and reads, over HTTP and gRPC, and from the library', async () => {
    expect(succeed(['convert'], { input: file }).stdout).toBe(LINES);
    const reply = await post('/v1/convert', { to: 'parquet' });
    expect(reply.headers.get('content-type')).toBe('application/vnd.apache.parquet');
    expect(await bytesOf(reply)).toEqual(file);
    expect(await bytesOf(await gateway.fetch('/v1/datasets/d/records?to=parquet'))).toEqual(file);
    expect((await createConverter().convert({ schema, to: 'parquet' }, { bytes: Buffer.from(LINES) })).body).toEqual(
      file,
    );

    const [codec, datasets] = ['CodecService', 'DatasetService'].map((name) => grpcClient(gateway.grpcAddress, name));
    const { payloads } = await codec.call('Convert', { schema, to: 'parquet', payloads: [Buffer.from(LINES)] });
    const responses = await datasets.stub.Read({ dataset: 'd', to: 'parquet' }).toArray();
    for (const client of [codec, datasets]) client.close();
    expect(payloads).toEqual([file]);
    expect(Buffer.concat(responses.flatMap((response) => response.payloads ?? []))).toEqual(file);
  });

  test('refuses a value that Parquet cannot hold, stores nothing and keeps no file open', async () => {
    const reply = await post('/v1/convert', { to: 'parquet', dataset: 'd' }, LINES + TOO_WIDE);
    expect(await reply.json()).toMatchObject({ code: 'invalid_value', record: 2, path: 'price' });
    expect(await (await gateway.fetch('/v1/datasets/d/records')).text()).toBe(LINES);
    const targetOf = (fd) =>
      Promise.resolve()
        .then(() => readlinkSync(`/dev/fd/${fd}`))
        .catch(() => '');
    expect((await Promise.all(readdirSync('/dev/fd').map(targetOf))).filter((to) => to.includes('.spool'))).toEqual([]);
  });

  test('answers a query with the same file', async () => {
    expect(await bytesOf(await gateway.fetch('/v1/sql', { json: { query: 'FROM d', to: 'parquet' } }))).toEqual(file);
  });

  test('does not parse a Parquet file', async () => {
    const reply = await gateway.fetch('/v1/convert', { body: file });
    expect(await reply.json()).toMatchObject({ detail: expect.stringContaining('serdegate convert') });
  });
});

test.each([
  [{ compression: 'xz' }, 'Parquet has no xz compression'],
  [{ framing: 'raw' }, 'a framing is for messages'],
  [{ batch: 'base64' }, 'batch is for messages'],
  [{ schema: '"int"' }, 'Parquet needs the schema of a record'],
  [{ schema: JSON.stringify(record({ id: 'int', ID: 'int' })) }, 'only in letter case'],
])('%j is refused', async (options, message) => {
  await expect(toParquet('[]', options)).rejects.toThrow(message);
});

test('rows keep their order across row groups', async () => {
  const rows = Array.from({ length: 300_000 }, (_, n) => ({ n }));
  const cwd = await folderWith({ 'a.avro': avscFile(record({ n: 'int' }), rows) });
  succeed(['convert', 'a.avro', '--out', 'a.parquet', '--compression', 'zstd'], { cwd });
  const query = "SELECT count(*) AS n FROM read_parquet('a.parquet', file_row_number = true) WHERE n = file_row_number";
  expect(succeed(['sql', query], { cwd }).stdout).toBe('{"n":300000}\n');
});

test('the commands read Parquet, and write it where --out names it', async () => {
  const cwd = await folderWith({ 'in[1].parquet': toParquet(), 'empty.parquet': toParquet('[]') });
  const run = (...args) => succeed(args, { cwd }).stdout;
  run(
    'sql',
    "SELECT typeof(max(price)) AS type, max(price) AS most FROM read_files('in[1].parquet')",
    '-o',
    'x.parquet',
  );
  expect(succeed(['read'], { input: readFileSync(join(cwd, 'x.parquet')) }).stdout).toBe(
    '{"type":"DECIMAL(38,2)","most":"100.25"}\n',
  );
  run('write', 'in[1].parquet', '--out', 'avro', '--partition-by', 'city');
  run('sql', "FROM read_files('avro')", '--to', 'parquet', '--out', 'cities', '--partition-by', 'city');
  expect(readdirSync(join(cwd, 'cities/city=Rome'))).toEqual([expect.stringMatching(/\.parquet$/)]);
  run('read', 'avro', '--out', 'y.parquet');
  expect(run('read', 'y.parquet', 'empty.parquet')).toBe(LINES);
  expect(JSON.parse(run('schema', 'infer', 'empty.parquet')).fields[2].type).toEqual([
    'null',
    { ...PRICE, precision: 38 },
  ]);
});

test('an Avro file gives the same Parquet, or the same error, by its name and through a pipe', async () => {
  const file = await converted({ schema, to: 'avro', framing: 'container' }, LINES);
  const cwd = await folderWith({ 'a.avro': file, 'cut.avro': file.subarray(0, -20) });
  succeed(['convert', 'a.avro', '--out', 'a.parquet'], { cwd });
  expect(readFileSync(join(cwd, 'a.parquet'))).toEqual(succeed(['convert', '--to', 'parquet'], { input: file }).bytes);
  const cutOff = { status: 1, stderr: expect.stringContaining('truncated_input') };
  expect(runCli(['convert', 'cut.avro', '--out', 'cut.parquet'], { cwd })).toMatchObject(cutOff);
  expect(runCli(['convert', '--to', 'parquet'], { input: file.subarray(0, -20) })).toMatchObject(cutOff);
  expect(readdirSync(cwd)).toEqual(['a.avro', 'a.parquet', 'cut.avro']);
});

test('a file that is cut off is refused', async () => {
  const cwd = await folderWith({ 'a.parquet': (await toParquet()).subarray(0, -20) });
  for (const command of ['convert', 'read']) {
    expect(runCli([command, 'a.parquet'], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/cannot be read as Parquet: No magic bytes/),
    });
  }
});

test('a folder is partitioned, and takes appends of the same columns under the same hash', async () => {
  const cwd = await folderWith({ 'a.csv': 'id,city,phone\n1,Oslo,+47 1\n2,Rome,+39 2\n' });
  const write = (...args) =>
    runCli(['write', 'a.csv', '--out', 't', '--partition-by', 'city', '--hash-key', 'k', ...args], { cwd });
  const append = ['--save-mode', 'append'];
  expect(write('--to', 'parquet', '--hash', 'phone')).toMatchObject({ status: 0 });
  expect(readdirSync(join(cwd, 't/city=Oslo'))).toEqual([expect.stringMatching(/^part-.*\.c000\.snappy\.parquet$/)]);
  expect(write('--to', 'parquet', ...append)).toMatchObject({ status: 0 });
  expect(write(...append).stderr).toContain('holds Parquet files');
  writeFileSync(join(cwd, 'a.csv'), 'id,city,phone,note\n3,Oslo,+47 3,new\n');
  expect(write('--to', 'parquet', ...append).stderr).toContain('column 3 is absent');
  const { stdout } = succeed(['read', 't', '--filter', "city = 'Rome'"], { cwd });
  expect(stdout).toMatch(/^(\{"id":2,"phone":"[\da-f]{64}","city":"Rome"\}\n)\1$/);
});
