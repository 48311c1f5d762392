import { afterAll, beforeAll, expect, test } from 'vitest';
import { createClient, ndjson, parseJson, readNdjson, stringifyJson } from '../../src/client/index.js';
import { startGateway } from '../support/gateway.js';

let gateway;
let client;
beforeAll(async () => {
  gateway = await startGateway({ schemas: 'examples/schemas' });
  client = createClient({ baseUrl: gateway.url });
});
afterAll(() => gateway.stop());

const raw = (type) => ({ query: { schema: JSON.stringify(type), framing: 'raw' } });
const record = (type) => raw({ type: 'record', name: 'R', fields: [{ name: 'v', type }] });

test.each([
  ['long', 9223372036854775807n, 'feffffffffffffffff01'],
  ['long', -9223372036854775808n, 'ffffffffffffffffff01'],
  ['long', 9007199254740993n, '8280808080808020'],
  ['long', 9007199254740991, 'feffffffffffff1f'],
  ['double', 0.1, '9a9999999999b93f'],
  ['double', -0, '0000000000000080'],
])('the %s %s goes out and comes back exactly', async (type, v, hex) => {
  const { data: bytes } = await client.POST('/v1/to_avro', { params: record(type), body: { v } });
  expect(Buffer.from(bytes).toString('hex')).toBe(hex);
  expect((await client.POST('/v1/from_avro', { params: record(type), body: bytes })).data).toEqual({ v });
});

test('what JSON.stringify would turn into null or {} is spelled as the gateway reads it', () => {
  const value = [Number.NaN, -Infinity, Buffer.from([255, 0]), new Map([['k', 1n]]), new Set([1]), new Date(0)];
  expect(stringifyJson(value)).toBe('["NaN","-Infinity","/wA=",{"k":1},[1],"1970-01-01T00:00:00.000Z"]');
  expect(Object.keys(parseJson('{"__proto__":{"a":1}}'))).toEqual(['__proto__']);
});

test('a large number keeps its own digits, and a body may be a stream', async () => {
  expect(stringifyJson([2 ** 60, -(2 ** 63), 1e300, 5n])).toBe('[1152921504606846976,-9223372036854775808,1e+300,5]');
  const body = new Blob(['{"v":7}']).stream();
  expect((await client.POST('/v1/to_avro', { params: record('long'), body })).data).toEqual(new Uint8Array([14]));
});

test('a subject may be named schema', async () => {
  const request = { params: { path: { subject: 'schema' } }, body: { schema: '"long"' } };
  await client.POST('/subjects/{subject}/versions', request);
  expect((await client.POST('/subjects/{subject}', request)).data).toMatchObject({ subject: 'schema', version: 1 });
});

test('a batch goes as NDJSON or CSV, and comes back as an array or a stream', async () => {
  const records = Array.from({ length: 5000 }, (_, index) => ({ v: 2n ** 62n + BigInt(index) }));
  const { data: body } = await client.POST('/v1/to_avro', { params: record('long'), body: ndjson(records) });
  const params = { query: { ...record('long').query, batch: 'delimited' } };
  expect((await client.POST('/v1/from_avro', { params, body })).data).toEqual(records);

  const { data: stream } = await client.POST('/v1/from_avro', { params, body, parseAs: 'stream' });
  const streamed = [];
  for await (const item of readNdjson(stream)) if (streamed.push(item) === 4000) break;
  expect(streamed).toEqual(records.slice(0, 4000));
  expect((await client.POST('/v1/from_avro', { params, body: new Uint8Array() })).data).toEqual([]);

  const csv = { params: record('long'), body: 'v\n7\n', headers: { 'Content-Type': 'text/csv' } };
  expect((await client.POST('/v1/to_avro', csv)).data).toEqual(new Uint8Array([1, 14]));
});

test('errors come as problems, and schema texts as text', async () => {
  const { data, error } = await client.POST('/v1/to_avro', { params: record('int'), body: { v: 2n ** 40n } });
  expect([data, error]).toMatchObject([undefined, { status: 422, path: 'v' }]);
  const params = { path: { subject: 'user.proto', version: 'latest' } };
  expect((await client.GET('/subjects/{subject}/versions/{version}/schema', { params })).data).toContain(
    'message User',
  );
  expect((await client.GET('/subjects')).data).toContain('review');
});

test('the key goes as a bearer token', async () => {
  let seen;
  const fetch = async (request) => {
    seen = Object.fromEntries(request.headers);
    return new Response(null, { status: 204 });
  };
  await createClient({ apiKey: 'k', headers: { 'X-Trace': '1' }, fetch }).GET('/subjects');
  expect(seen).toEqual({ authorization: 'Bearer k', 'x-trace': '1' });
});
