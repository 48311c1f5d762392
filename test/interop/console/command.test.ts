import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseJson } from '../../../src/client/index.js';
import { run } from '../support/install.js';
import {
  BIG,
  BOOKING,
  click,
  copy,
  openFile,
  paste,
  pasteSchema,
  sees,
  textsOf,
  useBrowser,
  useGateway,
} from './browser.js';

const gateway = useGateway();
const visit = useBrowser();

const folder = mkdtempSync(join(tmpdir(), 'serdegate-console-'));
afterAll(() => rmSync(folder, { recursive: true }));

const REVIEW = { review_id: "it's $HOME `id` %s \\n", rating: 5, comment: 'żółw' };
const LARGE = { ...REVIEW, comment: 'x'.repeat(200_000) };
const CSV = `booking_id;check_in;amount\r\n${BIG};2026-03-14;12.50\r\n2;2026-03-15;1.00\r\n`;
const JSON_SCHEMA = '{"type":"object","properties":{"rating":{"type":"integer"}}}';
const note = (...fields) =>
  JSON.stringify({
    type: 'record',
    name: 'Note',
    fields: fields.map((name) => ({ name, type: 'string', default: '' })),
  });

beforeAll(async () => {
  await gateway.register('rated', JSON_SCHEMA, 'JSON');
  await gateway.register('note', note('old'));
  await gateway.register('note', note('new'));
});

const review = (query, body = REVIEW) => gateway.encode({ to: 'avro', subject: 'review', ...query }, body);
const hex = async (bytes) => (await bytes).toString('hex');
const container = () =>
  gateway.encode({ to: 'avro', subject: 'booking', framing: 'container' }, [BOOKING, { ...BOOKING, booking_id: 2 }]);
const user = (framing) => hex(gateway.encode({ to: 'protobuf', subject: 'user.proto', framing }, { username: 'ada' }));

async function pageFor({ view = '', schema, input, file }, refusals?) {
  const page = await visit(`${gateway.url}/ui#inspect?${view}`, refusals);
  const given = await input();
  if (schema) await pasteSchema(page, schema);
  if (file) writeFileSync(join(folder, file), given);
  await (file ? openFile(page, file, given) : paste(page, String(given)));
  await page.getByRole('listbox').waitFor();
  return page;
}

/** As a script, since one argument of `sh -c` could not hold a large record. */
async function runCommand(page) {
  writeFileSync(join(folder, 'command.sh'), await copy(page, 'Copy as curl'));
  return run('sh', ['command.sh'], { cwd: folder });
}

/** What a button copies for each of the page's records. */
async function shown(page, button, count) {
  const texts = [await copy(page, button)];
  while (texts.length < count) {
    await click(page, 'Next');
    texts.push(await copy(page, button));
  }
  return texts;
}

test.each([
  { kind: 'a framed message', input: () => hex(review()) },
  {
    kind: 'a message of an earlier version',
    view: 'subject=note',
    input: () => hex(gateway.encode({ to: 'avro', subject: 'note', version: 1 }, { old: 'o' })),
  },
  { kind: 'raw Avro', view: 'subject=review', input: () => hex(review({ framing: 'raw' })) },
  { kind: 'a single object', input: () => hex(review({ framing: 'single-object' })) },
  { kind: 'a GUID prefix', view: 'subject=review', input: () => hex(review({ framing: 'confluent-guid' })) },
  { kind: 'a framed message under a pasted schema', schema: note('text'), input: () => '0000000063 046869' },
  { kind: 'raw Protobuf', view: 'subject=user.proto', input: () => user('raw') },
  { kind: 'a gRPC frame', view: 'subject=user.proto&framing=grpc', input: () => user('grpc') },
  {
    kind: 'a JSON message',
    input: () => hex(gateway.encode({ to: 'json', subject: 'rated', framing: 'confluent' }, { rating: 1 })),
  },
  { kind: 'lines of base64', count: 2, input: () => review({ batch: 'base64' }, [REVIEW, { ...REVIEW, rating: 1 }]) },
  {
    kind: 'records back to back',
    view: 'subject=review&batch=concatenated',
    count: 2,
    input: () => hex(review({ batch: 'concatenated' }, [REVIEW, { ...REVIEW, rating: 1 }])),
  },
  { kind: 'a large message', input: async () => (await review({}, LARGE)).toString('base64') },
  { kind: 'a container under another subject', view: 'subject=review', file: "-it's.avro", count: 2, input: container },
  { kind: 'a container under a schema that it fits', view: 'subject=note', count: 2, input: () => hex(container()) },
  { kind: 'a file of hex', view: 'input=hex', file: 'dump.txt', input: () => review({ batch: 'hex' }) },
  { kind: 'JSON under a pasted JSON Schema', schema: JSON_SCHEMA, input: () => '{"rating": 1}' },
])('the command for $kind prints the JSON that the page shows', async ({ count = 1, ...input }) => {
  const page = await pageFor(input);
  const printed = (await runCommand(page)).trimEnd().split('\n');
  expect(printed.map(parseJson)).toEqual((await shown(page, 'Copy JSON', count)).map(parseJson));
});

test.each([
  { kind: 'JSON', view: 'subject=review', input: () => JSON.stringify(REVIEW, null, '\t') },
  { kind: 'a large record', view: 'subject=review', input: () => JSON.stringify(LARGE) },
  { kind: 'NDJSON', view: 'subject=user.proto', count: 2, input: () => '{"username":"a"}\n{"username":"b"}' },
  { kind: 'JSON under a JSON Schema', view: 'subject=rated', input: () => '{"rating": 1}' },
  { kind: 'an array with no schema', count: 2, input: () => `[{"id":${BIG}},{"id":2}]` },
  { kind: 'pasted CSV', view: 'subject=booking&framing=single-object', count: 2, input: () => CSV },
  { kind: 'JSON in a file of another name', file: 'log.txt', input: () => '{"id": 1}' },
  { kind: 'gzipped CSV', file: 'stays.csv.gz', count: 2, input: () => gzipSync(CSV) },
])('the command for $kind prints the bytes that the page shows', async ({ count = 1, ...input }) => {
  const page = await pageFor(input);
  const printed = (await runCommand(page)).trimEnd().split('\n');
  expect(printed).toEqual(await shown(page, 'Copy hex', count));
});

test('the command for Protobuf with no schema prints its fields', async () => {
  const page = await pageFor({ input: () => '0a03416461' });
  const [{ parts }] = JSON.parse(await runCommand(page)).sections;
  await textsOf(page, '.part .value').toEqual(parts.map(({ value }) => value));
});

test('the command fails with the error that the page shows', async () => {
  const page = await pageFor({ view: 'subject=review', input: () => '{"review_id": "r", "rating": "many"}' });
  const failure = await runCommand(page).catch((error) => error);
  expect([failure.code, failure.stderr]).toEqual([22, expect.stringContaining('422')]);
  await sees(page, JSON.parse(failure.stdout).detail);
});
