import { expect, test } from 'vitest';
import { ndjson } from '../../../src/client/index.js';
import {
  BIG,
  BOOKING,
  checkLayout,
  choose,
  click,
  MARKUP,
  paste,
  sees,
  textsOf,
  useBrowser,
  useGateway,
  valueIn,
} from './browser.js';

const gateway = useGateway();
const visit = useBrowser();

const FIRST_COLUMN = 'td:first-child';
const dataset = (name, tab = '') => visit(`${gateway.url}/ui#datasets?${new URLSearchParams({ name, tab })}`, [400]);
const describe = async (name) => (await gateway.fetch(`/v1/datasets/${name}`)).json();

async function write(name, query, body) {
  const reply = await gateway.fetch(`/v1/datasets/${name}/records?mode=PERMISSIVE&${query}`, { body });
  expect(reply.status).toBe(200);
}

async function applyFilter(page, filter) {
  await page.getByLabel('Filter').fill(filter);
  await click(page, 'Apply');
}

test('it charts partitions, lists files, filters records and opens a dead letter', async () => {
  const bookings = Array.from({ length: 400 }, (_, index) => ({
    ...BOOKING,
    booking_id: BIG - BigInt(index),
    check_in: `2026-${String(1 + Math.floor(Math.sqrt(index) / 2)).padStart(2, '0')}-14`,
  }));
  const path = { name: 'bookings' };
  const params = {
    path,
    query: { subject: 'booking', partitionBy: 'year(check_in),month(check_in)', mode: 'PERMISSIVE' },
  };
  await gateway.client.POST('/v1/datasets/{name}/records', {
    params,
    body: ndjson([...bookings, { ...BOOKING, amount: MARKUP }]),
  });
  await gateway.client.POST('/v1/datasets/{name}/flush', { params: { path } });
  await gateway.client.POST('/v1/datasets/{name}/records', { params, body: ndjson(Array(9).fill(BOOKING)) });

  const page = await visit(`${gateway.url}/ui#datasets?name=bookings`, [400]);
  await textsOf(page, '.bars .number').toEqual(['4', '12', '29', '28', '36', '44', '52', '60', '68', '76']);
  await page.getByLabel('Filter').fill(`month = 1 AND booking_id >= ${BIG - 1n}`);
  await page.getByLabel('Filter').press('Enter');
  await textsOf(page, 'td:first-child').toEqual([String(BIG), String(BIG - 1n)]);
  await checkLayout(page, 'datasets');
  await page.getByLabel('Filter').fill('amont > 1');
  await click(page, 'Apply');
  await sees(page, 'did you mean');
  await click(page, 'Schema');
  await sees(page, '.schema("booking_id BIGINT');
  await click(page, 'Files');
  await textsOf(page, 'td:first-child').toEqual(
    Array.from({ length: 10 }, (_, n) => expect.stringMatching(`^year=2026/month=${n + 1}/.*avro$`)),
  );
  await click(page, 'Dead letters');
  await sees(page, MARKUP);
  await checkLayout(page, 'datasets-dead-letters');
  await click(page, 'Inspect');
  await sees(page, ', in amount');
});

test('an unchanged filter is applied afresh, and outlasts a reload', async () => {
  await write('fresh', 'subject=review', '{"review_id":"a","rating":5}\n{"review_id":"low","rating":1}');
  const page = await dataset('fresh');
  await applyFilter(page, 'rating > 4');
  await textsOf(page, FIRST_COLUMN).toEqual(['a']);
  await write('fresh', '', '{"review_id":"b","rating":5}');
  await click(page, 'Apply');
  await textsOf(page, FIRST_COLUMN).toEqual(['a', 'b']);
  await page.getByLabel('Filter').fill('rating > 4 AND');
  await page.reload();
  await textsOf(page, FIRST_COLUMN).toEqual(['a', 'b']);
  await valueIn(page, 'Filter').toBe('rating > 4 AND');
});

test('records are deleted by filter only after a dry run', async () => {
  await write('erased', 'subject=review', [1, 2, 5].map((n) => `{"review_id":"r${n}","rating":${n}}`).join('\n'));
  const page = await dataset('erased');
  await applyFilter(page, 'rating < 9');
  await click(page, 'Delete these…');
  await sees(page, 'This will delete 3 records.');
  await applyFilter(page, 'rating < 3');
  await textsOf(page, '[role=status]').toEqual([]);
  await click(page, 'Delete these…');
  await sees(page, 'This will delete 2 records.');
  await checkLayout(page, 'datasets-delete');
  expect((await describe('erased')).records).toBe(3);
  await click(page, 'Delete');
  await sees(page, 'Deleted 2 records.');
  await sees(page, 'No record matches');
  expect((await describe('erased')).records).toBe(1);
});

test('dead letters are replayed, and deleted by filter or all at once', async () => {
  const schema = (type) => `{"type":"record","name":"R","fields":[{"name":"n","type":"${type}"}]}`;
  await gateway.register('counts', schema('int'));
  await write('counts', 'subject=counts', `{"n":${BIG}}\n{"n":"x"}\n{"n":"y"}\n{}`);
  await gateway.register('counts', schema('long'));
  const page = await dataset('counts', 'Dead letters');
  await click(page, 'Replay all');
  await sees(page, 'Wrote 1 record, and rejected 3 dead letters again.');
  await applyFilter(page, "code = 'missing_field'");
  await click(page, 'Delete these…');
  await click(page, 'Delete');
  await sees(page, 'Deleted 1 dead letter.');
  await applyFilter(page, '');
  await click(page, 'Delete all…');
  await sees(page, 'This will delete 2 dead letters.');
  await click(page, 'Delete');
  await sees(page, 'No dead letters');
  await click(page, 'Records');
  await textsOf(page, FIRST_COLUMN).toEqual([String(BIG)]);
});

test('a dead letter is inspected as what it was', async () => {
  await write(
    'rows',
    'subject=booking&from=csv',
    'guests;check_in;booking_id;amount\n1;14/03/2026;1;1,50\nmany;03/04/2026;2;1,50\n',
  );
  const cut = (await gateway.encode({ to: 'avro', subject: 'booking' }, BOOKING)).subarray(0, 16);
  await write('rows', 'batch=hex&from=avro', cut.toString('hex'));
  const page = await dataset('rows', 'Dead letters');
  await page.getByRole('button', { name: 'Inspect' }).first().click();
  await sees(page, 'in guests: line 2, column 1');
  await paste(page, (await page.getByLabel('Message', { exact: true }).inputValue()).replace('many', '2'));
  await textsOf(page, '.part .value').toContain('"2026-04-03"');
  await page.goBack();
  await page.getByRole('button', { name: 'Inspect' }).last().click();
  await sees(page, 'Byte 15, in check_in');
});

test('retention is set after a warning, applied and removed', async () => {
  const stay = (check_in) => JSON.stringify({ booking_id: 1, check_in, amount: '1.00' });
  await write('stays', 'subject=booking', `${stay('2001-01-01')}\n${stay('2999-01-01')}`);
  const page = await dataset('stays', 'Retention');
  await page.getByLabel('Keep for').fill('30d');
  await choose(page, 'Counted from', 'check_in');
  await click(page, 'Save…');
  await sees(page, 'those already stored too');
  await checkLayout(page, 'datasets-retention');
  expect((await describe('stays')).retain).toBeUndefined();
  await click(page, 'Set retention');
  await click(page, 'Expire now');
  await sees(page, /^Deleted \d/);
  expect(await describe('stays')).toMatchObject({ retain: '30d', retainBy: 'check_in', records: 1 });
  await click(page, 'Keep everything');
  await sees(page, 'Records are kept until they are deleted.');
});
