import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { status } from '@grpc/grpc-js';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { fingerprintOf } from '../../../src/schema/avro/fingerprint.js';
import { parseAvroType } from '../../../src/schema/avro/parse.js';
import { INVOICE, MONEY, MONEY_REFERENCE, PROTOBUF, refusal, registryClient } from '../../http/registry/client.js';
import { startGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { optional, record, tempFolder } from '../support.js';

const V1 = record('R', { a: 'int' });
const V2 = record('R', { a: 'int', b: optional('int') });

let origin;
let originApi;
/** Stands between the gateways: it notes each request, and `fault` may answer in the origin's place. */
let link;

beforeEach(async () => {
  origin = await startGateway();
  originApi = registryClient(origin.url);
  const server = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    link.requests.push({ method, url, authorization: headers.authorization });
    if (link.fault) return link.fault(outgoing);
    const passed = request(origin.url + url, { method }, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode)));
    incoming.pipe(passed);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  link = { server, url: `http://127.0.0.1:${server.address().port}`, requests: [] };
});

afterEach(() => {
  vi.useRealTimers();
  link.server.close().closeAllConnections();
  return origin.stop();
});

async function startFront(settings = {}) {
  const front = await startGateway({ registryUrl: link.url, ...settings });
  onTestFinished(() => front.stop());
  const encode = async (subject, json) => {
    const reply = await front.fetch(`/v1/to_avro?subject=${subject}`, { json });
    return Buffer.from(await reply.arrayBuffer()).toString('hex');
  };
  const decode = (hex) => front.fetch('/v1/from_avro', { body: Buffer.from(hex, 'hex') });
  return { ...front, api: registryClient(front.url), lookup: front.gateway.registry.lookup, encode, decode };
}

function skipAhead(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms, shouldAdvanceTime: true });
}

test('a subject with a slash is requested as one segment', async () => {
  await originApi.register('acme/money.proto', MONEY, PROTOBUF);
  await originApi.register('invoice', INVOICE, { ...PROTOBUF, references: [MONEY_REFERENCE] });
  const front = await startFront();
  const reply = await front.fetch('/v1/to_protobuf?subject=invoice', { json: { total: { cents: 5 } } });
  expect(Buffer.from(await reply.arrayBuffer()).toString('hex')).toBe('00000000020012020805');
  expect(link.requests.map(({ url }) => url)).toContain('/subjects/acme%2Fmoney.proto/versions/1?deleted=true');
  expect(await front.api.get('/subjects/acme%2Fmoney.proto/versions')).toEqual([1]);
  expect((await front.fetch('/v1/to_protobuf?subject=acme/money.proto', { json: {} })).status).toBe(200);
});

test('latest moves at once through the gateway, and otherwise within the stated time', async () => {
  const front = await startFront({ registryWrite: true });
  await front.api.register('s', V1);
  expect(await front.encode('s', { a: 1 })).toBe('000000000102');
  await front.api.register('s', V2);
  expect(await front.encode('s', { a: 1 })).toBe('00000000020200');

  await originApi.register('s', record('R', { a: 'long' }));
  expect(await front.encode('s', { a: 1 })).toBe('00000000020200');
  skipAhead(30_000);
  expect(await front.encode('s', { a: 1 })).toBe('000000000302');
  expect(await (await front.decode('000000000102')).json()).toEqual({ a: 1 });
});

test.each([
  ['503', (reply) => reply.writeHead(503).end()],
  ['refused credentials', (reply) => reply.writeHead(401).end('{"error_code":40101,"message":"no"}')],
  ["a proxy's 404", (reply) => reply.writeHead(404).end('<h1>Not found</h1>')],
  ['a 404 about the route', (reply) => reply.writeHead(404).end('{"error_code":404,"message":"HTTP 404"}')],
  ['a login page', (reply) => reply.end('<html>Sign in</html>')],
  ['a cut connection', (reply) => reply.destroy()],
])('an outage (%s) is a 503, cached schemas go on working, and it heals', async (_, fault) => {
  for (const schema of [V1, V2]) await originApi.register('s', schema);
  await originApi.register('t', '"int"');
  const front = await startFront();
  await front.decode('000000000102');
  await front.encode('s', { a: 1 });
  await front.api.get('/schemas/ids/1');

  link.fault = fault;
  skipAhead(3_600_000);
  const reply = await front.decode('000000000302');
  expect([reply.status, (await reply.json()).code]).toEqual([503, 'registry_unavailable']);
  expect(await (await front.decode('000000000102')).json()).toEqual({ a: 1 });
  expect(await front.encode('s', { a: 1 })).toBe('00000000020200');
  expect(await (await front.decode('00000000020200')).json()).toEqual({ a: 1, b: null });
  expect(await front.api.get('/schemas/ids/1')).toMatchObject({ schema: V1 });

  link.fault = undefined;
  expect(await (await front.decode('000000000302')).json()).toBe(1);
  expect((await front.decode('000000000902')).status).toBe(404);
});

test('an outage is UNAVAILABLE over gRPC, and no bad record under PERMISSIVE', async () => {
  const front = await startFront();
  link.fault = (reply) => reply.writeHead(503).end();
  const client = grpcClient(front.grpcAddress, 'CodecService');
  onTestFinished(() => client.close());
  const payloads = [Buffer.from('000000000102', 'hex')];
  await expect(client.call('FromAvro', { payloads })).rejects.toMatchObject({ code: status.UNAVAILABLE });
  expect((await front.fetch('/v1/from_avro?batch=hex&mode=PERMISSIVE', { body: '000000000102' })).status).toBe(503);
  expect(await front.api.get('/subjects')).toMatchObject({ status: 503, error_code: 50301 });
});

test('a miss is fetched once however many wait', async () => {
  await originApi.register('s', V1);
  const { lookup } = await startFront();
  const found = await Promise.all(Array.from({ length: 100 }, () => lookup.byId(1)));
  expect(new Set(found).size).toBe(1);
  await Promise.allSettled(Array.from({ length: 100 }, () => lookup.byId(2)));
  expect(link.requests.map(({ url }) => url)).toEqual(['/schemas/ids/1', '/schemas/ids/2']);
});

test('nothing is written without --registry-write, and files never are', async () => {
  const schemas = tempFolder({ 'local.avsc': record('L', { r: 'R' }), 's.avsc': V2 });
  await originApi.register('s', V1);
  const front = await startFront({ schemas });
  expect(await front.api.register('t', V1)).toMatchObject(refusal(42205));
  expect(await front.api.delete('/subjects/s')).toMatchObject(refusal(42205));
  expect(await front.api.post('/compatibility/subjects/s/versions', { schema: V2 })).toEqual({ is_compatible: true });
  await startFront({ schemas, registryWrite: true });
  expect(await originApi.get('/subjects')).toEqual(['s']);

  expect(await front.encode('s', { a: 1 })).toBe('000000000102');
  const message = await front.encode('local', { r: { a: 1, b: 2 } });
  expect(await (await front.decode(message)).json()).toEqual({ r: { a: 1, b: 2 } });
  const { references } = await front.api.get(`/schemas/ids/${Number.parseInt(message.slice(2, 10), 16)}`);
  expect(await front.api.get(`/subjects/${references[0].subject}/versions/1`)).toMatchObject({ schema: V2 });
});

test('a producer that registers what is there gets its id without --registry-write', async () => {
  await originApi.register('s', V1);
  const front = await startFront();
  expect(await front.api.register('s', V1)).toMatchObject({ id: 1, version: 1 });
  expect(await front.gateway.registry.backend.register('s', { schema: V1 })).toMatchObject({ id: 1, version: 1 });
  expect(await front.api.register('s', V2)).toMatchObject(refusal(42205));
  expect(await originApi.get('/subjects/s/versions')).toEqual([1]);
});

test("what a client's serializer has asked is still answered in an outage, unless it was deleted", async () => {
  await originApi.register('s', V1);
  await originApi.register('gone', V1);
  const { api } = await startFront();
  const ask = () =>
    Promise.all([
      api.get('/associations/resources/-/t?resourceType=topic'),
      api.get('/subjects/s/versions/latest'),
      api.get('/contexts/dev/subjects/:.:s/versions/1'),
      api.register('s', V1),
    ]);
  const before = await ask();
  expect(before).toMatchObject([[], { id: 1 }, { id: 1 }, { id: 1 }]);
  await api.get('/subjects/gone/versions/1');
  await originApi.delete('/subjects/gone');
  expect(await api.get('/subjects/gone/versions/1')).toMatchObject(refusal(40401));
  link.fault = (reply) => reply.writeHead(503).end();
  expect(await ask()).toEqual(before);
  expect(await api.get('/subjects/gone/versions/1')).toMatchObject({ status: 503 });
});

test('fingerprints, message names and guids are found upstream', async () => {
  const { guid } = await originApi.register('s', V1);
  await originApi.register('money', MONEY, PROTOBUF);
  const { lookup } = await startFront();
  expect((await lookup.byFingerprint(fingerprintOf(parseAvroType(V1)).toString('hex'))).id).toBe(1);
  expect((await lookup.byMessageName('acme.Money')).id).toBe(2);
  expect((await lookup.byGuid(guid)).id).toBe(1);
  expect([await lookup.isVersionOf(1, 's'), await lookup.isVersionOf(2, 's')]).toEqual([true, false]);
});

test('credentials are sent upstream and shown nowhere', async () => {
  link.fault = (reply) => reply.writeHead(500).end();
  const ways = [
    { registryUrl: link.url.replace('//', '//me:s3cret%21@') },
    { registryAuth: 'me:s3cret!' },
    { registryToken: 's3cret' },
  ];
  for (const settings of ways) {
    const front = await startFront(settings);
    expect((await (await front.decode('000000000102')).text()) + JSON.stringify(front.logs)).not.toContain('s3cret');
  }
  const basic = `Basic ${btoa('me:s3cret!')}`;
  expect(link.requests.map(({ authorization }) => authorization)).toEqual([basic, basic, 'Bearer s3cret']);
});

test('a gateway is not its own upstream', () =>
  expect(startGateway({ port: 18081, registryUrl: 'http://localhost:18081' })).rejects.toThrow(
    "gateway's own address",
  ));
