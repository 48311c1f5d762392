import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { avscFile, record } from '../../support/scan.js';
import {
  BIG,
  BOOKING,
  checkLayout,
  choose,
  click,
  MARKUP,
  openFile,
  paste,
  pasteSchema,
  sees,
  textsOf,
  useBrowser,
  useGateway,
  valueIn,
} from './browser.js';

const gateway = useGateway();
const visit = useBrowser();

const VALUES = '.part:not(.framing) .value';
const inspect = (view = '', refusals?) => visit(`${gateway.url}/ui#inspect?${view}`, refusals);

test('it finds the schema of pasted bytes, and bytes and fields light each other up', async () => {
  const message = await gateway.encode({ to: 'avro', subject: 'booking' }, BOOKING);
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

  await paste(page, message.toString('hex', 0, 16));
  await sees(page, 'Byte 15, in check_in');
  expect(await page.locator('.byte-row').nth(1).locator('.hex span:last-child.failing').count()).toBe(1);
  await checkLayout(page, 'inspect-error');
});

test('it fills in a sample, encodes JSON, and marks a mistake in it', async () => {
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
  await paste(page, '{\n  "review_id": "żółw",\n  "ratting": 5\n}');
  await sees(page, 'did you mean `rating`?');
  await textsOf(page, '.failing').toEqual(['"']);
  await checkLayout(page, 'inspect-json');
});

test('it reads a dropped container file', async () => {
  const file = await gateway.encode({ to: 'avro', subject: 'booking', framing: 'container' }, Array(30).fill(BOOKING));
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

test('it reads a message of another registry with a pasted schema, and a large file', async () => {
  const page = await visit(`${gateway.url}/ui`);
  await paste(page, '00 00 00 00 63 04 68 69');
  await sees(page, 'If you have the schema');
  await page.getByLabel('Schema', { exact: true }).selectOption({ label: 'Paste a schema…' });
  await page.getByLabel('Schema text').fill('"string"');
  await textsOf(page, '.part .value').toEqual(['0', '99', '"hi"']);

  await click(page, 'Clear');
  const reviews = Array(1000).fill({ review_id: 'r', rating: 1, comment: `${'x'.repeat(5000)}end` });
  const query = { to: 'avro', subject: 'review', framing: 'container', compression: 'uncompressed' };
  await openFile(page, 'large.avro', await gateway.encode(query, reviews));
  await sees(page, 'to 2,048 of 5,009');
  await click(page, 'Later');
  await click(page, 'Later');
  await textsOf(page, '.byte-row:last-child .hex').toEqual(['64']);
});

test('an option that an error names is set from the error', async () => {
  const page = await inspect('subject=booking', [400, 422]);
  await paste(page, 'booking_id,check_in,amount,year\n1,03/04/2026,1.50,2026');
  await click(page, 'unknownFields=ignore');
  await sees(page, 'may have the day or the month first');
  await checkLayout(page, 'inspect-cure');
  await click(page, 'dateFormat=dd/MM/yyyy');
  await textsOf(page, VALUES).toContain('"2026-04-03"');

  await click(page, 'Clear');
  await choose(page, 'Schema', 'review');
  await openFile(page, 'reviews.csv', Buffer.from('review_id,rating\ncafé,5\n', 'latin1'));
  await click(page, 'Set encoding…');
  await page.keyboard.type('windows-1252');
  await textsOf(page, VALUES).toContain('"café"');
  await checkLayout(page, 'inspect-options');

  await click(page, 'Clear');
  await choose(page, 'Schema', 'review');
  await paste(page, '{"review_id": "r", "rating": 1, "zzz": 1}');
  await click(page, 'unknownFields=ignore');
  await textsOf(page, VALUES).toEqual(['"r"', '1', 'null']);
});

test('a schema is inferred for CSV, gzipped too', async () => {
  const page = await inspect();
  await openFile(page, 'sales.csv.gz', gzipSync(`id;city\n${BIG};Oslo\n2;Rome\n`));
  await textsOf(page, VALUES).toEqual([String(BIG), '"Oslo"']);
  await sees(page, '2 records, none bad');
  await page.getByText('one was inferred').click();
  await checkLayout(page, 'inspect-inferred');
  await click(page, 'Edit it');
  await valueIn(page, 'Schema text').toContain('"city"');
});

test('a framed message that is cut short fails at its field, even where it would read as raw', async () => {
  const fields = [...'abcdef'].map((name) => ({ name, type: 'int' }));
  const page = await inspect();
  await pasteSchema(page, JSON.stringify({ type: 'record', name: 'R', fields }));
  await paste(page, '00 00 00 00 07 02 04');
  await sees(page, 'Byte 7, in c');
  await paste(page, '00 00 00 00 07 02');
  await sees(page, 'Byte 6, in b');
  await click(page, 'Read as raw');
  await textsOf(page, VALUES).toEqual(['0', '0', '0', '0', '-4', '1']);

  // The id of a schema that was loaded from a file is large.
  const prefix = (await gateway.encode({ to: 'avro', subject: 'booking' }, BOOKING)).toString('hex', 0, 5);
  await choose(page, 'Framing', 'Detect');
  await paste(page, `${prefix}020406`);
  await sees(page, 'Byte 8, in d');
});

test('Protobuf with no schema shows its fields, nested, and no error', async () => {
  const page = await inspect();
  await paste(page, '08 96 01 12 07 0a 03 41 64 61 10 07');
  await textsOf(page, VALUES).toEqual(['"150"', '', '"Ada"', '"7"']);
  expect(await page.locator('[role=alert], .failing').count()).toBe(0);
  await checkLayout(page, 'inspect-schemaless');
});

test('hex that ends inside a byte is read, and lines are messages', async () => {
  const hex = (review_id) => gateway.encode({ to: 'avro', subject: 'review', batch: 'hex' }, { review_id, rating: 1 });
  const [long, short] = [String(await hex('12345678')), String(await hex('r'))];
  expect(long.trim()).toHaveLength(32);
  const page = await inspect();
  await paste(page, long.slice(0, 29));
  await sees(page, 'ends inside a byte');
  await sees(page, 'Byte 14, in rating');
  await paste(page, long + short);
  await sees(page, '2 records, none bad');
  await click(page, 'Next');
  await textsOf(page, VALUES).toEqual(['"r"', '1', 'null']);
});

test('all the records are counted and can be reached, and the first bad one is shown', async () => {
  const rows = Array.from({ length: 500 }, (_, n) => `{"review_id":"r${n}","rating":${n % 200 === 137 ? '"bad"' : 1}}`);
  const page = await inspect('subject=review');
  await openFile(page, 'reviews.ndjson', rows.join('\n'));
  await sees(page, '500 records, 2 bad');
  await textsOf(page, VALUES).toContain('"r137"');
  await sees(page, ', in rating');
  await checkLayout(page, 'inspect-many');
  await click(page, 'Record 337');
  await textsOf(page, VALUES).toContain('"r337"');
  await page.getByLabel('Record', { exact: true }).fill('499');
  await textsOf(page, VALUES).toEqual(['"r499"', '1']);
});

test('a file that is cut off says so, and a batch of nothing is no error', async () => {
  const rows = Array.from({ length: 30_000 }, (_, n) => ({ review_id: `review ${n}`, rating: 1 }));
  // Whole blocks must precede the cut, and how many the gateway writes depends on how its input arrives.
  const file = await avscFile(record({ review_id: 'string', rating: 'int' }), rows, 64 * 1024);
  const page = await inspect('', [400]);
  await openFile(page, 'cut.avro', file.subarray(0, -50));
  await sees(page, 'it was cut off');
  await click(page, 'Previous');
  await sees(page, '"review ');

  await click(page, 'Clear');
  await choose(page, 'Schema', 'review');
  await paste(page, '[]');
  await sees(page, '0 records, none bad');
  await textsOf(page, '[role=alert]').toEqual([]);
});

test('JSON is validated against a JSON Schema', async () => {
  const schema = '{"type":"object","properties":{"age":{"type":"integer","minimum":0}},"required":["age"]}';
  await gateway.register('person', schema, 'JSON');
  const page = await inspect('subject=person');
  await paste(page, '{"age": -1}');
  await sees(page, ', in age');
  await paste(page, '{"age": 7}');
  await sees(page, 'person, version 1');
  await checkLayout(page, 'inspect-json-schema');
});

test("another framing's prefix is pointed out", async () => {
  const page = await inspect('subject=user.proto');
  await paste(
    page,
    (await gateway.encode({ to: 'protobuf', subject: 'user.proto', framing: 'grpc' }, { username: 'ada' })).toString(
      'hex',
    ),
  );
  await click(page, 'framing=grpc');
  await textsOf(page, VALUES).toEqual(['"ada"']);
});

test('Clear forgets an error and keeps the focus, and a name is typed without loss', async () => {
  const page = await inspect('', [400, 404, 422]);
  await pasteSchema(page, '{"type": "oops"}');
  await click(page, 'Fill in a sample');
  await page.getByRole('alert').waitFor();
  await click(page, 'Clear');
  await textsOf(page, '[role=alert]').toEqual([]);
  await page.locator('textarea:focus').waitFor();

  await page.keyboard.type('0805');
  await pasteSchema(page, 'syntax = "proto3";\nmessage First { int32 a = 1; }\nmessage Second { int32 b = 1; }');
  await textsOf(page, '.line-numbers').toEqual(['1\n2\n3']);
  await click(page, 'Set message…');
  await page.keyboard.type('Second', { delay: 170 });
  await textsOf(page, '.part .name').toEqual(['b']);
  await valueIn(page, 'Message name').toBe('Second');
});

test('a link cannot make the page store what is pasted', async () => {
  const page = await inspect('subject=review&dataset=stolen');
  await paste(page, '{"review_id": "r", "rating": 1}');
  await sees(page, 'review, version 1');
  expect((await gateway.client.GET('/v1/datasets')).data).toEqual([]);
});

test('schemas come from an outside registry', async () => {
  const front = await startGateway({ registryUrl: gateway.url });
  onTestFinished(() => front.stop());
  const page = await visit(`${front.url}/ui`);
  await paste(page, (await gateway.encode({ to: 'avro', subject: 'booking' }, BOOKING)).toString('base64'));
  await textsOf(page, VALUES).toContain(String(BIG));
  await choose(page, 'Schema', 'user.proto');
  await click(page, 'Fill in a sample');
  await page.getByRole('link', { name: 'user.proto, version 1' }).click();
  await sees(page, 'message User');
  await page.close();
});
