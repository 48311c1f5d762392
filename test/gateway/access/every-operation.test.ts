import { Client, credentials, Metadata } from '@grpc/grpc-js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SCOPES } from '../../../src/base/access.js';
import { loadDefinitions } from '../../../src/grpc/definitions.js';
import { fullNameOf } from '../../../src/grpc/rpc.js';
import { SERVICES } from '../../../src/grpc/services/all.js';
import { standardServices } from '../../../src/grpc/services/standard.js';
import { templateOf } from '../../../src/http/route.js';
import { ROUTES } from '../../../src/http/routes/all.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';

// Every route and RPC is walked, so a new one is held to these rules unless it is added here on purpose.
const OPEN = /^GET \/(healthz|readyz|ui(\/.*)?)$|^grpc\.health\.v1\.Health /;
const CHANGES_NOTHING = [
  /^GET /,
  /^POST \/v1\/datasets\/:name\/verify$/,
  /^POST \/(v1\/(to_avro|to_protobuf|from_avro|from_protobuf|convert|explain|infer))?$/,
  /^POST (\/contexts\/:within)?\/(subjects\/:subject|compatibility\/.*)$/,
  /^serdegate\.v1\.(CodecService \w+|\w+ (Get|Check|Read|Verify)\w*)$/,
  /^grpc\.reflection\./,
  // A statement that creates a dataset is checked for the write scope once it is parsed.
  /^POST \/v1\/sql$|^serdegate\.v1\.DatasetService Query$/,
];
const DESTROYS_OR_CONFIGURES = /^DELETE |^PUT .*\/(config|mode)\b/;

const schemaOf = (field: string) =>
  JSON.stringify({ type: 'record', name: 'R', fields: [{ name: field, type: 'int' }] });
const RECORD = '{"covert_field":1}';

let server: TestGateway;
let client: Client;
let covert: { id: number; guid: string; message: Buffer };

interface Outcome {
  verdict: 'served' | 'unauthenticated' | 'forbidden' | 'failed';
  text: string;
}

async function overHttp(method: string, path: string, key?: string, body?: string | Buffer): Promise<Outcome> {
  const reply = await server.fetch(path, { method, body, headers: key ? { authorization: `Bearer ${key}` } : {} });
  expect(reply.status, `${method} ${path}`).toBeLessThan(500);
  const verdict = reply.ok ? 'served' : ({ 401: 'unauthenticated', 403: 'forbidden' }[reply.status] ?? 'failed');
  return { verdict, text: await reply.text() };
}

function overGrpc({ path, requestSerialize }, request: object, key?: string): Promise<Outcome> {
  const metadata = Metadata.fromHttp2Headers(key ? { authorization: `Bearer ${key}` } : {});
  const stream = client.makeBidiStreamRequest(path, requestSerialize, (bytes) => bytes.toString('latin1'), metadata);
  return stream
    .end(request)
    .toArray()
    .then(
      (replies) => ({ verdict: 'served', text: replies.join() }),
      ({ code, details }) => ({ verdict: { 16: 'unauthenticated', 7: 'forbidden' }[code] ?? 'failed', text: details }),
    );
}

/** Each operation tries to reach what is called `covert`, in each of the ways that it might. */
const routes = ROUTES.map(({ method, url, access }) => ({
  name: `${method} ${url}`,
  access,
  attempt(key?: string) {
    const values = { id: covert.id, guid: covert.guid, version: 1, within: ':.:' };
    const path = templateOf(url).replace(/{(\w+)}/g, (_, name) => values[name] ?? 'covert');
    if (method === 'GET' || method === 'DELETE') return [overHttp(method, path, key)];
    if (!/^\/v1\/(?!datasets\/:name$)/.test(url)) {
      const bodies = [
        { schema: schemaOf('covert_field') },
        { subject: 'covert' },
        { compatibility: 'NONE', mode: 'READONLY' },
      ];
      return bodies.map((body) => overHttp(method, path, key, JSON.stringify(body)));
    }
    return [overHttp(method, `${path}?subject=covert`, key, RECORD), overHttp(method, path, key, covert.message)];
  },
}));

const services = [...SERVICES, ...standardServices(SERVICES)];
const definitions = loadDefinitions(services);
const rpcs = services.flatMap((service) =>
  Object.entries(service.rpcs).map(([method, { access }]) => ({
    name: `${fullNameOf(service)} ${method}`,
    access,
    attempt: (key?: string) =>
      [
        { subject: 'covert', dataset: 'covert', name: 'covert', payloads: [Buffer.from(RECORD)] },
        { subject: 'covert', schema: schemaOf('covert_field') },
        { id: covert.id, payloads: [Buffer.from(RECORD)] },
        { guid: covert.guid, payloads: [covert.message] },
      ].map((request) => overGrpc(definitions[fullNameOf(service)][method], request, key)),
  })),
);

const operations = [...routes, ...rpcs];
const guarded = operations.filter(({ access }) => access !== 'public');

async function verdicts(operation, key?: string) {
  const outcomes: Outcome[] = await Promise.all(operation.attempt(key));
  return [...new Set(outcomes.map(({ verdict }) => verdict))];
}

async function storedState() {
  const paths = ['/schemas?deleted=true', '/config', '/mode', '/config/covert', '/mode/covert', '/v1/datasets/covert'];
  return Promise.all(paths.map((path) => overHttp('GET', path, 'key-admin')));
}

beforeAll(async () => {
  const apiKey = [
    ...SCOPES.map((scope) => `key-${scope} ${scope}`),
    'key-mine admin:mine-',
    'key-mixed read write:mine-',
  ];
  server = await startGateway({ apiKey, logLevel: 'error' });
  client = new Client(server.grpcAddress, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  const register = async (subject, field) => {
    const body = JSON.stringify({ schema: schemaOf(field) });
    return JSON.parse((await overHttp('POST', `/subjects/${subject}/versions`, 'key-write', body)).text);
  };
  const { id, guid } = await register('covert', 'covert_field');
  covert = { id, guid, message: Buffer.from([0, 0, 0, 0, id, 2]) };
  await register('mine-subject', 'n');
  expect((await overHttp('POST', '/v1/datasets/covert/records?subject=covert', 'key-write', RECORD)).verdict).toBe(
    'served',
  );
});
afterAll(async () => {
  client.close();
  await server.stop();
});

test('only health checks and the console are public, and each scope fits what the operation does', () => {
  const misdeclared = operations.filter(({ name, access }) => {
    if (access === 'public') return !OPEN.test(name);
    if (DESTROYS_OR_CONFIGURES.test(name)) return access.scope !== 'admin';
    return access.scope === 'read' && !CHANGES_NOTHING.some((pattern) => pattern.test(name));
  });
  expect(misdeclared.map(({ name }) => name)).toEqual([]);
  expect(guarded.length).toBeGreaterThan(100);
});

test('nothing else is open without a key, with a wrong one, or with a weaker scope', async () => {
  const before = await storedState();
  for (const operation of guarded) {
    expect(await verdicts(operation), operation.name).toEqual(['unauthenticated']);
    expect(await verdicts(operation, 'key-wrong'), operation.name).toEqual(['unauthenticated']);
    const weaker = SCOPES[SCOPES.indexOf(operation.access.scope) - 1];
    if (weaker) expect(await verdicts(operation, `key-${weaker}`), operation.name).toEqual(['forbidden']);
  }
  expect((await overHttp('GET', '/no-such-route')).verdict).toBe('unauthenticated');
  expect(await storedState()).toEqual(before);
});

test('a key for a prefix neither sees nor changes what lies outside it', async () => {
  async function revealing(walked, key: string) {
    const names = [];
    for (const { name, attempt } of walked) {
      const outcomes: Outcome[] = await Promise.all(attempt(key));
      if (outcomes.some(({ verdict, text }) => verdict === 'served' && text.includes('covert'))) names.push(name);
    }
    return names;
  }
  const before = await storedState();
  expect(await revealing(guarded, 'key-mine')).toEqual([]);
  // The same attempts do reach it with a key that may.
  const readers = guarded.filter(({ access }) => access.scope === 'read');
  expect(await revealing(readers, 'key-read')).toEqual(
    expect.arrayContaining([
      'GET /subjects',
      'GET /schemas/ids/:id',
      'GET /schemas/guids/:guid',
      'GET /v1/datasets',
      'POST /v1/from_avro',
      'serdegate.v1.CodecService ConvertStream',
      'serdegate.v1.SchemaService GetSchema',
    ]),
  );
  expect(await storedState()).toEqual(before);
});

describe('a second name in a request', () => {
  const reference = JSON.stringify({
    schema: '["null","R"]',
    references: [{ name: 'R', subject: 'covert', version: 1 }],
  });
  test.each([
    ['key-mine', 'POST', '/v1/to_avro?subject=mine-subject&dataset=mine-data', '{"n":1}', 'served'],
    ['key-mine', 'POST', '/v1/to_avro?id=2', '{"n":1}', 'served'],
    ['key-mine', 'POST', '/v1/to_avro?id=1', RECORD, 'forbidden'],
    ['key-mine', 'POST', '/v1/to_avro?subject=mine-subject&dataset=other', '{"n":1}', 'forbidden'],
    ['key-read', 'POST', '/v1/to_avro?subject=covert&dataset=covert', RECORD, 'forbidden'],
    ['key-mixed', 'POST', '/v1/to_avro?subject=covert&dataset=covert', RECORD, 'forbidden'],
    ['key-mixed', 'POST', '/v1/to_avro?subject=covert&dataset=mine-copy', RECORD, 'served'],
    ['key-mine', 'POST', '/v1/convert?subject=mine-subject&toSubject=covert', '{"n":1}', 'forbidden'],
    ['key-mine', 'POST', '/v1/from_avro?mode=PERMISSIVE&batch=hex', '000000000102', 'forbidden'],
    ['key-mine', 'PUT', '/v1/datasets/mine-other', '{"subject":"covert"}', 'forbidden'],
    ['key-mine', 'POST', '/v1/datasets/mine-other/records?subject=covert', RECORD, 'forbidden'],
    ['key-mine', 'POST', '/subjects/mine-referrer/versions', reference, 'forbidden'],
    ['key-mine', 'POST', '/compatibility/subjects/mine-subject/versions', reference, 'forbidden'],
    ['key-mine', 'GET', '/schemas/ids/1?subject=mine-subject', undefined, expect.not.stringMatching('served')],
  ])('%s: %s %s', async (key, method, path, body, verdict) => {
    expect((await overHttp(method, path, key, body)).verdict).toEqual(verdict);
  });
});
