import { expect, test } from 'vitest';
import { parseAvroType } from '../../../src/schema/avro/parse.js';
import { printAvroSchema } from '../../../src/schema/avro/print.js';
import { isSparkDdl, parseSparkDdl } from '../../../src/schema/spark/parse.js';
import { printSparkDdl } from '../../../src/schema/spark/print.js';
import {
  arrayJson,
  decimalJson,
  enumJson,
  mapJson,
  recordJson,
  recordOf,
  typeOf,
  withField,
} from '../../support/avro-schemas.js';
import { COMMENTS } from './comments.js';

test.each([
  [['null', 'long'], 'BIGINT', 0],
  [decimalJson(38, 2), 'DECIMAL(38,2)', 0],
  [decimalJson(39, 2), 'BINARY', 1],
  [{ type: 'long', logicalType: 'local-timestamp-millis' }, 'TIMESTAMP_NTZ', 0],
  [{ type: 'long', logicalType: 'timestamp-nanos' }, 'BIGINT', 1],
  [mapJson(arrayJson(enumJson('E', ['A']))), 'MAP<STRING, ARRAY<STRING>>', 1],
  [['long', 'null', 'int'], 'BIGINT', 1],
  [['null', 'string', 'int'], 'STRUCT<member0: STRING, member1: INT>', 1],
  [recordJson('Empty', {}), 'STRUCT<>', 0],
])('%j is %s', (type, ddl, lossCount) => {
  const { text, losses } = printSparkDdl(recordOf({ a: type }));
  expect([text, losses.length]).toEqual([`a ${ddl}`, lossCount]);
});

test('an odd name stays a name', () => {
  const type = parseAvroType(JSON.stringify(recordJson('R', { 'a` INT, b': 'int' })), { tolerant: true });
  expect(printSparkDdl(type).text).toBe('`a`` INT, b` INT');
});

test('no columns, recursion, and types that spell out without end are refused', () => {
  expect(() => printSparkDdl(recordOf({}))).toThrow(/needs a column/);
  expect(() => printSparkDdl(recordOf({ next: ['null', 'R'] }))).toThrow(/R holds itself at R.next/);
  const doubling = Array.from({ length: 60 }).reduce(
    (type, _, n) => recordJson(`R${n}`, { a: type, b: type.name ?? type }),
    'int',
  );
  expect(() => printSparkDdl(typeOf(doubling))).toThrow(/maxSchemaBytes/);
});

test('DDL goes to Avro and back unchanged', () => {
  const ddl =
    "id BIGINT NOT NULL COMMENT 'it\\'s the key', at TIMESTAMP, price DECIMAL(9,2), tags MAP<STRING, ARRAY<DATE>>, home STRUCT<zip: INT NOT NULL>";
  const { type, losses } = parseSparkDdl(ddl);
  expect(losses).toEqual([]);
  expect(printSparkDdl(parseAvroType(printAvroSchema(type)), { constraints: true })).toEqual({ text: ddl, losses: [] });
});

test.each([
  'n int not null, s struct<d:decimal>',
  '\uFEFF-- A comment\r\n`n` Integer NOT NULL,\r\ns: STRUCT<d NUMERIC(10)>,\r\n',
  'STRUCT<n: INT NOT NULL, s: STRUCT<d: DEC(10, 0)>>',
  'CREATE TABLE IF NOT EXISTS db.t (n INT NOT NULL, s STRUCT<d: DECIMAL>) USING avro;',
])('%j names records as Spark does', (ddl) => {
  expect(isSparkDdl(ddl)).toBe(true);
  const optional = (type) => withField(['null', type], { default: null });
  const inner = recordJson('s', { d: optional(decimalJson(10, 0)) }, { namespace: 'x.T' });
  expect(JSON.parse(printAvroSchema(parseSparkDdl(ddl, { recordName: 'T', recordNamespace: 'x' }).type))).toEqual(
    recordJson('T', { n: 'int', s: optional(inner) }, { namespace: 'x' }),
  );
});

test.each(['"int"', 'message M {}', 'package a;', 'import "a.proto";', '// a b', 'record R {}', 'a.avsc', 'review'])(
  '%j is not taken for DDL',
  (text) => expect(isSparkDdl(text)).toBe(false),
);

test.each(COMMENTS)('the comment %s is %j', (literal, doc) => {
  expect(parseSparkDdl(`a INT COMMENT ${literal}, b INT`).type.fields.map((field) => field.doc)).toEqual([
    doc,
    undefined,
  ]);
});

test('a text or a name of very many escapes is read', () => {
  const { fields } = parseSparkDdl(`a INT COMMENT '${"\\'".repeat(500_000)}', \`b${'``'.repeat(500)}\` INT`).type;
  expect([fields[0].doc.length, fields[1].aliases[0].length]).toEqual([500_000, 501]);
});

test.each([
  ["(n INT) COMMENT 'partitioned by (x INT)' PARTITIONED BY (day DATE COMMENT 'x', `h` INT) STORED AS AVRO", 'n,day,h'],
  ['(n INT, ts TIMESTAMP) USING avro PARTITIONED BY (n, days(ts), bucket(4, n))', 'n,ts'],
])('a table has the columns that its partitioning declares: %s', (table, names) => {
  expect(
    parseSparkDdl(`CREATE TABLE t ${table}`)
      .type.fields.map(({ name }) => name)
      .join(),
  ).toBe(names);
});

test('what Avro cannot say is reported', () => {
  const { type, losses } = parseSparkDdl('`unit price` SMALLINT, m MAP<INT, VARCHAR(5)>, i INTERVAL DAY TO SECOND');
  expect(type.fields[0]).toMatchObject({ name: 'unit_price', aliases: ['unit price'] });
  expect(losses.join('\n')).toMatch(/unit_price.*\n.*SMALLINT.*\n.*keys.*\n.*VARCHAR.*\n.*microseconds/);
});

test.each([
  ['', /expected a column name/],
  ['a STRNG', /column 3 .*did you mean `string`/],
  ['a VARIANT', /Avro can hold, found "VARIANT"/],
  ['a INT b INT', /expected "," or the end/],
  ['a INT, a INT', /appears twice/],
  ["a INT COMMENT 'open\\'", /between two quotes/],
  ['a DECIMAL(39)', /precision from 1 to 38/],
  [`a ${'ARRAY<'.repeat(10_000)}`, /maxDepth/],
])('bad DDL %# is refused', (ddl, message) => {
  expect(() => parseSparkDdl(ddl)).toThrow(message);
});
