import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PRODUCERS } from '../../dataset/model/producers.js';
import { Run } from '../../dataset/model/run.js';
import { arrayJson, decimalJson, enumJson, recordJson, withField } from '../../support/avro-schemas.js';
import { startGateway } from '../../support/gateway.js';
import { connectDecimal, debezium } from '../../support/semantic-types.js';
import { runSpark } from '../support/spark.js';

/** The manual's own function, so that what is tested is what people copy. */
const RECIPE = /```python\n(?:[^`]*?)(def read_dataset[^`]*?)\n\n/.exec(readFileSync('docs/datasets.md', 'utf8'))?.[1];

const avro = (fields, name = 'R') => JSON.stringify(recordJson(name, { id: 'int', ...fields }));
const proto = (fields) => `syntax = "proto3"; message M { int32 id = 1; ${fields} }`;
const timestamp = (unit) => ({ type: 'long', logicalType: `timestamp-${unit}` });
const renamed = (type, alias) => withField(type, { aliases: [alias] });
const place = (fields) => ['null', recordJson('Place', fields)];
const PRICE = connectDecimal(2, { 'connect.parameters': { scale: '2', 'connect.decimal.precision': '9' } });
const fixedDecimal = { type: 'fixed', name: 'F', size: 2, logicalType: 'decimal', precision: 4, scale: 2 };

/** Two schemas with a record each, the values that Spark must give, and whether that takes compaction. */
const CHANGES: Record<string, [string, object, string, object, object[], boolean]> = {
  'an alias': [
    avro({ a: 'int' }),
    { a: 1 },
    avro({ b: renamed('long', 'a') }),
    { b: 2 },
    [{ b: '1' }, { b: '2' }],
    false,
  ],
  'another record name': [
    avro({ a: 'int' }),
    { a: 1 },
    avro({ b: renamed('int', 'a') }, 'x.S'),
    { b: 2 },
    [{ b: '1' }, { b: '2' }],
    false,
  ],
  'a default': [avro({}), {}, avro({ a: withField('int', { default: 7 }) }), { a: 2 }, [{ a: '7' }, { a: '2' }], false],
  'long to double': [
    avro({ a: 'long' }),
    { a: 1 },
    avro({ a: 'double' }),
    { a: 0.5 },
    [{ a: '1.0' }, { a: '0.5' }],
    false,
  ],
  'string to bytes': [
    avro({ a: 'string' }),
    { a: 'a' },
    avro({ a: 'bytes' }),
    { a: '/w==' },
    [{ a: '61' }, { a: 'ff' }],
    false,
  ],
  'an enum to a string': [
    avro({ a: enumJson('E', ['A']) }),
    { a: 'A' },
    avro({ a: 'string' }),
    { a: 'b' },
    [{ a: 'A' }, { a: 'b' }],
    false,
  ],
  "Debezium's dates and units of time": [
    avro({ d: debezium('int', 'Date'), t: debezium('long', 'Timestamp'), n: PRICE }),
    { d: 20513, t: 1772323200123, n: 'MDk=' },
    avro({ d: debezium('int', 'Date'), t: debezium('long', 'MicroTimestamp'), n: PRICE }),
    { d: 1, t: 1772323200123456, n: '0.50' },
    [
      { d: '2026-03-01', t: '2026-03-01T00:00:00.123000Z', n: '123.45' },
      { d: '1970-01-02', t: '2026-03-01T00:00:00.123456Z', n: '0.50' },
    ],
    false,
  ],
  "a decimal's scale": [
    avro({ a: decimalJson(4, 2) }),
    { a: '1.25' },
    avro({ a: decimalJson(6, 4) }),
    { a: '1.0001' },
    [{ a: '1.2500' }, { a: '1.0001' }],
    false,
  ],
  'a fixed decimal': [
    avro({ a: fixedDecimal }),
    { a: '1.25' },
    avro({ a: decimalJson(9, 2) }),
    { a: '2.50' },
    [{ a: '1.25' }, { a: '2.50' }],
    false,
  ],
  'a unit of time': [
    avro({ a: timestamp('millis') }),
    { a: '2026-03-01T10:00:00.001Z' },
    avro({ a: timestamp('micros') }),
    { a: '2026-03-01T10:00:00.000002Z' },
    [{ a: '2026-03-01T10:00:00.001000Z' }, { a: '2026-03-01T10:00:00.000002Z' }],
    false,
  ],
  'a unit that Spark takes for a number': [
    avro({ a: { type: 'int', logicalType: 'time-millis' } }),
    { a: '00:00:01' },
    avro({ a: { type: 'long', logicalType: 'time-micros' } }),
    { a: '00:00:02' },
    [{ a: '1000000' }, { a: '2000000' }],
    true,
  ],
  'an alias and a scale': [
    avro({ a: decimalJson(4, 2) }),
    { a: '1.25' },
    avro({ b: renamed(decimalJson(6, 4), 'a') }),
    { b: '1.0001' },
    [{ b: '1.2500' }, { b: '1.0001' }],
    true,
  ],
  'an alias whose old name is used again': [
    avro({ a: 'int' }),
    { a: 1 },
    avro({ b: renamed('int', 'a'), a: withField('int', { default: 0 }) }),
    { b: 2, a: 3 },
    [
      { b: '1', a: '0' },
      { b: '2', a: '3' },
    ],
    true,
  ],
  'names that differ in letter case': [
    avro({ a: 'int' }),
    { a: 1 },
    avro({ a: 'int', A: 'int' }),
    { a: 2, A: 3 },
    [
      { a: '1', A_2: null },
      { a: '2', A_2: '3' },
    ],
    false,
  ],
  'a type that changes in one of its uses': [
    avro({ home: place({ x: 'int' }), work: ['null', 'Place'] }),
    { home: { x: 1 }, work: { x: 2 } },
    avro({ work: place({ y: renamed('int', 'x') }) }),
    { work: { y: 3 } },
    [
      { home: { x: '1' }, work: { y: '2' } },
      { home: null, work: { y: '3' } },
    ],
    true,
  ],
  'nulls and an empty list': [
    '',
    { a: null, b: [] },
    '',
    { a: 1, b: [2] },
    [
      { a: null, b: [] },
      { a: '1', b: ['2'] },
    ],
    false,
  ],
  'a list of wider items': [
    avro({ a: arrayJson('int') }),
    { a: [1] },
    avro({ a: arrayJson('long') }),
    { a: [2] },
    [{ a: ['1'] }, { a: ['2'] }],
    false,
  ],
  'a renamed Protobuf field': [
    proto('int64 a = 2;'),
    { a: 1 },
    proto('int64 b = 2;'),
    { b: 2 },
    [{ b: '1' }, { b: '2' }],
    false,
  ],
  'int64 to uint64': [
    proto('int64 a = 2;'),
    { a: -1 },
    proto('uint64 a = 2;'),
    { a: '18446744073709551615' },
    [{ a: '-1' }, { a: '18446744073709551615' }],
    true,
  ],
  'a flag to a number': [
    proto('bool a = 2;'),
    { a: true },
    proto('int32 a = 2;'),
    { a: 2 },
    [{ a: { member0: true, member1: null } }, { a: { member0: null, member1: '2' } }],
    false,
  ],
};
const RUNS = Object.keys(PRODUCERS).flatMap((producer) => [1, 2, 3].map((seed) => [producer, seed] as const));

const copies = mkdtempSync(join(tmpdir(), 'serdegate-spark-'));
const descriptions: Record<string, object> = {};
const neededCompaction: Record<string, boolean> = {};
const checkpoints: { name: string; check(records: object[]): void }[] = [];
let bySpark: Record<string, object[]>;

/** Does what the manual says before a read, and keeps the files as they then are. */
async function keep(name: string, call: (path: string, init?: object) => Promise<string>) {
  await call('/flush', { method: 'POST' });
  neededCompaction[name] = JSON.parse(await call('')).sparkNeedsCompaction;
  if (neededCompaction[name]) await call('/compact', { method: 'POST' });
  const description = JSON.parse(await call(''));
  const location = join(copies, `${Object.keys(descriptions).length}`);
  cpSync(description.location, location, { recursive: true });
  descriptions[name] = { ...description, location };
  return description;
}

async function storeChanges() {
  const server = await startGateway();
  for (const [index, [name, [older, first, newer, second]]] of Object.entries(CHANGES).entries()) {
    async function call(path: string, init = {}) {
      const response = await server.fetch(`/v1/datasets/d${index}${path}`, init);
      expect(response.ok, await response.clone().text()).toBe(true);
      return response.text();
    }
    const query = (schema) => (schema ? `schema=${encodeURIComponent(schema)}` : 'inferSchema=true');
    await call(`/records?${query(older)}`, { json: { id: 1, ...first } });
    await call(`/records?${query(newer)}`, { json: { id: 2, ...second } });
    await keep(name, call);
  }
  await server.stop();
}

async function storeRuns() {
  for (const [producer, seed] of RUNS) {
    const run = new Run(producer, seed);
    await run.start();
    for (const part of [1, 2, 3]) {
      await run.perform(12);
      const name = `${producer} ${seed} ${part}`;
      const { schema } = await keep(name, (path, init) => run.call(path, init));
      const [model, log] = [run.model.copy(), run.log.join('\n')];
      const idOf = run.producer.columnFinder(schema);
      checkpoints.push({ name, check: (records) => expect(model.found(records, idOf), log).toEqual(model.expected()) });
    }
    await run.close();
  }
}

beforeAll(async () => {
  await storeChanges();
  await storeRuns();
  bySpark = await runSpark(
    `import datetime
${RECIPE?.replace('"avro"', 'AVRO')}
def spell(value):
    if isinstance(value, dict): return {key: spell(item) for key, item in value.items() if key != "_rescued_data"}
    if isinstance(value, list): return [spell(item) for item in value]
    if isinstance(value, datetime.datetime): return value.isoformat(timespec="microseconds") + "Z"
    if isinstance(value, (bytes, bytearray)): return value.hex()
    return value if value is None or isinstance(value, bool) else str(value)
def rows(description):
    try: return sorted((spell(row.asDict(True)) for row in read_dataset(description).collect()), key=lambda row: int(row["id"]))
    except Exception as error: return [{"error": str(error)[:3000]}]
print(json.dumps({name: rows(description) for name, description in json.load(sys.stdin).items()}))`,
    descriptions,
  );
});
afterAll(() => rmSync(copies, { recursive: true }));

test.each(Object.entries(CHANGES))('Spark follows %s', (name, [, , , , rows, needsCompaction]) => {
  expect(bySpark[name]).toEqual(rows.map((row, index) => ({ id: `${index + 1}`, ...row })));
  expect(neededCompaction[name]).toBe(needsCompaction);
});

test.each(RUNS)("Spark gives the model's rows while %s schemas change (seed %i)", (producer, seed) => {
  const own = checkpoints.filter(({ name }) => name.startsWith(`${producer} ${seed} `));
  expect(own).toHaveLength(3);
  for (const { name, check } of own) check(bySpark[name]);
});
