import { afterEach, beforeEach, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { importRegistry } from '../../../src/registry/upstream/import.js';
import { UpstreamRegistry } from '../../../src/registry/upstream/upstream.js';
import { INVOICE, MONEY, MONEY_REFERENCE, PROTOBUF, registryClient } from '../../http/registry/client.js';
import { startGateway } from '../../support/gateway.js';
import { record } from '../support.js';

let gateways;
let from;
let to;
beforeEach(async () => {
  gateways = [await startGateway(), await startGateway()];
  [from, to] = gateways.map(({ url }) => registryClient(url));
});
afterEach(() => Promise.all(gateways.map((gateway) => gateway.stop())));

function run() {
  const [source, target] = gateways.map(({ url }, i) => new UpstreamRegistry({ url, write: i === 1 }, DEFAULT_LIMITS));
  return importRegistry(source, target);
}

async function contents(api) {
  const versions = await api.get('/schemas?subjectPrefix=:*:&deleted=true');
  const scopes = ['', '/:.dev:', ...versions.map(({ subject }) => `/${encodeURIComponent(subject)}`)];
  const settings = await Promise.all(scopes.flatMap((scope) => [api.get(`/config${scope}`), api.get(`/mode${scope}`)]));
  return { versions: versions.map(({ ts, ...rest }) => rest), settings };
}

test('a registry is copied whole, and again as it grows', async () => {
  await from.put('/config', { compatibility: 'NONE' });
  await from.register('acme/money.proto', MONEY, PROTOBUF);
  await from.register('a-invoice', INVOICE, { ...PROTOBUF, references: [MONEY_REFERENCE] });
  for (const type of ['int', 'string', 'long', 'bytes']) await from.register('s', record('R', { a: type }));
  await from.register('j', '{"type":"object"}', {
    schemaType: 'JSON',
    metadata: { properties: { owner: 'me' } },
    ruleSet: { domainRules: [{ name: 'r' }] },
  });
  await from.register(':.dev:s', '"int"');
  await from.register('gone', '"double"');
  const deletions = [
    's/versions/1',
    's/versions/2',
    's/versions/2?permanent=true',
    'a-invoice',
    'acme%2Fmoney.proto',
    'gone',
    'gone?permanent=true',
  ];
  for (const path of deletions) await from.delete(`/subjects/${path}`);
  await from.put('/config/s', { compatibility: 'FULL', normalize: true });
  await from.put('/config/:.dev:', { compatibility: 'FORWARD' });
  await from.put('/mode/s', { mode: 'READONLY' });

  expect(await run()).toEqual({ subjects: 5, copied: 7, present: 0, failures: [] });
  expect(await contents(to)).toEqual(await contents(from));
  expect((await to.get('/schemas/ids/7?fetchMaxId=true')).maxId).toBe(8);

  await from.register('later', '"float"');
  await from.delete('/subjects/j');
  await from.put('/mode', { mode: 'READONLY' });
  expect(await run()).toEqual({ subjects: 6, copied: 1, present: 7, failures: [] });
  expect(await contents(to)).toEqual(await contents(from));
  expect((await run()).failures).toEqual([]);
});

test('an id that holds another schema is reported and left alone, and so is what refers to it', async () => {
  for (const subject of ['a', 'b']) await from.register(subject, record(subject, {}));
  await from.register('c', record('c', { a: 'a' }), { references: [{ name: 'a', subject: 'a', version: 1 }] });
  await to.register('a', record('a', { other: 'int' }));
  expect(await run()).toMatchObject({
    copied: 1,
    failures: [expect.stringMatching(/^version 1 of "a": /), expect.stringMatching(/^version 1 of "c": it refers to/)],
  });
  expect((await to.get('/schemas/ids/1')).schema).toContain('other');
  expect(await to.get('/mode/a?defaultToGlobal=true')).toEqual({ mode: 'READWRITE' });
});
