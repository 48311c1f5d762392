import { createHmac } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import avsc from 'avsc';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { UNRESTRICTED } from '../../src/base/access.js';
import { planStream } from '../../src/cli/wiring/stream-plans.js';
import { DatasetDestination } from '../../src/stream/destination.js';
import { FOLDER } from '../../src/stream/folder/descriptor.js';
import { KafkaBatch } from '../../src/stream/kafka/batch.js';
import { KAFKA } from '../../src/stream/kafka/descriptor.js';
import { KafkaKeys } from '../../src/stream/kafka/keys.js';
import { nameOf } from '../../src/stream/kafka/marks.js';
import { Printer } from '../../src/stream/printer.js';
import { DRAINED } from '../../src/stream/source.js';
import { Stream } from '../../src/stream/stream.js';
import { recordJson, withField } from '../support/avro-schemas.js';
import { runCli, startGateway, type TestGateway } from '../support/gateway.js';
import { folderWith } from '../support/scan.js';
import { parseLines } from './support.js';

const MARCH = Date.UTC(2026, 2, 1);
const HASH_KEY = 'k'.repeat(64);
const DAY = 86_400_000;
const KEY = recordJson('Key', { id: 'int' });
const WIDER_KEY = recordJson('Key', { id: 'long', shop: withField('string', { default: 'main' }) });
const ROW = recordJson('Row', { name: 'string', size: withField('int', { default: 3 }) });
const LATER_ROW = recordJson('Row', { name: 'string', colour: withField('string', { default: 'red' }) });

type Message = [key: Buffer | string | null, value: Buffer | null, headers?: object[]];

let server: TestGateway;
const ids = new Map<object, number>();
let count = 0;

beforeAll(async () => {
  server = await startGateway({ hashKey: HASH_KEY });
  for (const [subject, schemas] of Object.entries({ 't-key': [KEY, WIDER_KEY], 't-value': [ROW, LATER_ROW] })) {
    for (const schema of schemas) {
      const response = await server.fetch(`/subjects/${subject}/versions`, {
        json: { schema: JSON.stringify(schema) },
      });
      ids.set(schema, (await response.json()).id);
    }
  }
});
afterAll(() => server.stop());

const raw = (schema, value) => avsc.Type.forSchema(schema).toBuffer(value);
const prefix = (schema) => Buffer.of(0, 0, 0, 0, ids.get(schema)!);
const framed = (schema, value) => Buffer.concat([prefix(schema), raw(schema, value)]);
const key = (id: number) => framed(KEY, { id });
const row = (name: string) => framed(ROW, { name, size: 1 });

/** Kafka's own batches of these messages, which are a day apart, with no broker. */
function logOf(batches: Message[][]) {
  const open = (setup) => async (context) => {
    const checkpoint = await context.checkpoint(`log ${++count}`);
    const cursor = { topic: 't', partition: 0, next: 0 };
    const left = [...batches];
    async function fetch() {
      const first = cursor.next;
      const polled = left.shift()?.map(([key, value, headers], index) => {
        const offset = first + index;
        return { ...cursor, offset, key, value, headers, size: value?.length ?? 0, timestamp: MARCH + offset * DAY };
      });
      if (!polled) return DRAINED;
      const keys = setup.changes && new KafkaKeys(setup.changes.storesTombstones);
      const batch = new KafkaBatch(
        new Map([[nameOf(cursor), cursor]]) as never,
        undefined,
        setup.includeMetadata,
        keys,
      );
      batch.add(polled as never, []);
      const { columns, tombstones } = batch;
      const originOf = (record) => batch.originOf(record);
      return {
        messages: batch.takePayloads(),
        keys,
        columns,
        tombstones,
        originOf,
        envelopeOf: (record) => batch.envelopeOf(record),
        bytes: 0,
        moves: [],
        acknowledge() {},
      };
    }
    return { checkpoint, fetch, rewind() {}, hold() {}, status: () => ({}) };
  };
  return { ...KAFKA, plan: (setup) => ({ reads: 't', open: open(setup) }) };
}

async function run(given: object, batches: Message[][], destinationOf) {
  const setup = { availableNow: true, commits: true, limits: server.gateway.limits };
  const { source, options } = planStream(logOf(batches) as never, {}, given, setup);
  const stream = new Stream({
    name: 's',
    source,
    destination: destinationOf(options),
    waitsForSetup: false,
    warn() {},
  });
  await stream.run();
  const { records, deadLetters, tombstones } = stream.status();
  expect(records + deadLetters + tombstones).toBe(batches.flat().length);
  return { records, deadLetters, tombstones };
}

async function ingest(given: object, batches: Message[][], dataset = `d${++count}`) {
  const counts = await run(
    { ...given, dataset },
    batches,
    (options) => new DatasetDestination(server.gateway.datasetContextFor(UNRESTRICTED), dataset, options),
  );
  const get = async (path: string) => (await server.fetch(`/v1/datasets/${dataset}${path}`)).text();
  return {
    ...counts,
    dataset,
    rows: async (query = '') => parseLines(await get(`/records?${query}`)),
    letters: async () => parseLines(await get('/dead-letters')),
    partitions: async () => JSON.parse(await get('')).partitions.map(({ path }) => path),
  };
}

const expectRows = (rows, expected) => {
  expect(rows).toHaveLength(expected.length);
  expect(rows).toEqual(expect.arrayContaining(expected));
};

describe('keys', () => {
  test('framed keys are decoded, through a change of their schema within a batch', async () => {
    const wide = framed(WIDER_KEY, { id: 2 ** 40, shop: 'x' });
    const stored = await ingest({ keyFormat: 'auto' }, [
      [[null, row('c')]],
      [
        [key(1), row('a')],
        [wide, row('b')],
        [key(3), null],
      ],
    ]);
    expect(stored).toMatchObject({ records: 4, tombstones: 0 });
    expectRows(await stored.rows(), [
      { name: 'c', size: 1, _key: null, _tombstone: false },
      { name: 'a', size: 1, _key: { id: 1, shop: 'main' }, _tombstone: false },
      { name: 'b', size: 1, _key: { id: 2 ** 40, shop: 'x' }, _tombstone: false },
      { name: null, size: null, _key: { id: 3, shop: 'main' }, _tombstone: true },
    ]);
  });

  test.each([
    [{ keySubject: 't-key' }, () => key(7), { id: 7 }],
    [{ keySchema: JSON.stringify(KEY) }, () => raw(KEY, { id: 7 }), { id: 7 }],
    [{ keySchema: JSON.stringify(KEY), keyFormat: 'auto' }, () => key(7), { id: 7 }],
    [{ keySubject: 't-key', keyFormat: 'json' }, () => Buffer.from('{"id":7}'), { id: 7, shop: 'main' }],
    [{ keySchema: '{"type":"long"}' }, () => Buffer.of(14), 7],
    [{ keySchema: 'syntax = "proto3"; message K { int32 id = 1; }' }, () => Buffer.of(8, 7), { id: 7 }],
    [{ keyFormat: 'string' }, () => Buffer.from('é'), 'é'],
    [{ tombstones: 'store' }, () => Buffer.of(255), '/w=='],
  ])('%j', async (options, keyOf, decoded) => {
    const stored = await ingest(options, [
      [
        [keyOf(), row('a')],
        [keyOf(), null],
      ],
      [[keyOf(), null]],
    ]);
    expect((await stored.rows()).map(({ _key }) => _key)).toEqual([decoded, decoded, decoded]);
  });

  test('headers may name the schemas, among messages that are left out', async () => {
    const [keyHeader, wideHeader] = [KEY, WIDER_KEY].map((schema) => ({ __key_schema_id: prefix(schema) }));
    const batch: Message[] = [
      [null, row('a')],
      [raw(KEY, { id: 2 }), null, [keyHeader!]],
      [
        raw(WIDER_KEY, { id: 3, shop: 'x' }),
        raw(ROW, { name: 'c', size: 2 }),
        [wideHeader!, { __value_schema_id: prefix(ROW) }],
      ],
      [key(4), row('d')],
    ];
    const stored = await ingest({ keyFormat: 'auto' }, [batch]);
    expectRows(
      (await stored.rows()).map(({ name, _key }) => [name, _key]),
      [
        ['a', null],
        [null, { id: 2, shop: 'main' }],
        ['c', { id: 3, shop: 'x' }],
        ['d', { id: 4, shop: 'main' }],
      ],
    );
  });

  test('a dataset does not mix decoded keys with their bytes', async () => {
    const batches: Message[][] = [[[key(1), row('a')]]];
    const [asBytes, decoded] = [
      await ingest({ includeMetadata: true }, batches),
      await ingest({ keyFormat: 'auto' }, batches),
    ];
    await expect(ingest({ keyFormat: 'auto' }, batches, asBytes.dataset)).rejects.toThrow(/holds keys as bytes/);
    await expect(ingest({ includeMetadata: true }, batches, decoded.dataset)).rejects.toThrow(/holds decoded keys/);
  });

  test('a key that does not decode makes a dead letter that keeps it', async () => {
    const cut = key(300).subarray(0, 6);
    const batch: Message[] = [
      [key(1), row('a')],
      ['plain', row('b')],
      [cut, null],
      [key(4), Buffer.of(9)],
      [key(5), row('e')],
    ];
    const stored = await ingest({ keyFormat: 'auto' }, [batch]);
    expect(stored).toMatchObject({ records: 2, deadLetters: 3 });
    const letters = (await stored.letters()).map(({ origin, key, path, payload }) => [
      origin.offset,
      key,
      path,
      payload,
    ]);
    expect(letters.map(([offset, ...rest]) => [Number(offset), ...rest])).toEqual([
      [1, btoa('plain'), '_key', row('b').toString('base64')],
      [2, cut.toString('base64'), '_key.id', ''],
      [3, key(4).toString('base64'), null, 'CQ=='],
    ]);
    const replayed = await server.fetch(`/v1/datasets/${stored.dataset}/dead-letters/replay`, { method: 'POST' });
    expect(await replayed.json()).toEqual({ written: 0, rejected: 3 });
    await expect(ingest({ keyFormat: 'auto', mode: 'FAILFAST' }, [batch])).rejects.toThrow(
      /key does not decode.*offset 1/,
    );
    const badValue = [[key(1), null], batch[3]] as Message[];
    await expect(ingest({ keyFormat: 'auto', mode: 'FAILFAST' }, [badValue])).rejects.toThrow(/offset 1/);
  });

  test.each([
    [{ keySubject: 'missing' }, /missing/],
    [{ keySubject: 't-key', keyFormat: 'protobuf' }, /schema is Avro/],
    [{ keySubject: 't-key', keySchema: '{"type":"int"}' }, /not both/],
    [{ keyFormat: 'json' }, /need keySubject or keySchema/],
    [{ keyFormat: 'string', keySubject: 't-key' }, /no schema/],
  ])('%j stops the stream', async (options, reason) => {
    await expect(ingest(options, [[[key(1), row('a')]]])).rejects.toThrow(reason);
  });

  test('only Kafka takes the options', () => {
    const plan = () =>
      planStream(FOLDER as never, {}, { tombstones: 'skip' }, { limits: server.gateway.limits } as never);
    expect(plan).toThrow(/tombstones has no effect on files/);
  });
});

describe('tombstones', () => {
  test('are skipped and counted on request', async () => {
    const stored = await ingest({ keyFormat: 'auto', tombstones: 'skip' }, [
      [
        [key(1), null],
        [key(2), row('a')],
      ],
    ]);
    expect(stored).toMatchObject({ records: 1, tombstones: 1 });
    expect(await stored.rows()).toEqual([{ name: 'a', size: 1, _key: { id: 2 } }]);
  });

  test('have null in every field, whenever it joins and whatever its default', async () => {
    const later = framed(LATER_ROW, { name: 'b', colour: 'blue' });
    const batches: Message[][] = [[[key(1), null]], [[key(2), row('a')]], [[key(3), null]], [[key(4), later]]];
    const first = await ingest({ keyFormat: 'auto', partitionBy: 'name' }, batches.slice(0, 1));
    expect(await first.rows()).toEqual([{ name: null, _key: { id: 1 }, _tombstone: true }]);
    const stored = await ingest({ keyFormat: 'auto' }, batches.slice(1), first.dataset);
    const expected = [
      { name: null, size: null, colour: null, _key: { id: 1 }, _tombstone: true },
      { name: 'a', size: 1, colour: 'red', _key: { id: 2 }, _tombstone: false },
      { name: null, size: null, colour: null, _key: { id: 3 }, _tombstone: true },
      { name: 'b', size: 3, colour: 'blue', _key: { id: 4 }, _tombstone: false },
    ];
    expectRows(await stored.rows(), expected);
    expect(await stored.rows("filter=colour = 'red'")).toHaveLength(1);
    await server.fetch(`/v1/datasets/${stored.dataset}/flush`, { method: 'POST' });
    expectRows(parseLines(runCli(['read', join(server.dataDir, 'datasets', stored.dataset)]).stdout), expected);
  });

  test('stand among Protobuf messages whose fields are renamed', async () => {
    const options = (name) => ({
      keyFormat: 'string',
      from: 'protobuf',
      schema: `syntax = "proto3"; message M { int32 ${name} = 1; }`,
    });
    const { dataset } = await ingest(options('a'), [
      [
        ['x', Buffer.of(8, 1)],
        ['x', null],
      ],
    ]);
    const stored = await ingest(
      options('b'),
      [
        [
          ['y', Buffer.alloc(0)],
          ['y', null],
        ],
      ],
      dataset,
    );
    expectRows(
      (await stored.rows()).map(({ b, _key, _tombstone }) => [b, _key, _tombstone]),
      [
        [1, 'x', false],
        [null, 'x', true],
        [0, 'y', false],
        [null, 'y', true],
      ],
    );
  });

  test('do not add a schema with each batch', async () => {
    const batches = [1, 2, 3, 4, 5].map((id): Message[] => [
      [key(id), row('a')],
      [key(id), null],
    ]);
    const { dataset } = await ingest({ keyFormat: 'auto' }, batches);
    expect(await server.gateway.datasets.schemasOf(dataset)).toHaveLength(2);
  });

  test('a preview prints them in their place', async () => {
    const [printed, warnings] = [[] as Uint8Array[], [] as string[]];
    const terminal = { print: async (bytes) => void printed.push(bytes), warn: (text) => warnings.push(text) };
    const batch: Message[] = [
      [key(1), null],
      ['plain', row('x')],
      [key(2), row('a')],
    ];
    await run(
      { keyFormat: 'auto' },
      [batch],
      (options) => new Printer(server.gateway.datasetContextFor(UNRESTRICTED), options, terminal),
    );
    expect(parseLines(Buffer.concat(printed).toString())).toEqual([
      { _key: { id: 1 }, _tombstone: true },
      { name: 'a', size: 1, _key: { id: 2 }, _tombstone: false },
    ]);
    expect(warnings).toEqual([expect.stringMatching(/offset 1: _key: the key does not decode/)]);
  });
});

describe('under drop and hash', () => {
  const SECRET = 'ada@secret.example';
  const HASHED = createHmac('sha256', HASH_KEY).update(SECRET).digest('hex');
  const PERSON = recordJson('Person', { id: 'int', email: 'string' });
  const CHANGE = recordJson('Change', { op: 'string', after: PERSON });
  const person = raw(PERSON, { id: 1, email: SECRET });
  const change = raw(CHANGE, { op: 'c', after: { id: 1, email: SECRET } });
  const base = { from: 'avro', schema: JSON.stringify(CHANGE), compression: 'uncompressed', deadLetterPayloads: false };
  const decoded = { ...base, keySchema: JSON.stringify(PERSON) };
  /** A tombstone comes first, before the dataset has a column. */
  const batchesOf = (key: Buffer): Message[][] => [
    [[key, null]],
    [
      [key, change],
      [key, null],
      [key, change.subarray(0, -1)],
    ],
  ];

  async function expectNoSecret(dataset: string) {
    await server.fetch(`/v1/datasets/${dataset}/flush`, { method: 'POST' });
    const files = readdirSync(server.dataDir, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const paths = files.map(({ parentPath, name }) => join(parentPath, name));
    expect(paths.filter((path) => path.includes('secret') || readFileSync(path).includes('ada@secret'))).toEqual([]);
  }

  test.each([
    [{ ...decoded, hash: 'after.email,_key.email' }, person, { id: 1, email: HASHED }],
    [
      { ...decoded, hash: '**.email', keepMetadata: '_key', partitionBy: '_key.email' },
      person,
      { id: 1, email: HASHED },
    ],
    [{ ...decoded, drop: 'after.email,_key.email', includeMetadata: true }, person, { id: 1 }],
    [{ ...decoded, drop: 'after.email,_key' }, person, undefined],
    [{ ...base, keyFormat: 'string', hash: 'after.email,_key' }, Buffer.from(SECRET), HASHED],
    [
      { ...base, keyFormat: 'string', drop: 'after.email,_key.**.email' },
      Buffer.from(`{"id":1,"email":"${SECRET}"}`),
      '{"id":1}',
    ],
    [{ ...base, tombstones: 'store', hash: 'after.email,_key' }, Buffer.from(SECRET), HASHED],
  ])('the key of a record and of a tombstone is protected (%#)', async (options, key, expected) => {
    const stored = await ingest(options, batchesOf(key));
    expect(stored).toMatchObject({ records: 3, deadLetters: 1 });
    expect((await stored.rows()).map(({ _key }) => _key)).toEqual([expected, expected, expected]);
    expect(await stored.letters()).toMatchObject([{ key: null, payload: '' }]);
    await expectNoSecret(stored.dataset);
  });

  test.each([
    [{ ...decoded, hash: 'after.email' }, person, /a key can repeat/],
    [{ ...decoded, drop: 'after.email', partitionBy: '_key.id' }, person, /a key can repeat/],
    [{ ...base, keyFormat: 'string', hash: '**.email' }, Buffer.from(SECRET), /a key can repeat/],
    [{ ...base, tombstones: 'store', drop: 'after.email' }, Buffer.from(SECRET), /a key can repeat/],
    [{ ...decoded, hash: 'after.email,_key.emial' }, person, /_key.emial.* matches no field/],
    [{ ...base, keyFormat: 'string', hash: 'after.email,_key.email' }, Buffer.from(SECRET), /matches no field/],
  ])('a stream whose paths may miss the key stops (%#)', async (options, key, reason) => {
    const dataset = `d${++count}`;
    // A message with no key shows nothing of whether the paths fit.
    await expect(ingest(options, [[[null, change]], ...batchesOf(key)], dataset)).rejects.toThrow(reason);
    await expectNoSecret(dataset);
  });

  test('a key that does not decode is neither kept nor quoted', async () => {
    const options = { ...base, keyFormat: 'json', keySchema: decoded.keySchema, hash: 'after.email,_key.email' };
    const batch: Message[] = [
      [`{"id":"${SECRET}"}`, change],
      [`{"${SECRET}":1}`, null],
    ];
    const stored = await ingest(options, [batch]);
    expect(await stored.letters()).toMatchObject([
      { key: null, payload: '' },
      { key: null, payload: '' },
    ]);
    const error = await ingest({ ...options, mode: 'FAILFAST' }, [batch]).catch((thrown) => thrown);
    expect(error.message).toMatch(/no value is shown/);
    expect(error.message).not.toContain('secret');
    await expectNoSecret(stored.dataset);
  });

  test("a key's field that is renamed is protected by its alias, and otherwise refused", async () => {
    const options = { ...decoded, drop: 'after.email,_key.email' };
    const renamed = (aliases: string[]) => ({
      ...options,
      keySchema: JSON.stringify(recordJson('Person', { id: 'int', mail: withField('string', { aliases }) })),
    });
    const { dataset } = await ingest(options, [[[person, change]]]);
    const batch: Message[] = [
      [person, change],
      [person, null],
    ];
    expect(await ingest(renamed(['email']), [batch], dataset)).toMatchObject({ records: 2 });
    expect(await ingest(renamed([]), [batch], dataset)).toMatchObject({ records: 0, deadLetters: 2 });
    await expectNoSecret(dataset);
  });
});

describe('partitions by metadata', () => {
  test('store the column that they name, and no other', async () => {
    const stored = await ingest({ partitionBy: 'date(_timestamp)' }, [
      [
        ['k', row('a')],
        ['k', null],
        ['k', row('b')],
      ],
    ]);
    expect(await stored.partitions()).toEqual(['date=2026-03-01', 'date=2026-03-03']);
    expect(await stored.rows("filter=_timestamp > '2026-03-02'")).toEqual([
      { name: 'b', size: 1, _timestamp: '2026-03-03T00:00:00.000Z', date: '2026-03-03' },
    ]);
  });

  test('take plain columns and the fields of keys, for tombstones too', async () => {
    const options = { keyFormat: 'auto', includeMetadata: true, partitionBy: '_topic,_key.id,day(_timestamp)' };
    const stored = await ingest(options, [
      [
        [key(8), row('a')],
        [key(9), null],
      ],
    ]);
    expect(await stored.partitions()).toEqual(['_topic=t/id=8/day=1', '_topic=t/id=9/day=2']);
    expect(await stored.rows('filter=id = 9')).toMatchObject([{ _topic: 't', _offset: 1, _tombstone: true }]);
  });

  test("leave a record's own field of that name in charge", async () => {
    const own = recordJson('Own', { _timestamp: 'string' });
    const options = { schema: JSON.stringify(own), from: 'avro', partitionBy: 'year(_timestamp)' };
    const stored = await ingest(options, [[[null, raw(own, { _timestamp: '1999-01-01' })]]]);
    expect(await stored.rows()).toEqual([{ _timestamp: '1999-01-01', year: 1999 }]);
  });

  test("take a file's columns", async () => {
    const [input, dataDir] = [await folderWith({ 'k=1/a.ndjson': '{"id":1}\n' }), await folderWith({})];
    const flags = ['--dataset', 'd', '--data-dir', dataDir, '--partition-by', '_file_size', '--settle-time', '0s'];
    expect(runCli(['ingest', 'files', input, ...flags, '--available-now'])).toMatchObject({ status: 0 });
    expect(readdirSync(join(dataDir, 'datasets/d'))).toContain('_file_size=9');
    expect(parseLines(runCli(['read', join(dataDir, 'datasets/d')]).stdout)).toEqual([
      { id: 1, _file_size: 9, _file_partition: { k: '1' } },
    ]);
  });
});
