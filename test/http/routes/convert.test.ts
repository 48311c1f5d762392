import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startGateway, type TestGateway } from '../../support/gateway.js';

let server: TestGateway;
beforeAll(async () => {
  server = await startGateway({ schemas: 'examples/schemas' });
});
afterAll(() => server.stop());

const REVIEW = { review_id: 'r1', rating: 5, comment: null };
const LINE = `${JSON.stringify(REVIEW)}\n`;
const NDJSON = { 'content-type': 'application/x-ndjson' };
const bytesOf = async (reply: Response) => Buffer.from(await reply.arrayBuffer());

test('a review goes to Avro and back', async () => {
  const encoded = await server.fetch('/v1/to_avro?subject=review', { json: { review_id: 'r1', rating: 5 } });
  const message = await bytesOf(encoded);
  expect(encoded.headers.get('content-type')).toBe('application/octet-stream');
  expect([message[0], message.subarray(5).toString('hex')]).toEqual([0, '0472310a00']);
  expect(await (await server.fetch('/v1/from_avro', { body: message })).json()).toEqual(REVIEW);
});

test('a profile goes to Protobuf, to Avro and to JSON with its 64 bits', async () => {
  const json = { id: '18446744073709551615' };
  const message = await bytesOf(await server.fetch('/v1/to_protobuf?subject=user.proto', { json }));
  expect(message.subarray(5).toString('hex')).toBe('0008ffffffffffffffffff01');
  expect(await (await server.fetch('/v1/from_protobuf', { body: message })).json()).toEqual(json);
  const file = await bytesOf(await server.fetch('/v1/convert?to=avro&toFraming=container', { body: message }));
  expect(await (await server.fetch('/v1/convert', { body: file })).json()).toMatchObject(json);
});

test.each(['application/x-www-form-urlencoded', 'application/json; charset=utf-8', 'text/plain', ';;', ''])(
  'the content type %j will do for JSON',
  async (type) => {
    const init = { body: Buffer.from(LINE), headers: { 'content-type': type } };
    const reply = await server.fetch('/v1/to_avro?SUBJECT=review&Framing=RAW', init);
    expect((await bytesOf(reply)).toString('hex')).toBe('0472310a00');
  },
);

test.each([
  ['with its length', 3, (body) => ({ body })],
  ['chunked', 3, (body) => ({ body: Readable.from(body) })],
  ['gzipped', 3, (body) => ({ body: gzipSync(body), headers: { ...NDJSON, 'content-encoding': 'gzip' } })],
  ['large', 200_000, (body) => ({ body })],
  ['large and chunked', 50_000, (body) => ({ body: Readable.from(body) })],
])('a batch that is sent %s comes back whole', async (_how, count, initOf) => {
  const lines = Buffer.from(LINE.repeat(count));
  const encoded = await server.fetch('/v1/to_avro?subject=review', { headers: NDJSON, ...initOf(lines) });
  expect(encoded.headers.get('serdegate-records')).toBe(String(count));
  const decoded = await server.fetch('/v1/from_avro?batch=delimited', { body: await bytesOf(encoded) });
  expect(decoded.headers.get('content-length')).toBe(String(lines.length));
  expect((await bytesOf(decoded)).equals(lines)).toBe(true);
});

test('a bad record is a problem with its place, and PERMISSIVE counts it', async () => {
  const json = [REVIEW, { ...REVIEW, rating: 'five' }];
  const refused = await server.fetch('/v1/to_avro?subject=review', { json });
  expect(refused.headers.get('content-type')).toBe('application/problem+json');
  expect(await refused.json()).toMatchObject({ status: 422, code: 'type_mismatch', record: 1, path: 'rating' });
  const { headers } = await server.fetch('/v1/to_avro?subject=review&mode=permissive', { json });
  expect([headers.get('serdegate-records'), headers.get('serdegate-rejected')]).toEqual(['1', '1']);
});

test('a bad record early in a large body is answered while the rest is still coming', async () => {
  const reply = await server.fetch('/v1/to_avro?subject=review', {
    headers: NDJSON,
    body: `{}\n${LINE.repeat(300_000)}`,
  });
  expect(await reply.json()).toMatchObject({ code: 'missing_field', record: 0 });
});

test('an inline schema may have 64 KiB, however it is escaped', async () => {
  const withDoc = (bytes) => encodeURIComponent(`{"type":"int","doc":"${'{'.repeat(bytes - 23)}"}`);
  expect((await server.fetch(`/v1/to_avro?schema=${withDoc(65_536)}`, { json: 1 })).status).toBe(200);
  expect((await server.fetch(`/v1/to_avro?schema=${withDoc(65_537)}`, { json: 1 })).status).toBe(413);
});

test.each([
  ['to_avro?subject=review', '{"review_id":', 400, 'truncated_input'],
  ['to_avro?subject=review', '{"review_id" 1}', 400, 'malformed_json'],
  ['to_avro?subject=reveiw', LINE, 404, 'subject_not_found'],
  ['to_avro?subject=%00%ff', LINE, 400, 'invalid_option'],
  ['to_avro?id=7', LINE, 404, 'schema_not_found'],
  ['to_avro?schema=nope', LINE, 422, 'invalid_schema'],
  ['to_avro', LINE, 400, 'invalid_option'],
  ['to_avro?subjcet=review', LINE, 400, 'invalid_option'],
  ['to_avro?subject=review&subject=booking', LINE, 400, 'invalid_option'],
  ['to_avro?subject=review&__proto__=1', LINE, 400, 'invalid_option'],
  ['to_avro?subject=review&to=protobuf', LINE, 400, 'invalid_option'],
  ['from_avro', 'text', 400, 'bad_framing'],
])('%s with %j is %i %s, and the next request is served', async (path, body, status, code) => {
  const reply = await server.fetch(`/v1/${path}`, { body });
  expect([reply.status, (await reply.json()).code]).toEqual([status, code]);
  expect((await server.fetch('/v1/to_avro?subject=review', { json: REVIEW })).status).toBe(200);
});

test('a repeated request follows each registration and deletion at once', async () => {
  const register = (type: string) =>
    server.fetch('/subjects/count/versions', { json: { schema: JSON.stringify(type) } });
  async function convertThrice() {
    const outcomes = new Set();
    for (let turn = 0; turn < 3; turn++) {
      const reply = await server.fetch('/v1/to_avro?subject=count&framing=raw', { json: 1 });
      outcomes.add(reply.ok ? (await bytesOf(reply)).toString('hex') : reply.status);
    }
    return [...outcomes];
  }
  await register('int');
  expect(await convertThrice()).toEqual(['02']);
  await register('float');
  expect(await convertThrice()).toEqual(['0000803f']);
  await server.fetch('/subjects/count', { method: 'DELETE' });
  expect(await convertThrice()).toEqual([404]);
});
