import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_CODEC_OPTIONS } from '../../../src/codec/plan.js';
import { findFiles } from '../../../src/dataset/scan/find-files.js';
import { planScan, rowSourceOf } from '../../../src/dataset/scan/scan.js';
import { openTable } from '../../../src/dataset/scan/table.js';
import { openSession } from '../../../src/pipeline/duckdb/session.js';
import { avscFile, folderWith, ourFile, record } from '../../support/scan.js';

/** A session whose table `t` is these files. `seen` tells what its scans did. */
async function sessionOver(files, signal?: AbortSignal) {
  const found = await findFiles([await folderWith(files)], {});
  const table = await openTable({ files: found }, DEFAULT_CODEC_OPTIONS.limits);
  const session = await openSession({ feature: 'SQL', signal });
  onTestFinished(() => session.close());
  const seen = { columns: [], segments: 0, open: 0 };
  function scan(columns) {
    const { codec, segments } = rowSourceOf(planScan(table, { columns }, DEFAULT_CODEC_OPTIONS));
    async function* counted() {
      seen.columns.push(columns);
      seen.open++;
      try {
        for await (const segment of segments) {
          seen.segments++;
          yield segment;
        }
      } finally {
        seen.open--;
      }
    }
    return { codec, segments: counted() };
  }
  await session.addTable({ name: 't', type: table.schema, scan });
  return { session, seen };
}

const ROWS = 5000;
const SCHEMA = record({ n: 'int', note: ['null', 'string'], tags: { type: 'array', items: 'string' } });
const noteOf = (n) => (n % 7 === 0 ? null : 'é'.repeat(n % 90));
const tagsOf = (n) => Array.from({ length: n % 5 }, (_, index) => `tag number ${n}.${index}`);
const FILE = avscFile(
  SCHEMA,
  Array.from({ length: ROWS }, (_, n) => ({ n, note: noteOf(n), tags: tagsOf(n) })),
);
const manyFiles = () => Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`${index}.avro`, FILE]));

test('rows keep their values and their order across chunks', async () => {
  const { session } = await sessionOver({ 'a.avro': FILE });
  expect(await session.run('FROM t')).toEqual(Array.from({ length: ROWS }, (_, n) => [n, noteOf(n), tagsOf(n)]));
});

test('LIMIT stops the scan, which reads only the named columns', async () => {
  const { session, seen } = await sessionOver(manyFiles());
  expect(await session.run('SELECT n FROM t LIMIT 2')).toEqual([[0], [1]]);
  expect(seen).toEqual({ columns: [['n']], segments: 1, open: 0 });
});

test('a table can be counted, and joined to itself', async () => {
  const { session } = await sessionOver({ 'a.avro': FILE, 'b.avro': FILE });
  expect(await session.run('SELECT count(*)::INT FROM t')).toEqual([[2 * ROWS]]);
  expect(await session.run('SELECT count(*)::INT FROM t a JOIN t b USING (n)')).toEqual([[4 * ROWS]]);
});

test('a reader that leaves ends the scan, and the session goes on', async () => {
  const { session, seen } = await sessionOver(manyFiles());
  for await (const _ of session.lines('SELECT to_json(t) FROM t')) break;
  expect(seen.open).toBe(0);
  expect(seen.segments).toBeLessThan(40);
  expect(await text(session.lines("SELECT 'n' || n FROM t LIMIT 2"))).toBe('n0\nn1\n');
});

test.each(['SELECT max(a.note || b.note) FROM t a, t b', 'SELECT sum(range) FROM range(1e15::BIGINT)'])(
  'a signal interrupts %s',
  async (query) => {
    const stop = new AbortController();
    const { session, seen } = await sessionOver(manyFiles(), stop.signal);
    setTimeout(() => stop.abort('enough'), 50);
    await expect(session.run(query)).rejects.toBe('enough');
    expect(seen.open).toBe(0);
  },
);

test('more sessions than Node has threads for files all finish', async () => {
  const count = async () => (await sessionOver({ 'a.avro': FILE })).session;
  const sessions = await Promise.all(Array.from({ length: 5 }, count));
  const counts = await Promise.all(sessions.map((session) => session.run('SELECT count(*)::INT FROM t')));
  expect(counts).toEqual(Array(5).fill([[ROWS]]));
});

const decimals = (precision, scale, values) => ({
  'a.avro': ourFile(
    record({ price: { type: 'bytes', logicalType: 'decimal', precision, scale } }),
    values.map((price) => JSON.stringify({ price })),
  ),
});

test.each([
  [64, 2, 'DECIMAL(38,2)', '100.25'],
  [76, 38, 'DECIMAL(38,35)', `100.25${'0'.repeat(33)}`],
])('decimal(%i,%i) compares as a number', async (precision, scale, type, most) => {
  const { session } = await sessionOver(decimals(precision, scale, ['9.50', '100.25', '-200']));
  expect(await session.run('SELECT typeof(max(price)), max(price)::TEXT FROM t')).toEqual([[type, most]]);
});

test('a decimal of more than 38 digits is refused by record and field', async () => {
  const { session } = await sessionOver(decimals(64, 2, [`${'9'.repeat(36)}.99`, `1${'0'.repeat(36)}`]));
  await expect(session.run('FROM t')).rejects.toMatchObject({
    code: 'invalid_value',
    record: 1,
    path: 'price',
    detail: expect.stringContaining('does not fit DECIMAL(38,2)'),
  });
});

test('names that differ only in letter case stay apart', async () => {
  const schema = record({ id: 'int', ID: 'int', both: record({ a: 'int', A: 'int' }, 'Both') });
  const { session } = await sessionOver({ 'a.avro': avscFile(schema, [{ id: 1, ID: 2, both: { a: 3, A: 4 } }]) });
  expect(await session.run('SELECT id, ID_2, "both" FROM t')).toEqual([[1, 2, '{"a":3,"A":4}']]);
});
