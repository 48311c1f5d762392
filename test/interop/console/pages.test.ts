import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createClient, ndjson } from '../../../src/client/index.js';
import { startGateway } from '../../support/gateway.js';
import { run } from '../support/install.js';
import { checkLayout, click, sees, textsOf, useBrowser } from './browser.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const BIG = 9223372036854775807n;
const BOOKING = { booking_id: BIG, check_in: '2026-03-14', amount: '12.50' };

const visit = useBrowser();
const folder = mkdtempSync(join(tmpdir(), 'serdegate-console-'));
const inbox = join(folder, 'inbox');
let gateway;
let client;

beforeAll(async () => {
  mkdirSync(inbox);
  const streams = { reviews: { files: { path: inbox, settleTime: '0s' }, subject: 'review' } };
  gateway = await startGateway({ schemas: 'examples/schemas', streams });
  client = createClient({ baseUrl: gateway.url });
});
afterAll(async () => {
  await gateway?.stop();
  rmSync(folder, { recursive: true });
});

const encoded = async (query, body) =>
  Buffer.from((await client.POST('/v1/convert', { params: { query }, body })).data);
const paste = (page, text) => page.getByLabel('Message', { exact: true }).fill(text);
const copied = (page) => page.evaluate('navigator.clipboard.readText()');

test('Inspect finds the schema of pasted bytes, and bytes and fields light each other up', async () => {
  const message = await encoded({ to: 'avro', subject: 'booking' }, BOOKING);
  const page = await visit(`${gateway.url}/ui`);
  await sees(page, 'What do these bytes say?');
  await checkLayout(page, 'inspect-empty');
  await paste(page, message.toString('base64'));
  await sees(page, 'booking, version 1');
  await page.getByRole('option', { name: 'booking_id' }).hover();
  await textsOf(page, '.part.lit .value').toEqual([String(BIG)]);
  await textsOf(page, '.hex .lit').toEqual(['fe', ...Array(8).fill('ff'), '01']);
  await page.locator('.hex span').nth(15).hover();
  await textsOf(page, '.part.lit .value').toEqual(['"2026-03-14"']);
  await page.getByRole('listbox').press('ArrowDown');
  await textsOf(page, '.part.lit .value').toEqual(['"12.50"']);

  await click(page, 'Copy as curl');
  expect(await run('sh', ['-c', await copied(page)])).toContain(`"booking_id":${BIG}`);

  await paste(page, message.toString('hex', 0, 16));
  await sees(page, 'Byte 15, in check_in');
  expect(await page.locator('.byte-row').nth(1).locator('.hex span:last-child.failing').count()).toBe(1);
  await checkLayout(page, 'inspect-error');
});

test('Inspect fills in a sample, encodes JSON, and marks a mistake in it', async () => {
  const page = await visit(`${gateway.url}/ui`);
  await click(page, 'Try an example');
  await sees(page, '9007199254740993');
  await checkLayout(page, 'inspect-example');
  await page.getByLabel('Schema', { exact: true }).selectOption('user.proto');
  await click(page, 'Fill in a sample');
  await sees(page, 'message indexes');
  await page.getByRole('option', { name: 'username' }).hover();
  await checkLayout(page, 'inspect-protobuf');

  await page.getByLabel('Schema', { exact: true }).selectOption('review');
  const review = { review_id: `it's $HOME`, rating: 5, comment: MARKUP };
  await paste(page, JSON.stringify(review));
  await page.locator('.part').getByText(MARKUP).waitFor();
  await click(page, 'Copy as curl');
  const hex = await run('sh', ['-c', `${(await copied(page)).replace(' -o message.bin', '')} | od -An -v -tx1`]);
  expect(hex.replace(/\s/g, '')).toBe((await encoded({ to: 'avro', subject: 'review' }, review)).toString('hex'));

  await paste(page, '{\n  "review_id": "żółw",\n  "ratting": 5\n}');
  await sees(page, 'did you mean `rating`?');
  await textsOf(page, '.failing').toEqual(['"']);
  await checkLayout(page, 'inspect-json');
});

test('Inspect reads a dropped container file', async () => {
  const file = await encoded({ to: 'avro', subject: 'booking', framing: 'container' }, Array(30).fill(BOOKING));
  const page = await visit(`${gateway.url}/ui`);
  await sees(page, 'What do these bytes say?');
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], 'bookings.avro'));
      return transfer;
    },
    [...file],
  );
  await page.dispatchEvent('main', 'drop', { dataTransfer });
  await sees(page, String(BIG));
  await click(page, 'File');
  await sees(page, '"snappy"');
  await checkLayout(page, 'inspect-file');
});

test('Inspect reads a message of another registry with a pasted schema, and a large file', async () => {
  const page = await visit(`${gateway.url}/ui`);
  await paste(page, '00 00 00 00 63 04 68 69');
  await sees(page, 'If you have the schema');
  await page.getByLabel('Schema', { exact: true }).selectOption({ label: 'Paste a schema…' });
  await page.getByLabel('Schema text').fill('"string"');
  await textsOf(page, '.part .value').toEqual(['0', '99', '"hi"']);

  await click(page, 'Clear');
  const reviews = Array(1000).fill({ review_id: 'r', rating: 1, comment: `${'x'.repeat(5000)}end` });
  const query = { to: 'avro', subject: 'review', framing: 'container', compression: 'uncompressed' };
  const path = join(folder, 'large.avro');
  writeFileSync(path, await encoded(query, reviews));
  await page.locator('[type=file]').setInputFiles(path);
  await sees(page, 'to 2,048 of 5,009');
  await click(page, 'Later');
  await click(page, 'Later');
  await textsOf(page, '.byte-row:last-child .hex').toEqual(['64']);
});

test('Schemas gives a verdict before registering, then compares and searches', async () => {
  const schema = (...fields) =>
    `{"type":"record","name":"Order","fields":[{"name":"id","type":"long"}${fields.join('')}]}`;
  const page = await visit(`${gateway.url}/ui#schemas`);
  await page.getByRole('link', { name: 'New subject' }).click();
  await page.getByLabel('Subject').fill(`orders/${MARKUP}`);
  async function propose(text, verdict) {
    await page.getByLabel('Schema text').fill(text);
    expect(await page.getByRole('button', { name: 'Register' }).isDisabled()).toBe(true);
    await click(page, 'Check compatibility');
    await page.getByText(verdict, { exact: true }).waitFor();
  }
  await propose(schema(), 'Compatible.');
  await click(page, 'Register');
  await click(page, 'New version');
  await propose(schema(',{"name":"coupon","type":"long"}'), 'Not compatible.');
  await textsOf(page, '[role=status] li').toEqual([expect.stringContaining('coupon')]);
  expect(await page.getByRole('button', { name: 'Register' }).isDisabled()).toBe(true);
  await checkLayout(page, 'schemas-verdict');
  await propose(schema(`,{"name":"coupon","type":"long","default":${BIG}}`), 'Compatible.');
  await click(page, 'Register');
  await sees(page, 'Avro · v2');
  await checkLayout(page, 'schemas-version');
  await click(page, 'Compare');
  await textsOf(page, 'ins').toEqual([expect.stringContaining(`"default": ${BIG}`)]);
  await checkLayout(page, 'schemas-diff');

  await page.getByRole('searchbox').fill('check_in');
  await textsOf(page, '.names li span').toEqual(['booking']);
  await page.locator('.names li a').press('Enter');
  await click(page, 'Inspect a sample');
  await sees(page, 'booking, version 1');
});

test('Datasets charts partitions, lists files, filters records and opens a dead letter', async () => {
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
  await client.POST('/v1/datasets/{name}/records', {
    params,
    body: ndjson([...bookings, { ...BOOKING, amount: MARKUP }]),
  });
  await client.POST('/v1/datasets/{name}/flush', { params: { path } });
  await client.POST('/v1/datasets/{name}/records', { params, body: ndjson(Array(9).fill(BOOKING)) });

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
  await textsOf(page, 'td:first-child').toEqual(Array(10).fill(expect.stringMatching(/^year=2026.*avro$/)));
  await click(page, 'Dead letters');
  await sees(page, MARKUP);
  await checkLayout(page, 'datasets-dead-letters');
  await click(page, 'Inspect');
  await sees(page, ', in amount');
});

test('Streams charts a rate, and pauses and resumes', async () => {
  const page = await visit(`${gateway.url}/ui#streams`);
  await textsOf(page, '[role=status]').toEqual(['running']);
  writeFileSync(join(inbox, 'a.ndjson'), '{"review_id":"r","rating":5}\n'.repeat(1200));
  await textsOf(page, '.stats dd').toContain('1,200');
  await page
    .locator('.time-chart')
    .first()
    .getByText(/^peak [1-9]/)
    .waitFor();
  await click(page, 'Pause');
  await textsOf(page, '[role=status]').toEqual(['paused']);
  expect((await client.GET('/v1/streams')).data[0].state).toBe('paused');
  await click(page, 'Resume');
  await textsOf(page, '[role=status]').toEqual(['running']);
  await checkLayout(page, 'streams');
});

test('an empty gateway asks for its key, and then says what to do next', async () => {
  const guarded = await startGateway({ apiKey: ['the-key'] });
  try {
    const page = await visit(`${guarded.url}/ui#schemas`, [401]);
    await sees(page, 'This gateway needs a key.');
    await checkLayout(page, 'key');
    await page.keyboard.type('wrong\n');
    await sees(page, 'The gateway refused this key.');
    await page.getByLabel('Key or token').fill('the-key');
    await page.keyboard.press('Enter');
    await sees(page, 'Register your first schema');
    for (const name of ['Datasets', 'Streams']) {
      await page.getByRole('link', { name }).press('Enter');
      await sees(page, `No ${name.toLowerCase()} yet`);
      await checkLayout(page, `${name.toLowerCase()}-empty`);
    }
    await click(page, 'Theme');
    await page.reload();
    await sees(page, 'No streams yet');
    expect(await page.evaluate('getComputedStyle(document.documentElement).colorScheme')).toBe('dark');
    await page.close();
  } finally {
    await guarded.stop();
  }
});
