import { text as textOf } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { rowSourceOf } from '../../../src/dataset/scan/scan.js';
import { queryFiles } from '../../../src/gateway/sql/query-files.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { folderWith, ourFile, record } from '../../support/scan.js';
import { sqlClient, withFoldersRead } from '../../support/sql.js';

let server: TestGateway;
const { rows, write, flush, text } = sqlClient(() => server);
const SCHEMA = record({
  id: 'int',
  k: ['null', 'int'],
  s: ['null', 'string'],
  ts: ['null', { type: 'long', logicalType: 'timestamp-micros' }],
});
const MOMENTS = [
  null,
  '2025-12-31T23:30:00Z',
  '2026-01-01T00:00:00Z',
  '2026-01-15T12:00:00Z',
  '2026-03-31T23:59:59.999999Z',
];
const ROWS = Array.from({ length: 20 }, (_, id) => ({
  id,
  k: [null, -1, 2, 10][id % 4],
  s: [null, '', 'a', 'B', 'é', '10'][id % 6],
  ts: MOMENTS[id % 5],
}));

beforeAll(async () => {
  server = await startGateway();
  await write('split', SCHEMA, ROWS, { partitionBy: 'k,s,year(ts),month(ts)' });
  await write('months', SCHEMA, ROWS, { partitionBy: 'year(ts),month(ts)' });
  for (const name of ['split', 'months']) await flush(name);
  await rows('CREATE TABLE whole USING AVRO AS FROM split');
});
afterAll(() => server.stop());

const [DECEMBER, JANUARY, MARCH] = ['2025/month=12', '2026/month=1', '2026/month=3'].map((end) => `months/year=${end}`);
/** It also holds infinite timestamps, so a test of the timestamp reads it. */
const NULLS = 'months/year=__HIVE_DEFAULT_PARTITION__/month=__HIVE_DEFAULT_PARTITION__';

test.each([
  ['FROM months WHERE year = 2025', [DECEMBER]],
  ['FROM months WHERE 2025 < Year AND id % 2 = 0 AND month NOT IN (3, 4)', [JANUARY]],
  ["FROM months WHERE ts >= '2026-03-10'", [MARCH, NULLS]],
  ["FROM months WHERE ts BETWEEN DATE '2026-01-10' AND TIMESTAMP '2026-01-20 10:00:00'", [JANUARY, NULLS]],
  ['FROM whole LEFT JOIN months m ON m.id = whole.id WHERE m.month = 12 OR m.month = 3', [DECEMBER, MARCH]],
  ['WITH months AS (FROM months WHERE month = 1) FROM months WHERE year = 2026', [JANUARY]],
  ['FROM months WHERE year = 1999', []],
  ['FROM months WHERE year(ts) = 2024 OR extract(year FROM ts) > 2026', [NULLS]],
  ['FROM months WHERE year(ts) <= 2025', [DECEMBER, JANUARY, NULLS]],
  ["FROM months WHERE ts::DATE = '2026-03-15'", [MARCH, NULLS]],
  ["FROM months WHERE date(ts) BETWEEN DATE '2026-01-10' AND '2026-01-20'", [JANUARY, NULLS]],
])('%s reads only its folders', async (query, expected) => {
  const { folders } = await withFoldersRead(() => rows(query));
  expect(folders.filter((folder) => folder !== 'whole')).toEqual(expected);
});

test('LIMIT reads the first files, however many there are', async () => {
  await rows(
    'CREATE TABLE many USING AVRO PARTITIONED BY (p) AS SELECT range AS id, range // 5000 AS p FROM range(300000)',
  );
  const { result, folders } = await withFoldersRead(() => rows('SELECT * FROM many LIMIT 5'));
  expect(result).toHaveLength(5);
  expect(folders.length).toBeGreaterThan(0);
  expect(folders.length).toBeLessThan(10);
});

test('a type that depends on values is the same when folders are skipped', async () => {
  const schema = record({ k: 'int', n: { type: 'bytes', logicalType: 'big-decimal' } });
  await write(
    'scales',
    schema,
    [
      { k: 1, n: '1.5' },
      { k: 2, n: '1.125' },
    ],
    { partitionBy: 'k' },
  );
  expect(await rows('SELECT n FROM scales WHERE k = 1')).toEqual(await rows('SELECT n FROM scales WHERE k + 0 = 1'));
});

const CONSTANTS = {
  id: ['3', '12'],
  k: ['-1', '2', '2.5', "'10'", 'NULL', '1e1', '2.4::INT'],
  s: ["''", "'a'", "'B'", "'b'", "'é'", "'10'", 'NULL', "'A' COLLATE NOCASE"],
  year: ['2025', '2026'],
  month: ['1', '3', '12'],
  'year($ts)': ['2025', '2026', '2027', '9999', '2025.5'],
  '$ts::DATE': ["'2025-12-31'", "DATE '2026-01-01'", "'2026-01-15'", "'2026-04-01'", "TIMESTAMP '2026-01-15 10:00:00'"],
  ts: [
    "'2026-01-01'",
    "DATE '2026-04-01'",
    "TIMESTAMP '2026-03-31 23:59:59.999999'",
    "TIMESTAMPTZ '2026-01-01 09:00:00+09:00'",
    "'2026-02-10T00:00:00Z'",
    "'2026-01-15 23:00:00'::DATE",
  ],
};

function conditions(prefixes: string[]) {
  const tests = fc
    .tuple(fc.constantFrom(...prefixes), fc.constantFrom(...Object.keys(CONSTANTS)))
    .chain(([prefix, name]) => {
      const value = fc.constantFrom(...CONSTANTS[name]);
      const operator = fc.constantFrom('=', '=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM');
      return fc.tuple(operator, value, value, fc.constantFrom('', 'NOT ')).chain(([op, a, b, not]) => {
        const column = name.includes('$') ? name.replace('$', prefix) : prefix + name;
        return fc.constantFrom(
          `${column} ${op} ${a}`,
          `${a} ${op} ${column}`,
          `${column} ${not}IN (${a}, ${b})`,
          `${column} ${not}BETWEEN ${a} AND ${b}`,
          `${column} IS ${not}NULL`,
        );
      });
    });
  const joined = (term) =>
    fc
      .tuple(fc.constantFrom('', '', 'NOT '), term, fc.constantFrom('AND', 'OR'), term)
      .map(([not, a, op, b]) => `${not}((${a}) ${op} (${b}))`);
  return fc.oneof(tests, joined(tests), joined(fc.oneof(tests, joined(tests))));
}

const [ONE, BOTH] = [conditions(['', 'a.']), conditions(['a.', 'b.'])];
const SHAPES: [string, fc.Arbitrary<string>][] = [
  ['SELECT id FROM $T a WHERE $1', ONE],
  ['SELECT a.id, b.id FROM $T a JOIN $T b ON a.id = b.id + 1 WHERE $1', BOTH],
  ['SELECT a.id, b.id FROM whole a LEFT JOIN $T b ON a.id = b.id + 1 WHERE $1', BOTH],
  ['SELECT a.id, b.id FROM $T a FULL JOIN whole b ON a.id = b.id + 3 WHERE $1', BOTH],
  ['SELECT a.id, b.id FROM whole a ASOF JOIN $T b ON a.id > b.id WHERE $1', BOTH],
  ['SELECT a.id FROM $T a FULL JOIN (SELECT k + 8 AS k FROM whole) b USING (k) WHERE $1', ONE],
  ['SELECT id FROM $T a WHERE ($1) AND id + 1 NOT IN (SELECT id FROM $T a WHERE $2)', ONE],
  ['SELECT id FROM $T a WHERE EXISTS (FROM $T b WHERE b.id = a.id + 1 AND ($1))', BOTH],
  ['SELECT id FROM $T a WHERE $1 UNION ALL SELECT id FROM $T a WHERE $2', ONE],
  ['WITH $T AS (SELECT * REPLACE (k + 8 AS k) FROM $T a WHERE $1) SELECT id FROM $T a WHERE $2', ONE],
  ['SELECT id FROM (FROM $T ORDER BY id LIMIT 7) a WHERE $1', ONE],
  ['SELECT k FROM $T a(k, id) WHERE $1', ONE],
];

test('skipping folders never changes a result', { timeout: 120_000 }, async () => {
  const queries = fc
    .constantFrom(...SHAPES)
    .chain(([shape, condition]) =>
      fc.tuple(condition, condition).map(([a, b]) => shape.replace('$1', a).replace('$2', b)),
    );
  let skipping = 0;
  const linesOf = async (query: string, table: string, timeZone: string) =>
    (await text('/v1/sql', { json: { query: query.replaceAll('$T', table), timeZone } })).split('\n').sort();
  await fc.assert(
    fc.asyncProperty(queries, fc.constantFrom('UTC', 'Asia/Tokyo', 'America/Los_Angeles'), async (query, zone) => {
      const { result, folders } = await withFoldersRead(() => linesOf(query, 'split', zone));
      expect(result).toEqual(await linesOf(query, 'whole', zone));
      if (new Set(folders).size < ROWS.length) skipping++;
    }),
    { seed: 18, numRuns: 100 },
  );
  expect(skipping).toBeGreaterThan(10);
});

test.each([
  ['month >= 9', [9, 10]],
  ["month = '09'", [9]],
  ["month = '9'", []],
  ["month < '1'", [3, 9]],
  ['NOT (month < 4 OR flag) AND price <= 2.5', [10]],
  ["day > '2026-03-01' AND price <> 1.10", [10]],
])("others' folders are skipped as SQL compares them: %s", async (where, ids) => {
  const file = (id) => ourFile(record({ id: 'int', flag: 'boolean' }), [JSON.stringify({ id, flag: id === 9 })]);
  const root = await folderWith({
    'month=03/price=1.10/day=2026-03-01/a.avro': file(3),
    'month=09/price=1.10/day=2026-09-01/a.avro': file(9),
    'month=10/price=2.50/day=2026-10-01/a.avro': file(10),
  });
  const context = { limits: DEFAULT_LIMITS, timeZone: 'UTC', becomesAvro: false, scratch: root, read: rowSourceOf };
  const query = `SELECT id FROM read_files('${root}') WHERE ${where} ORDER BY id`;
  expect(await queryFiles(query, context, ({ lines }) => textOf(lines))).toBe(
    ids.map((id) => `{"id":${id}}\n`).join(''),
  );
});
