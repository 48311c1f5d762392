import { expect, test } from 'vitest';
import { BIG, checkLayout, choose, click, MARKUP, sees, textsOf, useBrowser, useGateway, valueIn } from './browser.js';

const gateway = useGateway();
const visit = useBrowser();

const record = (...fields) =>
  JSON.stringify({ type: 'record', name: 'R', fields: fields.map((name) => ({ name, type: 'int', default: 0 })) });
const versionsOf = async (subject) => (await gateway.fetch(`/subjects/${subject}/versions`)).json();
const schemas = (view, refusals = [404]) => visit(`${gateway.url}/ui#schemas?${new URLSearchParams(view)}`, refusals);

async function check(page, text) {
  await page.getByLabel('Schema text').fill(text);
  await click(page, 'Check compatibility');
}

test('it gives a verdict before registering, then compares and searches', async () => {
  const schema = (...fields) =>
    `{"type":"record","name":"Order","fields":[{"name":"id","type":"long"}${fields.join('')}]}`;
  const page = await visit(`${gateway.url}/ui#schemas`, [404]);
  await page.getByRole('link', { name: 'New subject' }).click();
  await page.getByLabel('Subject', { exact: true }).fill(`orders/${MARKUP}`);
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

test('a new subject whose name exists is shown as its next version', async () => {
  await gateway.register('taken', record('a'));
  const page = await schemas({ tab: 'New subject' });
  await page.getByLabel('Subject', { exact: true }).fill('taken');
  await check(page, record('b'));
  await sees(page, '“taken” exists, and its latest version is 1. This will become its next version.');
  await textsOf(page, 'del').toEqual([expect.stringContaining('"a"')]);
});

test('the verdict is against the true latest, and nothing is registered over a version that was not seen', async () => {
  await gateway.register('busy', record('a'));
  const page = await schemas({ name: 'busy', tab: 'New version' });
  await page.getByLabel('Schema text').waitFor();
  await gateway.register('busy', record('a', 'second'));
  await check(page, record('a', 'mine'));
  await textsOf(page, 'del').toEqual([expect.stringContaining('second')]);
  await gateway.register('busy', record('a', 'third'));
  await click(page, 'Register');
  await sees(page, 'nothing was registered');
  await textsOf(page, 'del').toEqual([expect.stringContaining('third')]);
  expect(await versionsOf('busy')).toEqual([1, 2, 3]);

  await check(page, record('a'));
  await sees(page, 'This is version 1 of “busy”. Registering it would change nothing, and version 3 would stay');
  expect(await page.getByRole('button', { name: 'Register' }).isDisabled()).toBe(true);
});

test('a refusal takes the verdict away', async () => {
  await gateway.register('frozen', record('a'));
  const page = await schemas({ name: 'frozen', tab: 'New version' }, [404, 422]);
  await check(page, record('a', 'b'));
  await sees(page, 'Compatible.');
  await gateway.fetch('/mode/frozen', { method: 'PUT', json: { mode: 'READONLY' } });
  await click(page, 'Register');
  await page.getByRole('alert').waitFor();
  expect(await page.getByText('Compatible.').count()).toBe(0);
});

test('the imports of a .proto file resolve to subjects', async () => {
  await gateway.register('money.proto', 'syntax = "proto3"; message Money { int64 cents = 1; }', 'PROTOBUF');
  await gateway.register('places', 'syntax = "proto3"; message Place { string city = 1; }', 'PROTOBUF');
  const page = await schemas({ tab: 'New subject' });
  await page.getByLabel('Subject', { exact: true }).fill('trip');
  await choose(page, 'Format', 'Protobuf');
  await check(
    page,
    `syntax = "proto3";\nimport "money.proto";\nimport "geo/place.proto";\nimport "google/protobuf/timestamp.proto";
message Trip { Money price = 1; Place to = 2; google.protobuf.Timestamp at = 3; }`,
  );
  await sees(page, 'Choose the subject that holds “geo/place.proto”');
  await page.getByLabel('From subject').nth(1).selectOption('places');
  await click(page, 'Check compatibility');
  await sees(page, 'This will start the new subject');
  await checkLayout(page, 'schemas-imports');
  await click(page, 'Register');
  await textsOf(page, 'p.muted a').toEqual(['money.proto', 'places']);
});

test('the view and the draft outlast Reload, Back and another page', async () => {
  await gateway.register('kept', record('a'));
  await gateway.register('kept', record('a', 'b'));
  const page = await schemas({ name: 'kept' });
  await choose(page, 'Version', '1');
  await click(page, 'New version');
  await page.getByLabel('Schema text').fill('my draft');
  await page.getByRole('link', { name: 'Streams' }).click();
  await page.getByRole('link', { name: 'Schemas' }).click();
  await valueIn(page, 'Schema text').toBe('my draft');
  await page.reload();
  await valueIn(page, 'Schema text').toBe('my draft');
  for (const _ of ['streams', 'draft', 'version']) await page.goBack();
  await valueIn(page, 'Version').toBe('1');
});

test('a search finds a field past the first thousand subjects, and in a context', async () => {
  await gateway.register(':.staging:orders', record('in_context'));
  await gateway.register('zz-last', record('past_the_page'));
  for (let batch = 0; batch < 11; batch++) {
    await Promise.all(Array.from({ length: 100 }, (_, n) => gateway.register(`many-${batch}-${n}`, '"int"')));
  }
  const page = await schemas({ search: 'past_the_page' });
  await textsOf(page, '.names li span').toEqual(['zz-last']);
  await page.getByRole('searchbox').fill('in_context');
  await page.getByRole('link', { name: ':.staging:orders' }).click();
  await textsOf(page, 'pre').toEqual([expect.stringContaining('in_context')]);
});
