import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { beforeAll, expect, test } from 'vitest';
import { BIG, BOOKING, checkLayout, click, MARKUP, sees, textsOf, useBrowser, useGateway, valueIn } from './browser.js';

const gateway = useGateway();
const visit = useBrowser();

beforeAll(async () => {
  const write = (name, query, body) =>
    gateway.client.POST('/v1/datasets/{name}/records', { params: { path: { name }, query }, body });
  await write('bookings', { subject: 'booking', partitionBy: 'year(check_in)' }, BOOKING);
  await write('reviews-eu', { subject: 'review' }, { review_id: MARKUP, rating: 5 });
});

async function runQuery(page, query) {
  await page.getByLabel('Query').fill(query);
  await page.getByLabel('Query').press('Control+Enter');
}

async function downloaded(page, button) {
  const [file] = await Promise.all([page.waitForEvent('download'), click(page, button)]);
  return file.path();
}

test('it lists tables and their columns, and shows rows exactly', async () => {
  const page = await visit(`${gateway.url}/ui#sql`, [400]);
  await textsOf(page, '.columns dt').toEqual(['booking_id', 'check_in', 'amount', 'guests', 'created_at', 'year']);
  await sees(page, 'DECIMAL(10,2)');
  await click(page, 'Run');
  await textsOf(page, 'td').toEqual([String(BIG), '2026-03-14', '12.50', '1', 'null', '2026']);
  await checkLayout(page, 'sql');

  await page.getByRole('link', { name: 'reviews-eu' }).click();
  await textsOf(page, '.columns dt').toEqual(['review_id', 'rating', 'comment']);
  await click(page, 'Run');
  await textsOf(page, 'td').toEqual([MARKUP, '5', 'null']);

  await runQuery(page, 'SELECT\n  amont FROM bookings');
  await sees(page.getByRole('alert'), 'amont');
  await checkLayout(page, 'sql-error');
  await page.reload();
  await valueIn(page, 'Query').toBe('SELECT\n  amont FROM bookings');
});

test('downloads have all the rows, where the page has the first', async () => {
  const page = await visit(`${gateway.url}/ui#sql`);
  await runQuery(page, `SELECT ${BIG} - range AS id FROM range(2500)`);
  await sees(page, 'The first 1,000 rows');
  const lines = readFileSync(await downloaded(page, 'Download CSV'), 'utf8')
    .trimEnd()
    .split('\n');
  expect([lines.length, lines[0], lines[1]]).toEqual([2501, 'id', String(BIG)]);

  const duckDb = await DuckDBInstance.create();
  const path = await downloaded(page, 'Download Parquet');
  const read = await (await duckDb.connect()).runAndReadAll('SELECT count(*), max(id) FROM read_parquet($1)', [path]);
  expect(read.getRows()).toEqual([[2500n, BIG]]);
  duckDb.closeSync();
});

test('a table that is created joins the list', async () => {
  const page = await visit(`${gateway.url}/ui#sql`);
  await runQuery(page, 'CREATE TABLE stays USING AVRO AS SELECT booking_id FROM bookings');
  await textsOf(page, '.names li span').toContain('stays');
  expect(await page.getByRole('button', { name: 'Download CSV' }).count()).toBe(0);
});

test('a query can be stopped, and a download that fails midway is not saved', async () => {
  const page = await visit(`${gateway.url}/ui#sql`, [400, 422, 'net::ERR_']);
  await runQuery(page, 'SELECT max(hash(range)) FROM range(1000000000000)');
  await click(page, 'Stop');
  await runQuery(page, "SELECT if(range < 300000, range, error('late')) AS n FROM range(400000)");
  await sees(page, 'The first 1,000 rows');
  let files = 0;
  page.on('download', () => files++);
  await click(page, 'Download CSV');
  await sees(page, 'The query failed');
  expect(files).toBe(0);
});
