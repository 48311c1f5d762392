// The same body gives the same records wherever it goes in, and every output format comes out everywhere.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import avro from 'avsc';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createConverter } from '../src/index.js';
import { parseLines } from './stream/support.js';
import { runCli, startGateway, type TestGateway } from './support/gateway.js';
import { grpcClient } from './support/grpc.js';

const fields = [
  { name: 'id', type: 'long' },
  { name: 'name', type: 'string' },
  { name: 'paid', type: 'boolean' },
];
const schema = JSON.stringify({ type: 'record', name: 'Guest', fields });
const type = avro.Type.forSchema(JSON.parse(schema));
const letters = fc.string({ unit: fc.constantFrom(...'aé€ñ ,;"\n{['), maxLength: 8 });
const guest = fc.record(
  { id: fc.integer(), name: letters.map((text) => `n${text}n`), paid: fc.boolean() },
  { noNullPrototype: true },
);

const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const csv = (rows, options = {}) => stringify(rows, { header: true, cast: { boolean: String }, ...options });
const windows1252 = (text) => Buffer.from(text.replaceAll('€', '\x80'), 'latin1');
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const delimited = (rows) =>
  Buffer.concat(rows.flatMap((row) => [Buffer.of(type.toBuffer(row).length), type.toBuffer(row)]));
async function container(rows) {
  const encoder = new avro.streams.BlockEncoder(type);
  for (const row of rows) encoder.write(row);
  return Buffer.concat(await encoder.end().toArray());
}

const JSON_FILE = { from: 'json', contentType: 'application/json', ending: 'json', isText: true };
const NDJSON_FILE = { from: 'ndjson', contentType: 'application/x-ndjson', ending: 'jsonl', isText: true };
const CSV_FILE = { from: 'csv', contentType: 'text/csv', ending: 'csv', isText: true };
const BINARY = { contentType: 'application/octet-stream', ending: 'bin' };
const FORMS = {
  'a JSON array': { ...JSON_FILE, make: (rows) => JSON.stringify(rows, null, 2) },
  'JSON in Windows-1252': { ...JSON_FILE, charset: 'windows-1252', make: (rows) => windows1252(JSON.stringify(rows)) },
  'NDJSON in UTF-16': { ...NDJSON_FILE, make: (rows) => utf16(lines(rows)) },
  'gzipped NDJSON': { ...NDJSON_FILE, make: (rows) => gzipSync(lines(rows)) },
  'CSV with semicolons': { ...CSV_FILE, make: (rows) => csv(rows, { delimiter: ';', bom: true }) },
  'CSV in Windows-1252': { ...CSV_FILE, charset: 'windows-1252', make: (rows) => windows1252(csv(rows)) },
  'gzipped CSV in UTF-16': { ...CSV_FILE, make: (rows) => gzipSync(utf16(csv(rows))) },
  'a container': { contentType: 'application/avro', ending: 'avro', make: container },
  'one raw record': { ...BINARY, options: { framing: 'raw' }, most: 1, make: ([row]) => type.toBuffer(row) },
  'delimited raw records': { ...BINARY, options: { framing: 'raw', batch: 'delimited' }, make: delimited },
  'lines of base64': {
    ...{ contentType: 'text/plain', ending: 'txt', options: { framing: 'raw', batch: 'base64' } },
    make: (rows) => rows.map((row) => type.toBuffer(row).toString('base64')).join('\r\n'),
  },
};

let server: TestGateway;
let codec: ReturnType<typeof grpcClient>;
let datasets: ReturnType<typeof grpcClient>;
const cwd = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
let made = 0;
beforeAll(async () => {
  server = await startGateway();
  codec = grpcClient(server.grpcAddress, 'CodecService');
  datasets = grpcClient(server.grpcAddress, 'DatasetService');
  writeFileSync(join(cwd, 'guest.avsc'), schema);
});
afterAll(async () => {
  codec.close();
  datasets.close();
  await server.stop();
  rmSync(cwd, { recursive: true });
});

const post = (path, options, body, contentType = 'application/x-ndjson') =>
  server.fetch(`${path}?${new URLSearchParams(options)}`, { body, headers: { 'content-type': contentType } });
const textOf = async (reply) => (await reply).text();
const stored = async (name) => parseLines(await textOf(server.fetch(`/v1/datasets/${name}/records`)));

/** Each gives the records that it made of a body. */
const IN_PROCESS = {
  conversion: async ({ body, options, contentType }) =>
    parseLines(await textOf(post('/v1/convert', { ...options, schema }, body, contentType))),
  async explanation({ body, options, contentType }) {
    const { sections } = await (await post('/v1/explain', { ...options, schema }, body, contentType)).json();
    return sections.filter(({ kind }) => kind === 'record').map(({ json }) => JSON.parse(json));
  },
  async write({ body, options, contentType }) {
    await post(`/v1/datasets/d${++made}/records`, { ...options, schema }, body, contentType);
    return stored(`d${made}`);
  },
  async inference({ body, options, contentType, form }) {
    const names = form.isText ? { inferSchema: true } : { schema };
    await post(`/v1/datasets/d${++made}/records`, { ...options, ...names }, body, contentType);
    return stored(`d${made}`);
  },
  async 'gRPC conversion'({ body, stated }) {
    return parseLines(String((await codec.call('Convert', { ...stated, schema, payloads: [body] })).payloads[0]));
  },
  async 'gRPC write'({ body, stated }) {
    await datasets.call('Write', { ...stated, dataset: `d${++made}`, schema, payloads: [body] });
    return stored(`d${made}`);
  },
  async library({ body, options, contentType }) {
    const converted = await createConverter().convert({ ...options, schema }, { bytes: body, contentType });
    return parseLines(String(converted.body));
  },
};

async function caseOf(form, guests) {
  const rows = guests.slice(0, form.most);
  const { charset, options = {}, from } = form;
  const contentType = form.contentType + (charset ? `; charset=${charset}` : '');
  // gRPC has no content types, and takes JSON as a whole body only when it is said to be a batch.
  const stated = { ...options, from, encoding: charset, ...(from?.endsWith('json') && { batch: 'delimited' }) };
  return { form, rows, body: Buffer.from(await form.make(rows)), options, contentType, stated };
}

describe.each(Object.entries(FORMS))('%s', (_name, form) => {
  const guests = fc.array(guest, { minLength: 1, maxLength: 6 });

  test('gives the same records over HTTP, over gRPC and in the library', () =>
    fc.assert(
      fc.asyncProperty(guests, async (some) => {
        const given = await caseOf(form, some);
        for (const [entry, read] of Object.entries(IN_PROCESS)) expect(await read(given), entry).toEqual(given.rows);
      }),
      { seed: 13, numRuns: 6 },
    ));

  test('gives them to the commands and to a watched folder', async () => {
    const { body, rows, options } = await caseOf(form, fc.sample(guests, { seed: ++made, numRuns: 1 })[0]);
    const [folder, out] = [`in${made}`, `out${made}`];
    const file = `${folder}/x.${form.ending}`;
    mkdirSync(join(cwd, folder));
    writeFileSync(join(cwd, file), body);
    const given = Object.entries({ ...options, schema: 'guest.avsc', ...(form.charset && { encoding: form.charset }) });
    const flags = given.flatMap(([name, value]) => [`--${name}`, value]);
    const run = (...args) => parseLines(runCli(args, { cwd }).stdout);
    expect(run('convert', file, ...flags)).toEqual(rows);
    run('write', file, '--out', out, ...flags);
    expect(run('read', out)).toEqual(rows);
    const watching = ['--available-now', '--settle-time', '1ms', '--path-glob-filter', '*'];
    expect(run('ingest', 'files', folder, ...watching, ...flags)).toEqual(rows);
  });
});

describe('output', () => {
  const rows = [{ id: 1, name: 'a', paid: true }];
  const EXPECTED = {
    ndjson: Buffer.from(lines(rows)),
    csv: Buffer.from('id,name,paid\n1,a,true\n'),
    protobuf: Buffer.from('0708011201611801', 'hex'),
  };
  const bytesOf = async (reply) => Buffer.from(await (await reply).arrayBuffer());
  beforeAll(async () => {
    await post('/v1/datasets/out/records', { schema }, lines(rows));
    writeFileSync(join(cwd, 'out.avro'), await container(rows));
  });

  test.each(Object.entries(EXPECTED))('%s is the same from conversions, reads and SQL', async (to, bytes) => {
    const file = await container(rows);
    expect(await bytesOf(post('/v1/convert', { to }, file, 'application/avro'))).toEqual(bytes);
    expect(await bytesOf(server.fetch(`/v1/datasets/out/records?to=${to}`))).toEqual(bytes);
    expect((await codec.call('Convert', { to, payloads: [file] })).payloads).toEqual([bytes]);
    for (const command of ['convert', 'read'])
      expect(runCli([command, 'out.avro', '--to', to], { cwd }).bytes).toEqual(bytes);
    const { bytes: result } = runCli(['sql', "SELECT * FROM read_files('out.avro')", '--to', to], { cwd });
    expect(result).toEqual(bytes);
  });

  test.each([
    ['csv', ['id,name,paid', '1,a,true']],
    ['protobuf', ['\x08\x01\x12\x01a\x18\x01']],
  ])('a gRPC read gives %s as one payload for each row', async (to, expected) => {
    const responses = await datasets.stub.Read({ dataset: 'out', to }).toArray();
    expect(responses.flatMap(({ payloads = [] }) => payloads.map(String))).toEqual(expected);
  });

  test.each([
    ['convert', 'out.avro'],
    ['read', 'out.avro'],
    ['sql', "SELECT * FROM read_files('out.avro')"],
  ])('%s writes the format that the name of its output file says', (command, argument) => {
    expect(runCli([command, argument, '--out', `${command}.CSV`], { cwd })).toMatchObject({ status: 0, stdout: '' });
    expect(readFileSync(join(cwd, `${command}.CSV`))).toEqual(EXPECTED.csv);
  });
});

test('every record is converted or stored, or else rejected with its reason', () => {
  const spoilt = fc.constantFrom({ id: 'é\n' }, { id: 1.5 }, { paid: 'perhaps' }, { id: null });
  const mixed = fc.array(fc.tuple(guest, fc.option(spoilt, { freq: 2 })), { minLength: 1, maxLength: 30 });
  const form = fc.constantFrom(FORMS['a JSON array'], FORMS['gzipped NDJSON'], FORMS['CSV with semicolons']);
  return fc.assert(
    fc.asyncProperty(mixed, form, async (pairs, { make, contentType }) => {
      const body = make(pairs.map(([row, fault]) => ({ ...row, ...fault })));
      const good = pairs.flatMap(([row, fault]) => (fault ? [] : [row]));
      const bad = pairs.flatMap(([, fault], record) => (fault ? [{ record, path: Object.keys(fault)[0] }] : []));
      const options = { schema, mode: 'PERMISSIVE' };

      const reply = await post('/v1/convert', options, body, contentType);
      expect(parseLines(await reply.text()).filter(Boolean)).toEqual(good);
      expect(reply.headers.get('serdegate-records')).toBe(String(good.length));
      expect(reply.headers.get('serdegate-rejected')).toBe(String(bad.length));
      expect(JSON.parse(reply.headers.get('serdegate-problems') ?? '[]')).toMatchObject(bad.slice(0, 10));

      const path = `/v1/datasets/d${++made}`;
      const counts = await (await post(`${path}/records`, options, body, contentType)).json();
      expect(counts).toEqual({ written: good.length, rejected: bad.length });
      expect(await stored(`d${made}`)).toEqual(good);
      expect(parseLines(await textOf(server.fetch(`${path}/dead-letters`)))).toMatchObject(bad);
    }),
    { seed: 13, numRuns: 30 },
  );
});

test.each([
  ['an empty body', '', 'text/csv'],
  ['a header alone', 'id,name,paid\n', 'text/csv'],
  ['blank lines', '\ufeff\r\n', 'application/x-ndjson'],
  ['only bad records', '{"id":"x"}\n', 'application/x-ndjson'],
])('an overwrite with %s is refused', async (_name, body, contentType) => {
  const rows = [{ id: 1, name: 'a', paid: true }];
  const write = (options, ...input) => post(`/v1/datasets/d${made}/records`, { schema, ...options }, ...input);
  made++;
  await write({}, lines(rows));
  const reply = await write({ saveMode: 'overwrite', mode: 'PERMISSIVE' }, body, contentType);
  expect((await reply.json()).detail).toContain('nothing was changed');
  expect(await stored(`d${made}`)).toEqual(rows);
  expect((await write({ saveMode: 'overwrite' }, '[]')).status).toBe(200);
  expect(await stored(`d${made}`)).toEqual([]);
});

test('a query with no rows may overwrite a folder', () => {
  const query = (rows) =>
    runCli(['sql', `SELECT 1 AS n LIMIT ${rows}`, '-o', 'sql', '--save-mode', 'overwrite'], { cwd });
  expect([query(1).status, query(0).status, runCli(['read', 'sql'], { cwd }).stdout]).toEqual([0, 0, '']);
});

test('an output file whose name promises another format is refused', () => {
  const { status, stderr } = runCli(['convert', '--schema', 'guest.avsc', '--out', 'x.csv.gz'], { cwd, input: '[]' });
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('.gz file cannot be written') });
});

test('a deletion in the registry refuses a parameter that was meant to confine it', async () => {
  await server.fetch('/subjects/kept/versions', { json: { schema } });
  expect((await server.fetch('/subjects/kept?version=1', { method: 'DELETE' })).ok).toBe(false);
  expect(await textOf(server.fetch('/subjects/kept/versions'))).toBe('[1]');
});

test('a write counts the records that lost something', async () => {
  const at = { type: 'long', logicalType: 'timestamp-millis' };
  const timed = JSON.stringify({ type: 'record', name: 'T', fields: [{ name: 'at', type: at }] });
  const body = '{"at":"2026-01-01T00:00:00.123456Z"}\n{"at":"2026-01-01T00:00:00.123000Z"}';
  const reply = await post('/v1/datasets/lossy/records', { schema: timed }, body);
  expect(reply.headers.get('serdegate-lossy')).toBe('1');
  expect(await reply.json()).toEqual({ written: 2, rejected: 0, lossy: 1 });
});

test.each([
  ['a.avro', 'Internal Server Error', 'no Avro container file'],
  ['a.avro', '<html><body>502 Bad Gateway</body></html>\n', 'no Avro container file'],
  ['a.avro', '\0\0\0\0\x07junk', 'no Avro container file'],
  ['a.json', '\0\0\0\0\x07junk', 'no JSON record'],
  ['a.csv', '<!DOCTYPE html>\n<html>\n<p>Sign in, please</p>\n', 'not CSV'],
  ['a.csv', 'Internal Server Error\n', 'no table'],
  ['a.json', 'Internal Server Error\nTry, again\n', 'no JSON record'],
])('%s that holds %j is one dead letter, and gives a watched folder no schema', (name, text, reason) => {
  const folder = join(cwd, `in${++made}`);
  const rows = [{ id: 1, name: 'a', paid: true }];
  mkdirSync(folder);
  writeFileSync(join(folder, name), text);
  writeFileSync(join(folder, 'b.csv'), 'Bad Gateway, try later\n');
  writeFileSync(join(folder, 'c.csv'), csv(rows));
  const run = (...args) => parseLines(runCli(args, { cwd }).stdout);
  run(
    'ingest',
    'files',
    folder,
    '--available-now',
    '--settle-time',
    '1ms',
    '--dataset',
    'd',
    '--data-dir',
    `data${made}`,
  );
  expect(run('read', `data${made}/datasets/d`)).toEqual(rows);
  expect(run('read', `data${made}/datasets/d/_dead_letters`)).toMatchObject([
    { reason: expect.stringContaining(reason) },
  ]);
});
