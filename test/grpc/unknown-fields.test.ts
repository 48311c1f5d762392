import { Client, credentials, status } from '@grpc/grpc-js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadDefinitions } from '../../src/grpc/definitions.js';
import { fullNameOf } from '../../src/grpc/rpc.js';
import { SERVICES } from '../../src/grpc/services/all.js';
import { startGateway, type TestGateway } from '../support/gateway.js';

const definitions = loadDefinitions(SERVICES);
const methods = Object.assign({}, ...SERVICES.map((service) => definitions[fullNameOf(service)]));
const payloads = [Buffer.from('{"review_id":"a","rating":1}')];
const STORING = { subject: 'review', dataset: 'new', payloads };
const user = { type_url: 'x/example.users.User', value: Buffer.from('120161', 'hex') };
// Field 999, as text.
const UNKNOWN = Buffer.from('ba3e0178', 'hex');

let server: TestGateway;
let client: Client;
beforeAll(async () => {
  server = await startGateway({ schemas: 'examples/schemas' });
  client = new Client(server.grpcAddress, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
});
afterAll(() => {
  client.close();
  return server.stop();
});

/** The status of a call. On the wire, messages are the same for every kind of call. */
function send(path: string, ...messages: Buffer[]) {
  const asIs = (bytes) => bytes;
  const call = client.makeBidiStreamRequest(path, asIs, asIs).on('error', () => {});
  for (const message of messages) call.write(message);
  return new Promise((resolve) => call.end().resume().on('status', resolve));
}

const sendWith = (name, request, extra = Buffer.alloc(0)) =>
  send(methods[name].path, Buffer.concat([methods[name].requestSerialize(request), extra]));
const stored = () => Promise.all(['/v1/datasets', '/subjects'].map(async (path) => (await server.fetch(path)).text()));
const refusal = (words) => ({ code: status.INVALID_ARGUMENT, details: expect.stringContaining(words) });

test.each(Object.keys(methods))('%s refuses an unknown field and changes nothing', async (name) => {
  const before = await stored();
  const request = name === 'RegisterSchema' ? { subject: 'new', schema: '"int"' } : STORING;
  expect(await sendWith(name, request, UNKNOWN)).toMatchObject(refusal('has no field 999'));
  expect(await stored()).toEqual(before);
});

test.each([
  ['RegisterSchema', { subject: 'new', schema: '"int"' }, 4, 'SchemaReference'],
  ['Write', { dataset: 'new' }, 3, 'Any'],
])('%s refuses an unknown field of an inner message', async (name, request, number, type) => {
  const inner = Buffer.from([number * 8 + 2, UNKNOWN.length, ...UNKNOWN]);
  expect(await sendWith(name, request, inner)).toMatchObject(refusal(`${type} has no field 999`));
});

test('a known number with another wire type is refused', async () => {
  expect(await sendWith('ToAvro', STORING, Buffer.from([1 * 8, 0]))).toMatchObject(refusal('field 1 (payloads)'));
});

test('a later message of a stream is checked too', async () => {
  const { path, requestSerialize } = methods.ConvertStream;
  const good = requestSerialize({ subject: 'review', to: 'avro', payloads });
  expect(await send(path, good, Buffer.concat([UNKNOWN, good]))).toMatchObject(refusal('has no field 999'));
});

test.each(['grpc.health.v1.Health/Check', 'grpc.reflection.v1.ServerReflection/ServerReflectionInfo'])(
  '%s skips an unknown field',
  async (path) => {
    const listServices = Buffer.from([7 * 8 + 2, 0]);
    expect(await send(`/${path}`, Buffer.concat([listServices, UNKNOWN]))).toMatchObject({ code: status.OK });
  },
);

test.each([
  ['Write', { dataset: 'new', messages: [user], from: 'json' }, 'from'],
  ['Write', { dataset: 'new', messages: [user], framing: 'confluent' }, 'framing'],
  ['Write', { dataset: 'new', messages: [user], batch: 'hex' }, 'batch'],
  ['Write', { dataset: 'new', messages: [user], message: 'Other' }, 'message'],
  ['GetSchema', { subject: 'review', format: 'pretty' }, 'format'],
  ['GetSchema', { subject: 'review', format: 'serialized' }, 'format'],
])('%s refuses a declared field that it could not honour: %j', async (name, request, field) => {
  expect(await sendWith(name, request)).toMatchObject(refusal(field));
});

test('options may repeat what the messages of a write say', async () => {
  const request = { dataset: 'users', messages: [user], from: 'protobuf', message: 'User' };
  expect(await sendWith('Write', request)).toMatchObject({ code: status.OK });
});

test('a conversion that stores nothing takes an idempotency key', async () => {
  const request = { subject: 'review', payloads, idempotencyKey: 'k' };
  expect(await sendWith('ToAvro', request)).toMatchObject({ code: status.OK });
});

test.each(['ToAvro', 'Write'])('%s counts an optional field of zero as given', async (name) => {
  const csv = Buffer.from('Reviews\nreview_id,rating\na,1\n');
  const request = { subject: 'review', dataset: `titled_${name}`, from: 'csv', payloads: [csv] };
  expect(await sendWith(name, { ...request, skipRows: 0 })).toMatchObject(refusal('expected a header row'));
  expect(await sendWith(name, request)).toMatchObject({ code: status.OK });
});
