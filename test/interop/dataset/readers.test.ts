import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { COMPRESSIONS } from '../../../src/pipeline/container/format.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { runPython } from '../support/python.js';
import { runSpark } from '../support/spark.js';

const record = (fields: object) =>
  JSON.stringify({ type: 'record', name: 'R', fields: Object.entries(fields).map(([name, type]) => ({ name, type })) });

const TYPED = record({
  id: 'long',
  day: { type: 'int', logicalType: 'date' },
  at: { type: 'long', logicalType: 'timestamp-micros' },
  local: { type: 'long', logicalType: 'local-timestamp-millis' },
  amount: { type: 'bytes', logicalType: 'decimal', precision: 20, scale: 2 },
  uuid: { type: 'string', logicalType: 'uuid' },
  note: ['null', 'string'],
  scores: { type: 'map', values: { type: 'array', items: 'double' } },
});
const UUID = '123e4567-e89b-12d3-a456-426614174000';
const TYPED_ROWS = [
  [
    '-9223372036854775808',
    '1500-02-28',
    '1969-12-31T23:59:59.999750Z',
    '2026-03-01T10:00:00.123',
    '-0.05',
    UUID,
    null,
    {},
  ],
  [
    '9007199254740993',
    '2026-03-01',
    '2026-03-01T10:00:00.000001Z',
    '1970-01-01T00:00:00.000',
    '123456789012345678.90',
    UUID,
    'é🦉',
    { a: [0.1] },
  ],
];
const asObject = (row: unknown[]) =>
  Object.fromEntries(JSON.parse(TYPED).fields.map(({ name }, at) => [name, row[at]]));

const TREE = `syntax = "proto3"; import "google/protobuf/timestamp.proto";
  message Tree { uint64 id = 1; repeated Tree children = 2; google.protobuf.Timestamp at = 3; }`;
const ODD_VALUES = [
  'a/b=c',
  '9:30%',
  '007',
  '1e3',
  '03:04:05',
  'é +}',
  ' ',
  '..',
  'a\n"#*?\\[]^{',
  '%41',
  '__HIVE_DEFAULT_PARTITION__',
  null,
];

// Both readers print values in the spelling that they were sent in.
const SPELL = `
import datetime, decimal, json, sys, uuid
def spell(value, name=None):
    if isinstance(value, dict): return {key: spell(item, key) for key, item in value.items()}
    if isinstance(value, list): return [spell(item) for item in value]
    if isinstance(value, datetime.datetime):
        if name == "local": return value.isoformat(timespec="milliseconds")
        return value.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"
    if isinstance(value, (bytes, bytearray)): return value.hex()
    if isinstance(value, (datetime.date, decimal.Decimal, uuid.UUID)) or name == "id": return str(value)
    return value
`;

let server: TestGateway;
let bySpark;
const datasets: Record<string, { location: string; ddl?: string; options?: object }> = {};

async function store(
  name: string,
  declaration: object | undefined,
  writes: [query: string, rows: unknown[]][],
  withDdl = false,
) {
  const call = async (path: string, init: object) => {
    const response = await server.fetch(`/v1/datasets/${name}${path}`, init);
    expect(response.ok, await response.clone().text()).toBe(true);
    return response.json();
  };
  if (declaration) await call('', { method: 'PUT', json: declaration });
  for (const [query, json] of writes) await call(`/records?mode=PERMISSIVE&${query}`, { json });
  await call('/flush', { method: 'POST' });
  const { sparkDdl } = await call('', {});
  datasets[name] = { location: join(server.dataDir, 'datasets', name), ddl: withDdl ? sparkDdl : undefined };
}

beforeAll(async () => {
  server = await startGateway();
  for (const compression of COMPRESSIONS) {
    const declaration = { schema: TYPED, partitionBy: ['year(at)', 'month(at)'], compression };
    // The bad record leaves a folder of dead letters, which readers must skip.
    await store(compression, declaration, [['', [...TYPED_ROWS.map(asObject), {}]]]);
  }
  const deep = (id: number) => ({ id: String(id), children: id < 5 ? [deep(id + 1)] : [] });
  await store('tree', { schema: TREE }, [
    ['', [{ ...deep(1), id: '18446744073709551615', at: '2026-03-01T10:00:00Z' }]],
  ]);
  const odd = { schema: record({ id: 'long', k: ['null', 'string'] }), partitionBy: ['k'] };
  const oddRows = ODD_VALUES.map((k, id) => ({ id, k }));
  await store('odd', odd, [['', oddRows]], true);
  await store('odd-left-out', { ...odd, keepPartitionColumns: false }, [['', oddRows]], true);
  const scalars = JSON.parse(TYPED);
  scalars.fields.push({ name: 'x', type: 'double', default: 0.0001 }, { name: 'flag', type: 'boolean', default: true });
  const byScalars = { schema: scalars, partitionBy: ['day', 'at', 'local', 'amount', 'x', 'flag'] };
  await store('scalars', byScalars, [['', TYPED_ROWS.map(asObject)]], true);
  const v1 = encodeURIComponent(record({ id: 'int', old: ['null', 'string'] }));
  const v2 = encodeURIComponent(record({ added: 'string', id: 'long' }));
  const versions: [string, unknown[]][] = [
    [`schema=${v1}`, [{ id: 1, old: 'x' }]],
    [`schema=${v2}`, [{ id: 2 ** 40, added: 'y' }]],
  ];
  await store('evolved', undefined, versions, true);

  datasets.legacy = { ...datasets.snappy, options: { datetimeRebaseMode: 'LEGACY' } };

  bySpark = await runSpark(
    `${SPELL}
def rows(location, ddl=None, options={}):
    reader = spark.read.format(AVRO).options(**options)
    frame = (reader.schema(ddl) if ddl else reader).load(location)
    return [spell(row.asDict(True)) for row in frame.orderBy("id").collect()]
print(json.dumps({name: rows(**dataset) for name, dataset in json.load(sys.stdin).items()}))`,
    datasets,
  );
});
afterAll(() => server?.stop());

test.each(COMPRESSIONS)('Spark reads %s files and their logical types with no options', (compression) => {
  expect(bySpark[compression]).toEqual([
    { ...asObject(TYPED_ROWS[0]), year: 1969, month: 12 },
    { ...asObject(TYPED_ROWS[1]), year: 2026, month: 3 },
  ]);
});

test("old dates stay as they are under Databricks' default for the calendar", () => {
  expect(bySpark.legacy).toEqual(bySpark.snappy);
});

test('Spark reads a recursive Protobuf message, whose deepest level stays bytes', () => {
  const level = (id: number, children: unknown[]) => ({ id: String(id), children, at: null });
  expect(bySpark.tree).toEqual([
    {
      id: '18446744073709551615',
      children: [level(2, [level(3, [level(4, ['0805'])])])],
      at: '2026-03-01T10:00:00.000000Z',
      _rescued_data: null,
    },
  ]);
});

test.each(['odd', 'odd-left-out'])('Spark gets the partition values of %s back with our DDL', (name) => {
  expect(bySpark[name]).toEqual(ODD_VALUES.map((k, id) => ({ id: String(id), k })));
});

test('Spark reads each type of partition value from its folder with our DDL', () => {
  expect(bySpark.scalars).toEqual(TYPED_ROWS.map((row) => ({ ...asObject(row), x: 0.0001, flag: true })));
});

test('Spark reads every column of an evolved dataset with our DDL', () => {
  expect(bySpark.evolved).toEqual([
    { id: '1', old: 'x', added: null },
    { id: String(2 ** 40), old: null, added: 'y' },
  ]);
});

test('fastavro reads the files of every codec', async () => {
  const script = `${SPELL}
import fastavro, glob
files = lambda folder: sorted(glob.glob(folder + "/year=*/month=*/*.avro"))
print(json.dumps([[spell(row) for path in files(folder) for row in fastavro.reader(open(path, "rb"))] for folder in json.load(sys.stdin)]))`;
  const folders = COMPRESSIONS.map((compression) => datasets[compression].location);
  expect(await runPython(script, folders)).toEqual(folders.map(() => TYPED_ROWS.map(asObject)));
});
