import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { writeSetting } from '../../src/registry/embedded/settings.js';
import { openRegistry } from '../../src/registry/open.js';
import { openCatalog } from '../../src/store/catalog/catalog.js';
import { optional, record, tempFolder, writeFiles } from './support.js';

/** Starts on a data folder, hands the registry to `use`, and stops. */
async function start(schemas, use, dataDir = tempFolder()) {
  const catalog = await openCatalog({ dataDir });
  const warnings = [];
  try {
    const registry = await openRegistry({
      catalog,
      limits: DEFAULT_LIMITS,
      schemas,
      warn: (text) => warnings.push(text),
    });
    return await use({ ...registry, catalog, warnings });
  } finally {
    await catalog.close();
  }
}

const latest =
  (subject) =>
  async ({ lookup }) => {
    const { id, version } = await lookup.bySubject(subject);
    return { id, version };
  };

const MONEY = 'syntax = "proto3";\npackage acme;\nmessage Money { int64 cents = 1; }\n';
const TREE = {
  'a/order.avsc': record('shop.Order', { id: 'Id', buyer: 'shop.Buyer' }),
  'b/buyer.AVSC': record('shop.Buyer', { id: 'Id' }),
  'z/id.avsc': record('shop.Id', { n: 'int' }),
  'acme/invoice.proto': 'syntax = "proto3";\nimport "acme/money.proto";\nmessage Invoice { acme.Money total = 1; }',
  'acme/money.proto': MONEY,
  'pet.avdl': 'namespace zoo;\nschema Pet;\nrecord Pet { string name; }',
  'README.md': 'not a schema',
  '.git/junk.avsc': 'nor this',
};

test('a tree loads dependencies first, with subjects from its paths', () =>
  start(tempFolder(TREE), async ({ lookup, backend, primary }) => {
    expect((await primary.reader.subjects('')).map(({ subject }) => subject)).toEqual([
      'a/order',
      'acme/invoice.proto',
      'acme/money.proto',
      'b/buyer',
      'pet',
      'z/id',
    ]);
    expect((await backend.version('a/order', 1)).references).toEqual([
      { name: 'shop.Id', subject: 'z/id', version: 1 },
      { name: 'shop.Buyer', subject: 'b/buyer', version: 1 },
    ]);
    expect((await lookup.bySubject('pet')).schema.root.name).toBe('zoo.Pet');
    expect((await lookup.byMessageName('Invoice')).id).toBe((await lookup.bySubject('acme/invoice.proto')).id);
    expect((await backend.register('other', { schema: '"int"' })).id).toBe(1);
  }));

test('ids follow the content, not the history or the way a file was saved', async () => {
  const clean = await start(tempFolder(TREE), latest('a/order'));
  expect(clean.id).toBeGreaterThanOrEqual(2 ** 30);

  const pretty = (text) => JSON.stringify(JSON.parse(text), null, 2).replaceAll('\n', '\r\n');
  const folder = tempFolder({ ...TREE, 'z/id.avsc': record('shop.Id', { n: 'int', m: optional('int') }) });
  const dataDir = tempFolder();
  expect((await start(folder, latest('a/order'), dataDir)).id).not.toBe(clean.id);
  writeFiles(folder, {
    'z/id.avsc': Buffer.from(`\ufeff${pretty(TREE['z/id.avsc'])}`, 'utf16le'),
    'a/order.avsc': `\ufeff${pretty(TREE['a/order.avsc'])}\r\n\r\n`,
  });
  expect(await start(folder, latest('a/order'), dataDir)).toEqual({ id: clean.id, version: 2 });
});

test('an edited file becomes the latest version, and old ids stay readable', async () => {
  const [v1, v2] = [record('R', { a: 'int' }), record('R', { a: 'int', b: optional('int') })];
  const [folder, dataDir] = [tempFolder({ 'r.avsc': v1 }), tempFolder()];
  const first = await start(folder, latest('r'), dataDir);
  expect(await start(folder, latest('r'), dataDir)).toEqual(first);

  writeFiles(folder, { 'r.avsc': v2 });
  expect((await start(folder, latest('r'), dataDir)).version).toBe(2);
  expect((await start(folder, ({ lookup }) => lookup.byId(first.id), dataDir)).source.text).toBe(v1);

  writeFiles(folder, { 'r.avsc': v1 });
  expect(await start(folder, latest('r'), dataDir)).toEqual({ id: first.id, version: 3 });
});

test('an unchanged file does not displace a version registered after it', async () => {
  const [folder, dataDir] = [tempFolder({ 'r.avsc': record('R', { a: 'int' }) }), tempFolder()];
  await start(folder, ({ backend }) => backend.register('r', { schema: record('R', { a: 'long' }) }), dataDir);
  expect(await start(folder, latest('r'), dataDir)).toEqual({ id: 1, version: 2 });
});

test('an incompatible edit warns under the default level, and is refused under a chosen one', async () => {
  const [folder, dataDir] = [tempFolder({ 'r.avsc': record('R', { a: 'int' }) }), tempFolder()];
  await start(folder, latest('r'), dataDir);
  writeFiles(folder, { 'r.avsc': record('R', { a: 'string' }) });
  const chooseLevel = async ({ catalog, warnings }) => {
    await writeSetting(catalog.db, '', 'config', { compatibilityLevel: 'BACKWARD' });
    return warnings;
  };
  expect(await start(folder, chooseLevel, dataDir)).toEqual([expect.stringMatching(/cannot read version 1 at a/)]);
  writeFiles(folder, { 'r.avsc': record('R', { a: 'boolean' }) });
  await expect(start(folder, latest('r'), dataDir)).rejects.toThrow(/r\.avsc: .*incompatible/);
});

test('a mounted ConfigMap loads each file once', async () => {
  const folder = tempFolder({ '..2027_01_01/r.avsc': '"int"' });
  symlinkSync('..2027_01_01', join(folder, '..data'));
  symlinkSync('..data/r.avsc', join(folder, 'r.avsc'));
  expect(await start(folder, ({ primary }) => primary.reader.subjects(''))).toMatchObject([{ subject: 'r' }]);
});

test.each([
  [{ 'a.avsc': '{"type":' }, /a\.avsc: the schema is not JSON/],
  [{ 'a.avsc': record('A', { b: 'Missing' }) }, /a\.avsc: .*Missing/],
  [{ 'a.avsc': record('A', { b: 'B' }), 'b.avsc': record('B', { a: 'A' }) }, /depend on each other: .*a\.avsc -> /],
  [{ 'a.avsc': record('A', { b: 'B' }), 'b.avsc': record('B', {}), 'c.avsc': record('B', {}) }, /both .*b\.avsc and/],
  [{ 'a.avsc': '"int"', 'a.avdl': 'schema int;' }, /share one subject/],
  [{ 'a.proto': 'syntax = "proto3"; import "gone.proto";' }, /a\.proto: .*gone\.proto/],
  [{ 'a.avsc': Buffer.from('{"type":"int","doc":"caf\xe9"}', 'latin1') }, /a\.avsc is not UTF-8 text/],
])('a faulty folder is refused, naming the file: %#', (files, message) =>
  expect(start(tempFolder(files), () => {})).rejects.toThrow(message),
);

test('a missing folder is named', () =>
  expect(start('no/such/folder', () => {})).rejects.toThrow('no/such/folder is not a folder'));

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';

test('JSON Schemas are registered with the files that they refer to, and other JSON is left alone', async () => {
  const properties = {
    total: { $ref: '../common/money.json' },
    state: { $ref: 'urn:shop:state' },
    code: { $ref: 'urn:shop:order#/definitions/code' },
  };
  const order = { $schema: DRAFT_7, $id: 'urn:shop:order', properties, definitions: { code: { type: 'string' } } };
  const folder = tempFolder();
  writeFiles(folder, {
    'shop/order.json': JSON.stringify(order).replace('../common/', '..\\/common\\/'),
    'common/money.json': '{"properties":{"cents":{"type":"integer"}}}',
    'state.json': '{"$id":"urn:shop:state","enum":["new"]}',
    'sample.json': '{"type":"Feature","properties":{"name":"x"}}',
    'broken.json': '{',
  });
  await start(folder, async ({ lookup, backend }) => {
    expect((await backend.version('shop/order', 'latest')).references).toEqual([
      { name: '../common/money.json', subject: 'common/money', version: 1 },
      { name: 'urn:shop:state', subject: 'state', version: 1 },
    ]);
    await expect(lookup.bySubject('sample')).rejects.toThrow('not found');
  });
});

test.each([
  [{ 'a.json': `{"$schema":"${DRAFT_7}","type":"banana"}` }, /a\.json.*banana/],
  [{ 'a.schema.json': '{' }, /a\.schema\.json/],
  [{ 'a.json': '{"type":"object","$ref":"b.json"}', 'b.json': '{"$ref":"a.json"}' }, /depend on each other/],
  [{ 'a.json': '{"type":"object"}', 'a.avsc': '"int"' }, /share one subject/],
])('a fault among JSON Schemas refuses the start: %j', async (files, message) => {
  const folder = tempFolder();
  writeFiles(folder, files);
  await expect(start(folder, () => {})).rejects.toThrow(message);
});
