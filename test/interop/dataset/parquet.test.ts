import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli, startGateway } from '../../support/gateway.js';
import { blocksOf, followGuide } from '../../support/guides.js';
import { comparable, randomTable } from '../../support/random-table.js';
import { converted, folderWith, readLines } from '../../support/scan.js';
import { runArrow } from '../support/arrow.js';
import { runSpark } from '../support/spark.js';

const ROWS = readFileSync(join(import.meta.dirname, 'parquet_rows.py'), 'utf8');
const linesOf = (text: string) => text.split('\n').slice(0, -1);

function read(cwd: string, ...args: string[]) {
  const { stdout, stderr } = runCli(['read', ...args], { cwd });
  expect(stderr).toBe('');
  return linesOf(stdout);
}

test.each([11, 12, 13])('pyarrow and our reader get random types and values unchanged (seed %i)', async (seed) => {
  const { type, file } = randomTable(seed, 60, 70);
  const cwd = await folderWith({ 'a.avro': file, 'a.parquet': converted({ to: 'parquet' }, file) });
  const expected = (await readLines(join(cwd, 'a.avro'))).map((line) => comparable(type, line, false));
  const valuesOf = (lines: string[]) => lines.map((line) => comparable(type, line, true));
  const script = `${ROWS}
print_rows("a.parquet")
pyarrow.parquet.write_table(pyarrow.parquet.read_table("a.parquet"), "theirs.parquet", row_group_size=30)`;
  expect(valuesOf(linesOf(await runArrow(script, null, cwd)))).toEqual(expected);
  expect(valuesOf(read(cwd, 'theirs.parquet'))).toEqual(expected);
});

test("pyarrow's other types are read exactly, or refused", async () => {
  const cwd = await folderWith({});
  const script = `
import decimal, pyarrow as pa, pyarrow.parquet as pq
columns = {
    "u64": pa.array([2**64 - 1], pa.uint64()), "u32": pa.array([2**32 - 1], pa.uint32()), "i8": pa.array([-128], pa.int8()),
    "half": pa.array([1.5], pa.float32()).cast(pa.float16()), "nothing": pa.nulls(1), "kind": pa.array(["a"]).dictionary_encode(),
    "ms": pa.array([1], pa.timestamp("ms", "Europe/Oslo")), "ns": pa.array([1], pa.timestamp("ns", "UTC")),
    "clock": pa.array([1], pa.time32("ms")), "fine": pa.array([1], pa.time64("ns")),
    "by number": pa.array([[(1, "x")]], pa.map_(pa.int32(), pa.string())), "pair": pa.array([[1, 2]], pa.list_(pa.int32(), 2)),
}
pq.write_table(pa.table(columns), "types.parquet")
pq.write_table(pa.table({"wide": pa.array([decimal.Decimal("1" * 50)], pa.decimal256(50))}), "wide.parquet")
pq.write_table(pa.table({"at": pa.array([2**55], pa.timestamp("us"))}), "far.parquet", use_deprecated_int96_timestamps=True)
pq.write_table(pa.table({"at": pa.array([1001], pa.timestamp("ns"))}), "finer.parquet", use_deprecated_int96_timestamps=True)`;
  await runArrow(script, null, cwd);
  expect(JSON.parse(read(cwd, 'types.parquet')[0])).toEqual({
    ...{ u64: '18446744073709551615', u32: 4294967295, i8: -128, half: 1.5, nothing: null, kind: 'a' },
    ...{ ms: '1970-01-01T00:00:00.001000Z', ns: '1970-01-01T00:00:00.000000001Z' },
    ...{ clock: '00:00:00.001000', fine: '00:00:00.000000001', by_number: { 1: 'x' }, pair: [1, 2] },
  });
  expect(runCli(['read', 'wide.parquet'], { cwd }).stderr).toContain('"wide" has more than 38 digits');
  expect(read(cwd, 'finer.parquet')).toEqual(['{"at":"1970-01-01T00:00:00.000001001Z"}']);
  expect(runCli(['read', 'far.parquet'], { cwd })).toMatchObject({ status: 1, stdout: '' });
});

test('pandas and Spark work as docs/parquet.md shows, and we read what Spark writes', async () => {
  const [gateway, cwd] = [await startGateway(), await folderWith({})];
  onTestFinished(() => gateway.stop());
  await followGuide('docs/parquet.md', gateway.url, cwd);
  const [pandas, spark] = blocksOf('docs/parquet.md', 'python').map((block) => block.split('\n# '));
  expect(await runArrow(pandas[0].replace('http://localhost:8081', gateway.url))).toBe(pandas[1]);

  const select = `SELECT 9007199254740993 AS id, 12345678901234567890.05 AS amount, DATE '1500-01-01' AS day,
    array(named_struct('local', TIMESTAMP_NTZ '2026-03-01 10:00:00', 'at', TIMESTAMP '1500-01-01 10:00:00.000001')) AS times,
    map('k', X'FBFF') AS keys, 'a b' AS part`;
  const script = `
printed = []
exec(${JSON.stringify(spark[0].replace('"bookings"', JSON.stringify(join(cwd, 'bookings'))))}, {"spark": spark, "print": printed.append})
rows = spark.sql("""${select}""")
rows.write.partitionBy("part").parquet("${cwd}/spark")
for key in ["datetime", "int96"]: spark.conf.set(f"spark.sql.parquet.{key}RebaseModeInWrite", "LEGACY")
rows.write.partitionBy("part").parquet("${cwd}/legacy")
print(json.dumps(printed))`;
  expect(await runSpark(script)).toEqual([spark[1].trim()]);
  const expected =
    '{"id":9007199254740993,"amount":"12345678901234567890.05","day":"1500-01-01",' +
    '"times":[{"local":"2026-03-01T10:00:00.000000","at":"1500-01-01T10:00:00.000001Z"}],"keys":{"k":"+/8="},"part":"a b"}';
  expect(read(cwd, 'spark')).toEqual([expected]);
  expect(read(cwd, 'legacy')).toEqual([expected]);
});
