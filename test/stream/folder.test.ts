import { appendFileSync, mkdirSync, mkdtempSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { encodeBlock, encodeHeader, newSync } from '../../src/pipeline/container/write.js';
import { planAddedColumns } from '../../src/stream/added-columns.js';
import { DatasetDestination } from '../../src/stream/destination.js';
import { FOLDER } from '../../src/stream/folder/descriptor.js';
import { Stream } from '../../src/stream/stream.js';
import { decodeContainer } from '../support/avro-files.js';
import { EVENT, openWorld, type Replica, type World } from '../support/datasets.js';
import { deadLettersOf, folderSource, range, streamInto, until } from './support.js';

const sync = newSync();
const HEADER = encodeHeader({ schema: EVENT, compression: 'uncompressed', sync });
const block = (id: number) => encodeBlock(1, Buffer.from([2 * id, 0]), sync);
const line = (id: number) => `{"id":${id},"k":0}\n`;

let world: World;
let replica: Replica;
let folder: string;
beforeEach(async () => {
  world = await openWorld();
  replica = await world.replica();
  folder = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
});
afterEach(async () => {
  await world.close();
  rmSync(folder, { recursive: true });
});

function put(files: Record<string, string | Uint8Array>, write = writeFileSync) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    write(join(folder, path), content);
  }
}

function watch(given = {}, options = {}) {
  return streamInto(replica.context, folderSource(folder, given), { schema: EVENT, ...options });
}

async function storedRows() {
  const { files, release } = await replica.datasets.snapshot('d');
  const decoded = await Promise.all(files.map((file) => decodeContainer(file.read()))).finally(release);
  return decoded.flatMap(({ records }) => records);
}

test('takes each data file once, with two watchers at once and a third later', async () => {
  put({
    'a.ndjson': line(0),
    'deep/er/b.AVRO': Buffer.concat([HEADER, block(1)]),
    'c.csv': '\uFEFFid;k\r\n2;0\r\n',
    'd.jsonl.gz': gzipSync(line(3)),
    'e.json': '[{"id":4,"k":0}]',
    ...Object.fromEntries(['.f.json', '_g.json', '_tmp/h.json', 'i.json.part', 'j.txt'].map((name) => [name, line(9)])),
    'empty.csv': '',
  });
  await Promise.all([watch().run(), watch().run()]);
  await watch().run();
  expect(await replica.ids('d')).toEqual(range(5));
  expect(await deadLettersOf(replica.context, 'd')).toEqual([]);
});

test('files that wait together share a commit, and each dead letter names its own', async () => {
  const commits = vi.spyOn(replica.datasets.writes, 'commit');
  put({ 'a.ndjson': line(0), 'b.csv': 'id,k\n1,0\nx,0\n', 'c.avro': Buffer.concat([HEADER, block(2)]) });
  put({ 'd.ndjson': `{"id":true}\n${line(3)}` });
  const stream = watch();
  await stream.run();
  expect(commits).toHaveBeenCalledTimes(1);
  expect(stream.status()).toMatchObject({ records: 4, deadLetters: 2, batches: 4 });
  await watch().run();
  expect(await replica.ids('d')).toEqual(range(4));
  expect(await deadLettersOf(replica.context, 'd')).toMatchObject([
    { origin: { path: join(folder, 'b.csv') }, record: 1 },
    { origin: { path: join(folder, 'd.ndjson') }, record: 0 },
  ]);
});

test('a file that cannot be taken costs the others of its batch nothing', async () => {
  put({ 'a.ndjson': line(0), 'b.avro': Buffer.concat([HEADER, block(9), block(9)]).subarray(0, -3) });
  put({ 'c.ndjson': line(1) });
  const stream = watch();
  await stream.run();
  expect(stream.status()).toMatchObject({ records: 2, deadLetters: 1 });
  expect(await replica.ids('d')).toEqual([0, 1]);
});

test('with no schema a commit ends after a file that brings columns, so the next is read by them', async () => {
  const commits = vi.spyOn(replica.datasets.writes, 'commit');
  put({ 'a.csv': 'id,zip\n0,007\n', 'b.csv': 'id,zip\n1,123\n', 'c.csv': 'id,zip\n2,4\n' });
  await watch({}, { schema: undefined, inferSchema: true }).run();
  expect(commits).toHaveBeenCalledTimes(2);
  expect((await storedRows()).map(({ zip }) => zip).sort()).toEqual(['007', '123', '4']);
});

test('a file that ends inside a record is not taken, though it rests', async () => {
  const whole = Buffer.concat([HEADER, block(1)]);
  put({ 'a.csv': 'id,k\n0,1', 'b.avro': whole.subarray(0, -3), 'c.ndjson': '{"id":2,' });
  const stream = watch({ availableNow: false, settleTime: 400 });
  const run = stream.run();
  await sleep(700);
  expect(stream.status()).toMatchObject({ batches: 0 });
  put({ 'a.csv': '2\n', 'b.avro': whole.subarray(-3), 'c.ndjson': '"k":0}\n' }, appendFileSync);
  put({ '.d.json': line(3) });
  renameSync(join(folder, '.d.json'), join(folder, 'd.json'));
  await until(() => stream.status().records === 4);
  stream.stop();
  await run;
  expect(stream.status()).toMatchObject({ batches: 4, deadLetters: 0 });
});

test('what a slow writer adds to a file that was taken is taken too', async () => {
  put({ 'a.ndjson': line(0), 'b.csv': 'k,id\n0,1\n', 'c.avro': Buffer.concat([HEADER, block(2)]), 'd.json': line(3) });
  await watch().run();
  put({ 'a.ndjson': line(4), 'b.csv': '0,5\n', 'c.avro': block(6) }, appendFileSync);
  utimesSync(join(folder, 'd.json'), 1, 1);
  await watch().run();
  expect(await replica.ids('d')).toEqual(range(7));
  expect(await deadLettersOf(replica.context, 'd')).toEqual([]);
});

test('a file may grow when only some of its metadata is kept', async () => {
  const added = planAddedColumns(FOLDER, { partitionBy: 'year(_file_modification_time)' }, undefined);
  for (const id of range(2)) {
    put({ 'a.ndjson': line(id) }, appendFileSync);
    await watch({ includeMetadata: true }, { partitionBy: 'year(_file_modification_time)', added }).run();
  }
  expect(await deadLettersOf(replica.context, 'd')).toEqual([]);
  expect(await replica.ids('d')).toEqual([0, 1]);
});

test('rows that are added below a title, a hint or a header in another encoding are taken', async () => {
  const latin1 = (text: string) => Buffer.from(text, 'latin1');
  put({ 'a.csv': 'Events of March\n\nid,k\n0,0\n', 'b.csv': '\uFEFFsep=;\r\nid;k\r\n1;0\r\n' });
  await watch().run();
  put({ 'a.csv': '2,0\n', 'b.csv': '3;0\r\n', 'c.csv': latin1('id,k,é\n4,0,é\n') }, appendFileSync);
  const filter = (pathGlobFilter: string) => ({ pathGlobFilter });
  const lenient = { encoding: 'latin1', unknownFields: 'ignore' };
  await watch(filter('{a,b}.csv')).run();
  await watch(filter('c.csv'), lenient).run();
  put({ 'c.csv': latin1('5,0,è\n') }, appendFileSync);
  await watch(filter('c.csv'), lenient).run();
  expect(await deadLettersOf(replica.context, 'd')).toEqual([]);
  expect(await replica.ids('d')).toEqual(range(6));
});

test.each([
  ['another separator', 'id:k\n0:a,b\n1:c,1\n', '2:d\n', { sep: ':' }],
  ['a title as wide as the header', 'Events,March\nid,k\n0,a\n1,b\n', '2,c\n', {}],
  ['no last line break', 'id,k\r\n0,a\r\n1,b', '\r\n2,c\r\n', {}],
  ['a line break cut in two', 'id,k\r\n0,a\r\n1,b\r', '\n2,c\r\n', {}],
  ['cells of many lines', `id,k\n0,"a\nb"\n1,"${'c\n'.repeat(50_000)}"\n`, '2,d\n', {}],
])('a CSV file with %s that grows gives each row once', async (_, first, added, options) => {
  const fields = [
    { name: 'id', type: 'int' },
    { name: 'k', type: 'string' },
  ];
  const reading = { schema: JSON.stringify({ type: 'record', name: 'Row', fields }), ...options };
  for (const text of [first, added]) {
    put({ 'a.csv': text }, appendFileSync);
    await watch({}, reading).run();
  }
  expect(await deadLettersOf(replica.context, 'd')).toEqual([]);
  expect((await storedRows()).map(({ id }) => id).sort()).toEqual(range(3));
});

test.each([0, 3000])('rows that are added keep the spelling that the file showed after %i rows', async (plain) => {
  const fields = [
    { name: 'day', type: { type: 'int', logicalType: 'date' } },
    { name: 'price', type: 'double' },
    { name: 'note', type: 'string' },
  ];
  const reading = { schema: JSON.stringify({ type: 'record', name: 'Row', fields }) };
  const first = `day,price,note\n${`2026-01-01,1,${'n'.repeat(40)}\n`.repeat(plain)}25/03/2026,"1.000,5",first\n`;
  for (const text of [first, '03/04/1970,1.234,added\n']) {
    put({ 'a.csv': text }, appendFileSync);
    await watch({}, reading).run();
  }
  expect(await deadLettersOf(replica.context, 'd')).toEqual([]);
  expect((await storedRows()).filter(({ note }) => note === 'added')).toEqual([
    { day: 92, price: 1234, note: 'added' },
  ]);
});

test('a long CSV file in another encoding that grows gives each row once', async () => {
  const row = (id: number) => Buffer.from(`${id},0,${'\x80'.repeat(1000)}\n`, 'latin1');
  for (const text of [Buffer.concat([Buffer.from('id,k,price\n'), ...range(300).map(row)]), row(300)]) {
    put({ 'a.csv': text }, appendFileSync);
    await watch({}, { encoding: 'windows-1252', unknownFields: 'ignore' }).run();
  }
  expect(await deadLettersOf(replica.context, 'd')).toEqual([]);
  expect(await replica.ids('d')).toEqual(range(301));
});

test('a row that goes on after it was taken is named as cut short', async () => {
  for (const text of ['id,k\n0,1', '2\n']) {
    put({ 'a.csv': text }, appendFileSync);
    await watch().run();
  }
  expect(JSON.stringify(await deadLettersOf(replica.context, 'd'))).toContain(
    'its last stored record may be cut short',
  );
});

test("with no schema a later file may bring a column, and is read by the dataset's types", async () => {
  for (const [name, text] of Object.entries({
    'a.csv': 'id,price,zip\n0,2.5,007\n',
    'b.csv': 'id,price,zip,note\n1,3,123,new\n',
  })) {
    put({ [name]: text });
    await watch({}, { schema: undefined, inferSchema: true }).run();
  }
  expect(await deadLettersOf(replica.context, 'd')).toEqual([]);
  expect(await storedRows()).toContainEqual({ id: 1, price: 3, zip: '123', note: 'new' });
});

test('a change in the middle of a large file is noticed, and a touch is not taken for one', async () => {
  const padded = (id: number) => line(id).padStart(600_000).padEnd(1_200_000, '\n');
  const others = { 'b.avro': Buffer.concat([HEADER, block(2)]), 'c.csv.gz': gzipSync('id,k\n3,0\n'), 'd.json': '[]' };
  put({ 'a.ndjson': padded(0), ...others });
  await watch().run();
  put({ 'a.ndjson': padded(1), ...others });
  await watch({ allowOverwrites: true }).run();
  expect(await replica.ids('d')).toEqual(range(4));
});

test('a replaced file is a dead letter, unless overwrites are allowed', async () => {
  put({ 'a.ndjson': line(0) });
  await watch().run();
  put({ 'a.ndjson': line(1) + line(2) });
  await watch().run();
  expect(await deadLettersOf(replica.context, 'd')).toMatchObject([{ code: 'file_changed' }]);
  put({ 'a.ndjson': line(3) });
  await watch({ allowOverwrites: true }).run();
  expect(await replica.ids('d')).toEqual([0, 3]);
});

test('a bad record or file is a dead letter, and a file that is mended is taken', async () => {
  put({ 'a.avro': Buffer.concat([HEADER, block(0), block(1)]).subarray(0, -3), 'b.ndjson': `${line(2)}{"id":true}\n` });
  await expect(watch({}, { mode: 'FAILFAST' }).run()).rejects.toThrow('a.avro');
  await watch().run();
  expect(await replica.ids('d')).toEqual([2]);
  expect(await deadLettersOf(replica.context, 'd')).toMatchObject([
    { code: 'truncated_input', origin: { path: join(folder, 'a.avro') } },
    { code: 'type_mismatch', origin: { path: join(folder, 'b.ndjson') }, record: 1, payload: btoa('{"id":true}') },
  ]);
  put({ 'a.avro': Buffer.concat([HEADER, block(0), block(1)]) });
  await watch().run();
  expect(await replica.ids('d')).toEqual([0, 1, 2]);
});

test('existing files can be left out, our own files always are, and metadata names the file', async () => {
  put({ 'old.json': line(0) });
  await watch({ includeExistingFiles: false }).run();
  put({ 'new.json': line(1), 'store/d/part.avro': Buffer.concat([HEADER, block(2)]) });
  await watch({ includeExistingFiles: false, storeLocation: join(folder, 'store'), includeMetadata: true }).run();
  const row = { id: 1, _file_path: join(folder, 'new.json'), _file_size: line(1).length };
  expect(await storedRows()).toMatchObject([row]);
});

test('with no schema the first file gives one, and the metadata is no part of it', async () => {
  put({ 'a.csv': 'id,k\n0,0\n', 'b.ndjson': line(1) });
  await watch({ includeMetadata: true }, { schema: undefined, inferSchema: true }).run();
  expect(await replica.ids('d')).toEqual([0, 1]);
});

test.each([false, true])(
  'the values in the names of partition folders are kept (metadata: %s)',
  async (includeMetadata) => {
    const run = () => watch({ includeMetadata }, { schema: undefined, inferSchema: true }).run();
    put({ 'k=7/_city=a%2Fb/x=y.csv': 'id,k\n0,0\n' });
    await run();
    put({ 'k=__HIVE_DEFAULT_PARTITION__/a.ndjson': line(1), 'plain.csv': 'id,k\n2,0\n', 'k=8/b.ndjson': line(3) });
    await run();
    const rows = await storedRows();
    expect(Object.fromEntries(rows.map(({ id, _file_partition }) => [id, _file_partition ?? {}]))).toEqual({
      0: { k: '7', _city: 'a/b' },
      1: {},
      2: {},
      3: { k: '8' },
    });
  },
);

test('a subfolder that cannot be read is counted and named, and is taken once it can be', async () => {
  // No user can read a path that is longer than the system allows. Each half of this one is short enough to be made.
  const half = Array(12).fill('n'.repeat(200)).join('/');
  put({ 'a.json': line(0), [`top/${half}/b.json`]: line(1), [`bottom/${half}/c.json`]: line(2) });
  const [shallow, deep] = [join(folder, 'bottom'), join(folder, 'top', half, 'bottom')];
  renameSync(shallow, deep);
  const warnings: string[] = [];
  const destination = new DatasetDestination(replica.context, 'd', { schema: EVENT });
  const plan = { name: 's', source: folderSource(folder), destination, waitsForSetup: false };
  const stream = new Stream({ ...plan, warn: (message) => warnings.push(message) });
  await stream.run().finally(() => renameSync(deep, shallow));
  expect(stream.status()).toMatchObject({ records: 2, unreadableFolders: 1 });
  expect(warnings).toEqual([expect.stringMatching(/bottom.* cannot be read \(ENAMETOOLONG\)/)]);
  await stream.run();
  expect(stream.status()).toMatchObject({ records: 3, unreadableFolders: 0 });
});

test.each(['', 'sink/'])("of Spark's streaming folder at '%s', only committed files are taken", async (sink) => {
  const batch = (name: string) =>
    `v1\n${JSON.stringify({ path: `file:///elsewhere/out/${name}`, size: 15, action: 'add' })}`;
  put({ [`${sink}failed.json`]: line(0), [`${sink}p=1/again.json`]: line(0), [`${sink}p=1/next.json`]: line(1) });
  mkdirSync(join(folder, sink, '_spark_metadata'));
  const run = async () => {
    const stream = watch();
    await stream.run();
    return stream.status();
  };
  expect(await run()).toMatchObject({ records: 0, skippedFiles: 3 });
  put({ [`${sink}_spark_metadata/0`]: batch('p=1/again.json') });
  expect(await run()).toMatchObject({ records: 1, skippedFiles: 2 });
  put({ [`${sink}_spark_metadata/1`]: batch('p=1/next.json') });
  expect(await run()).toMatchObject({ records: 1, skippedFiles: 1 });
  expect(await replica.ids('d')).toEqual([0, 1]);
});
