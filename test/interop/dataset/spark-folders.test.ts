import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../support/gateway.js';
import { readLines } from '../../support/scan.js';
import { startMinio } from '../support/minio.js';
import { runSpark } from '../support/spark.js';

const CODECS = ['uncompressed', 'snappy', 'deflate', 'bzip2', 'xz', 'zstandard'];
const TYPED =
  '{"id":-9223372036854775808,"amount":"-123456789012345678.05","day":"1969-12-31","at":"1969-12-31T23:59:59.999750Z",' +
  '"local":"2026-03-01T10:00:00.123456","ratio":2.7,"raw":"+/8=","who":{"name":"Zoë","tags":["a",null]},"scores":{"k":"NaN"},"none":null}';
const KEYS = ['007', 'a/b=c', '9:30%', 'é +', null];
const ZONES = ['UTC', 'America/Los_Angeles', 'Europe/Amsterdam', 'Asia/Kolkata', 'Australia/Sydney', '+05:45'];
const INSTANTS = [
  '0001-01-02T00:00:00.000000Z',
  '1000-03-01T00:30:00.000001Z',
  '1582-10-03T23:59:59.999999Z',
  '1582-10-16T12:00:00.000000Z',
  '1883-11-18T19:00:00.000000Z',
  '1899-12-30T12:00:00.500000Z',
  '2026-03-01T10:00:00.123456Z',
];

const SPARK = `
root, codecs, keys, zones, instants = json.load(sys.stdin)
typed = spark.sql("""SELECT -9223372036854775808L id, -123456789012345678.05BD amount, DATE '1969-12-31' day,
  TIMESTAMP '1969-12-31 23:59:59.99975Z' at, TIMESTAMP_NTZ '2026-03-01 10:00:00.123456' local, 2.7F ratio, X'fbff' raw,
  named_struct('name', 'Zoë', 'tags', array('a', NULL)) who, map('k', double('NaN')) scores, CAST(NULL AS INT) none""")
for codec in codecs:
    typed.write.format(AVRO).option("compression", codec).save(f"{root}/{codec}")
rows = spark.createDataFrame([(n, key) for n, key in enumerate(keys)], "n INT, k STRING").coalesce(1)
rows.selectExpr("*", "2025 + n % 2 year", "DATE '2026-03-01' day").write.format(AVRO).partitionBy("year", "day", "k").save(root + "/partitioned")
spark.sql("SELECT 1 n, 'x' old").write.format(AVRO).save(root + "/evolved")
spark.sql("SELECT 5000000000L n, true added").write.format(AVRO).mode("append").save(root + "/evolved")
spark.conf.set("spark.sql.avro.datetimeRebaseModeInWrite", "LEGACY")
for zone in zones:
    spark.conf.set("spark.sql.session.timeZone", zone)
    old = spark.createDataFrame([(text,) for text in instants], "text STRING").coalesce(1)
    old.selectExpr("date(left(text, 10)) day", "array(timestamp(text)) at").write.format(AVRO).save(f"{root}/legacy/{zone}")
for n in range(12):
    spark.sql(f"SELECT {n} n, '9:3{n % 2} é' k").write.format("json").mode("append").save(root + "/source")
source = spark.readStream.schema("n INT, k STRING").option("maxFilesPerTrigger", 1).json(root + "/source")
sink = source.writeStream.format(AVRO).partitionBy("k").option("checkpointLocation", root + "/checkpoint")
sink.trigger(availableNow=True).start(root + "/sink").awaitTermination()
totals = spark.read.format(AVRO).load(root + "/totals").orderBy("year")
print(json.dumps([[row.year, str(row.total)] for row in totals.collect()]))`;

const root = mkdtempSync(join(tmpdir(), 'serdegate-spark-'));
const sorted = async (folder, options?) => (await readLines(join(root, folder), options)).sort();
let totals;

beforeAll(async () => {
  const query =
    'SELECT year, sum(amount) AS total FROM (VALUES (2025, 1.25), (2026, 2.50), (2026, 0.05)) t(year, amount) GROUP BY year';
  const stored = runCli(['sql', query, '--out', join(root, 'totals'), '--partition-by', 'year']);
  expect(stored).toMatchObject({ status: 0 });
  totals = await runSpark(SPARK, [root, CODECS, KEYS, ZONES, INSTANTS]);
});
afterAll(() => rmSync(root, { recursive: true }));

test.each(CODECS)("Spark's %s files read with every value", async (codec) => {
  expect(await sorted(codec)).toEqual([TYPED]);
});

test("Spark's partition folders give their values back", async () => {
  const rows = KEYS.map((k, n) => JSON.stringify({ n, year: 2025 + (n % 2), day: '2026-03-01', k }));
  expect(await sorted('partitioned')).toEqual(rows);
  expect(await sorted('partitioned', { filter: "year = 2026 AND k = 'a/b=c' AND day > '2026-02-28'" })).toEqual([
    rows[1],
  ]);
});

test.each(ZONES)(
  'dates and timestamps that Spark wrote in its legacy calendar, in %s, read as they were',
  async (zone) => {
    const rows = INSTANTS.map((at) => JSON.stringify({ day: at.slice(0, 10), at: [at] }));
    expect(await sorted(`legacy/${zone}`)).toEqual(rows);
    const file = readdirSync(join(root, 'legacy', zone)).find((name) => /^part.*avro$/.test(name))!;
    const { stdout } = runCli(['convert', join(root, 'legacy', zone, file), '--to', 'json']);
    expect(stdout.trim().split('\n')).toEqual(rows);
  },
);

test("a streaming query's folder is read by its log", async () => {
  expect(readdirSync(join(root, 'sink/_spark_metadata'))).toContain('9.compact');
  const partition = join(root, 'sink/k=9%3A30 é');
  const committed = readdirSync(partition).find((name) => /^part.*avro$/.test(name))!;
  copyFileSync(join(partition, committed), join(partition, 'part-00000-uncommitted.c000.snappy.avro'));
  const rows = Array.from({ length: 12 }, (_, n) => JSON.stringify({ n, k: `9:3${n % 2} é` }));
  expect(await sorted('sink')).toEqual(rows.sort());
});

test('files that Spark appended with another schema lose no column', async () => {
  expect((await sorted('evolved')).map((line) => JSON.parse(line))).toEqual(
    expect.arrayContaining([
      { n: 1, old: 'x', added: null },
      { n: 5000000000, old: null, added: true },
    ]),
  );
});

test("SQL keeps the values of Spark's files, and Spark reads what SQL stored", async () => {
  const { stdout } = runCli(['sql', `SELECT * FROM read_files('${root}/snappy', format => 'avro')`]);
  expect(stdout).toBe(`${TYPED}\n`);
  expect(totals).toEqual([
    [2025, '1.25'],
    [2026, '2.55'],
  ]);
});

test('a folder, a glob and a file read from S3', async () => {
  const minio = await startMinio();
  onTestFinished(() => minio.stop());
  Object.assign(process.env, minio.env);
  const Bucket = await minio.createBucket();
  const folder = join(root, 'partitioned');
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => /\.(avro|crc)$/.test(path));
  for (const path of paths) {
    await minio.client.send(new PutObjectCommand({ Bucket, Key: `t/${path}`, Body: readFileSync(join(folder, path)) }));
  }
  const read = async (path) => {
    const { stdout, stderr, status } = runCli([
      'read',
      `s3://${Bucket}/${path}`,
      '--columns',
      'n',
      '--s3-endpoint',
      minio.endpoint,
    ]);
    expect(status, stderr).toBe(0);
    return stdout.match(/\d+/g)?.map(Number).sort();
  };
  expect(await read('t/')).toEqual([0, 1, 2, 3, 4]);
  expect(await read('t/year=*6')).toEqual([1, 3]);
  expect(await read(`t/${paths.find((path) => /k=007\/part/.test(path))}`)).toEqual([0]);
});
