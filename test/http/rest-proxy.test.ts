import { once } from 'node:events';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { UNRESTRICTED } from '../../src/base/access.js';
import { GatewayError } from '../../src/base/errors.js';
import { BrokerError } from '../../src/gateway/stream-contract.js';
import { ConfiguredTopics } from '../../src/stream/topics.js';
import { hex, record } from '../gateway/convert/support.js';
import { startGateway, type TestGateway } from '../support/gateway.js';

const ORDER = record('shop.Order', { id: 'long', note: ['null', 'string'] });
const PROTO = 'syntax = "proto3"; package shop; message First { int64 id = 1; } message Second { string s = 1; }';
const BIG = '9007199254740993';
const BIG_AVRO = '8280808080808020';
/** The stand-in for the broker fails the messages for these partitions. */
const FAILURES = {
  7: new BrokerError('topic_not_found', 'no such partition', 'partition'),
  8: new BrokerError('broker_refused', 'denied', 'authorization'),
  9: new GatewayError('broker_unavailable', 'timed out'),
};
const COUNT = '{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}';
const TYPED = {
  avro: { subject: 'order' },
  raw: { subject: 'order', framing: 'raw' },
  inline: { schema: ORDER },
  printed: { subject: 'order', to: 'json' },
  proto: { subject: 'first', message: 'shop.First' },
  counts: { subject: 'count' },
  lost: { subject: 'missing' },
};

let gateway: TestGateway;
let sent: { topic: string; key?: Buffer; value: Buffer | null }[];

beforeAll(async () => {
  gateway = await startGateway({ apiKey: ['all', 'narrow write:orders', 'reader read'], maxRecordBytes: '1MiB' });
  const forTopic = (topic: string) => ({
    forTopic,
    sendEach: async (messages) =>
      messages.map(
        (message) =>
          FAILURES[message.partition] ?? {
            partition: message.partition ?? 0,
            offset: sent.push({ topic, ...message }) - 1,
          },
      ),
  });
  const plan = (name: string, isKafka = true) => ({ name, isKafka, options: {}, open: async () => forTopic(name) });
  const typed = Object.entries(TYPED).map(([name, options]) => ({ ...plan(name), options }));
  const plans = [plan('orders'), plan('logs.*'), plan('reviews', false), ...typed];
  gateway.gateway.topics = new ConfiguredTopics(plans, gateway.gateway.datasetContextFor(UNRESTRICTED));
});
afterAll(() => gateway.stop());
beforeEach(() => {
  sent = [];
});

async function post(path: string, type: string, body: unknown, key = 'all', headers = {}) {
  const reply = await gateway.fetch(path, {
    body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    headers: { 'content-type': type, authorization: `Bearer ${key}`, ...headers },
  });
  const reports = (await reply.text())
    .trim()
    .split('\r\n')
    .map((line) => JSON.parse(line));
  return { status: reply.status, type: reply.headers.get('content-type'), reports, ...reports[0] };
}
const v2 = (format: string, body: unknown, path = 'orders', key?: string) =>
  post(`/topics/${path}`, `application/vnd.kafka.${format}.v2+json`, body, key);
const v3 = (body: unknown, topic = 'orders', key?: string) =>
  post(`/v3/clusters/c1/topics/${topic}/records`, 'application/json', body, key);
const framed = (id: number, payload: string) => hex(`00 ${id.toString(16).padStart(8, '0')} ${payload}`);

describe('v2', () => {
  test('binary records have keys, partitions and null values', async () => {
    const records = [{ key: 'aw==', value: 'dg==' }, { value: null, partition: 1 }, { value: '' }];
    expect(await v2('binary', { records }, 'logs.web/partitions/2')).toMatchObject({
      status: 200,
      type: 'application/vnd.kafka.v2+json',
      offsets: [2, 1, 2].map((partition, offset) => ({ partition, offset, error_code: null, error: null })),
      key_schema_id: null,
      value_schema_id: null,
    });
    expect(sent).toEqual([
      { topic: 'logs.web', partition: 2, key: hex('6b'), value: hex('76') },
      { topic: 'logs.web', partition: 1, value: null },
      { topic: 'logs.web', partition: 2, value: hex('') },
    ]);
  });

  test('JSON keeps its digits and the order of its keys, and loses only white space and needless escapes', async () => {
    const value = `{"b": ${BIG}, "1": [1.10, "a, \\"b\\": ]\\\\"], "__proto__": {"isLosslessNumber": true}}`;
    await v2('json', `{"records": [{"key": "\\u00e9\\ud83d\\ude00\\/\\n", "value": ${value}}]}`);
    expect([String(sent[0]!.key), String(sent[0]!.value)]).toEqual([
      '"é😀/\\n"',
      `{"b":${BIG},"1":[1.10,"a, \\"b\\": ]\\\\"],"__proto__":{"isLosslessNumber":true}}`,
    ]);
  });

  test("a schema is registered once under the topic's subject, and its id then serves", async () => {
    const records = `"records":[{"key":"k","value":{"id":${BIG},"note":{"string":"x"}}}]`;
    const first = await v2('avro', `{"key_schema":"\\"string\\"","value_schema":${JSON.stringify(ORDER)},${records}}`);
    const { key_schema_id, value_schema_id } = first;
    await v2('avro', `{"key_schema_id":${key_schema_id},"value_schema_id":${value_schema_id},${records}}`);
    const message = { key: framed(key_schema_id, '026b'), value: framed(value_schema_id, `${BIG_AVRO} 02 0278`) };
    expect(sent).toMatchObject([message, message]);
    const latest = await gateway.fetch('/subjects/orders-value/versions/latest', {
      headers: { authorization: 'Bearer all' },
    });
    expect(await latest.json()).toMatchObject({ id: value_schema_id, version: 1 });
    expect(await v2('avro', { value_schema_id: key_schema_id, records: [{ value: 'v' }] })).toMatchObject({
      error_code: 42207,
    });
  });

  test("Protobuf is the file's first message, and JSON under a schema is framed", async () => {
    const proto = await v2(
      'protobuf',
      `{"value_schema":${JSON.stringify(PROTO)},"records":[{"value":{"id":${BIG}}}]}`,
      'logs.p',
    );
    const json = await v2('jsonschema', { value_schema: '{"type":"object"}', records: [{ value: {} }] }, 'logs.j');
    expect(sent.map(({ value }) => value)).toEqual([
      framed(proto.value_schema_id, '00 08 8180808080808010'),
      framed(json.value_schema_id, '7b7d'),
    ]);
  });

  const good = { value: { id: 1, note: null } };
  test.each([
    ['avro', { value_schema: ORDER, records: [good, { value: { id: 'x' } }] }, 400, 400],
    ['avro', { value_schema: ORDER, records: [good, { value: null }] }, 400, 400],
    ['avro', { value_schema: ORDER, value_schema_id: 1, records: [good] }, 400, 400],
    ['avro', { records: [good] }, 422, 42202],
    ['avro', { value_schema: ORDER, records: [{ ...good, key: 'k' }] }, 422, 42201],
    ['avro', { value_schema: '{"type":"nothing"}', records: [good] }, 422, 42205],
    ['avro', { value_schema: '"int"', records: [{ value: 1 }] }, 422, 42207],
    ['avro', { value_schema_id: 999, records: [good] }, 422, 42207],
    ['binary', { records: [{ value: 'dg==' }, { value: 'not base64!' }] }, 400, 400],
    ['binary', { records: [{ value: 'dg==', partition: -1 }] }, 400, 400],
    ['binary', { records: [{ vaule: 'dg==' }] }, 400, 400],
    ['binary', { records: [] }, 422, 422],
    ['json', '{"records":[{"value":1}', 400, 400],
    ['json', { records: [{ value: 'x'.repeat(2 ** 20) }] }, 413, 413],
    ['xml', { records: [good] }, 415, 415],
  ])('nothing is sent of a bad request in %s (%#)', async (format, body, status, error_code) => {
    expect(await v2(format, body)).toMatchObject({ status, error_code, message: expect.any(String) });
    expect(sent).toEqual([]);
  });

  test("the broker's failures are each record's own, and only a denial changes the status", async () => {
    const records = (...partitions: number[]) => ({
      records: partitions.map((partition) => ({ value: 1, partition })),
    });
    expect(await v2('json', records(0, 7, 9))).toMatchObject({
      status: 200,
      offsets: [{ error_code: null }, { error_code: 40402, partition: null, offset: null }, { error_code: 50003 }],
    });
    expect(await v2('json', records(0, 8))).toMatchObject({ status: 403, offsets: [{}, { error_code: 40301 }] });
  });

  test.each(['other', 'logsXweb', 'logs.*', 'reviews'])('the topic %s is not allowed', async (topic) => {
    expect(await v2('json', { records: [{}] }, topic)).toMatchObject({ status: 404, error_code: 40401 });
  });

  test('a body may be gzipped', async () => {
    const body = gzipSync('{"records":[{"value":1}]}');
    await post('/topics/orders', 'application/vnd.kafka.json.v2+json', body, 'all', { 'content-encoding': 'gzip' });
    expect(sent).toMatchObject([{ value: Buffer.from('1') }]);
  });
});

describe('v3', () => {
  test('a record has a partition, headers, a key, a value and a time', async () => {
    const { reports } = await v3({
      partition_id: 3,
      headers: [{ name: 'h', value: '/wA=' }],
      key: { type: 'STRING', data: 'é' },
      value: { type: 'BINARY', data: null },
      timestamp: '2026-03-01T01:00:00.5+01:00',
    });
    expect(reports).toEqual([
      {
        ...{ error_code: 200, cluster_id: 'c1', topic_name: 'orders', partition_id: 3, offset: 0 },
        ...{
          timestamp: '2026-03-01T00:00:00.500Z',
          key: { type: 'STRING', size: 2 },
          value: { type: 'BINARY', size: 0 },
        },
      },
    ]);
    const timestamp = Date.UTC(2026, 2, 1, 0, 0, 0, 500);
    expect(sent).toEqual([
      { topic: 'orders', partition: 3, headers: [['h', hex('ff00')]], key: hex('c3a9'), value: null, timestamp },
    ]);
  });

  test('a schema is named inline, by id, by version or not at all, under any strategy', async () => {
    const data = { id: 1, note: null };
    const inline = { type: 'AVRO', schema: ORDER, data };
    const { schema_id } = (await v3({ value: inline }, 'logs.a')).value;
    const values = [
      { schema_id, data },
      { schema_version: 1, data },
      { data },
      { ...inline, subject: 'chosen' },
      { ...inline, subject_name_strategy: 'TOPIC_RECORD_NAME' },
      { ...inline, subject_name_strategy: 'RECORD_NAME' },
      { schema_id, data, subject_name_strategy: 'RECORD_NAME' },
    ];
    const { reports } = await v3(values.map((value) => JSON.stringify({ value })).join(''), 'logs.a');
    const subjects = [...Array(3).fill('logs.a-value'), 'chosen', 'logs.a-shop.Order', 'shop.Order', 'shop.Order'];
    expect(reports.map(({ value }) => value)).toEqual(
      subjects.map((subject) => ({ type: 'AVRO', size: 7, subject, schema_id, schema_version: 1 })),
    );
    expect(sent.map(({ value }) => value)).toEqual(Array(8).fill(framed(schema_id, '02 00')));
  });

  test('each failure has its report, in order, under the status 200', async () => {
    const records = [
      ['{"value":{"type":"JSON","data":1,}}', 400],
      [{ value: { type: 'JSON', data: 1, schema_id: 1 } }, 400],
      [{ value: { type: 'AVRO', schema_id: 1, data: 1 } }, 400],
      [{ value: { schema_version: 1, subject_name_strategy: 'RECORD_NAME' } }, 400],
      [{ value: { type: 'STRING', data: '}' } }, 200],
      [{ value: { subject: 'none', data: 1 } }, 42207],
      [{ value: { type: 'AVRO', schema: '{', data: 1 } }, 42205],
      [{ timestamp: '2026-02-30T00:00:00Z' }, 400],
      [{ partition_id: 9 }, 50003],
      ['{"value":', 400],
    ];
    const { status, reports } = await v3(
      records.map(([each]) => (typeof each === 'string' ? each : JSON.stringify(each))).join('\n'),
    );
    expect([status, reports.map(({ error_code }) => error_code)]).toEqual([200, records.map(([, code]) => code)]);
    expect(sent).toHaveLength(1);
    expect(await v3(' ')).toMatchObject({ status: 422, error_code: 42206 });
    expect(await v3('[{}]')).toMatchObject({ status: 200, error_code: 400 });
    expect(await v3('text')).toMatchObject({ status: 400, error_code: 400 });
    expect(await v3({ value: { type: 'STRING', data: 'x'.repeat(2 ** 20) } })).toMatchObject({ error_code: 413 });
  });

  test('a report comes while the request is still open', async () => {
    const outgoing = request(`${gateway.url}/v3/clusters/c1/topics/orders/records`, {
      method: 'POST',
      headers: { authorization: 'Bearer all' },
    });
    outgoing.write('{"partition_id":1} {"value":{"type":"STRING","data":"a\\');
    const [response] = await once(outgoing, 'response');
    const reports = response[Symbol.asyncIterator]();
    expect(JSON.parse((await reports.next()).value)).toMatchObject({ partition_id: 1, offset: 0 });
    outgoing.write('"}"}}');
    expect(JSON.parse((await reports.next()).value)).toMatchObject({ offset: 1, value: { size: 3 } });
    outgoing.end();
    expect((await reports.next()).done).toBe(true);
  });

  test('a batch answers with its successes and failures', async () => {
    const batch = (...entries: object[]) =>
      post('/v3/clusters/c1/topics/orders/records:batch', 'application/json', { entries });
    expect(await batch({ id: 'a' }, { id: 'b', partition_id: 7 })).toMatchObject({
      status: 207,
      successes: [{ id: 'a', topic_name: 'orders', offset: 0 }],
      failures: [{ id: 'b', error_code: 40402 }],
    });
    const eleven = Array.from({ length: 11 }, (_, index) => ({ id: `${index}` }));
    for (const entries of [[], [{}], [{ id: 'a' }, { id: 'a' }], [{ id: 'x'.repeat(81) }], eleven]) {
      expect(await batch(...entries)).toMatchObject({ status: 422, error_code: 42208 });
    }
  });
});

test('data under a JSON Schema is validated', async () => {
  const produce = (...values: string[]) =>
    v2(
      'jsonschema',
      `{"value_schema":${JSON.stringify(COUNT)},"records":[${values.map((v) => `{"value":${v}}`)}]}`,
      'logs.n',
    );
  for (const bad of ['{"n":"x"}', '{}', '[{"n":1}]', 'null']) {
    expect(await produce('{"n":1}', bad)).toMatchObject({ status: 400, message: expect.stringMatching(/^record 1/) });
  }
  expect(await v3({ value: { data: { n: 1.5 } } }, 'logs.n')).toMatchObject({ error_code: 400 });
  expect(sent).toEqual([]);
  const { value_schema_id } = await produce(`{"z": 1.10, "n": ${BIG}}`);
  expect(sent).toMatchObject([
    { value: framed(value_schema_id, Buffer.from(`{"z":1.10,"n":${BIG}}`).toString('hex')) },
  ]);
});

describe('a topic whose entry names a schema', () => {
  const ids: Record<string, number> = {};
  beforeAll(async () => {
    const schemas = {
      order: ['AVRO', ORDER],
      other: ['AVRO', record('Other', { a: 'int', b: 'int' })],
      first: ['PROTOBUF', PROTO],
      count: ['JSON', COUNT],
    };
    for (const [subject, [schemaType, schema]] of Object.entries(schemas)) {
      ids[subject] = (await post(`/subjects/${subject}/versions`, 'application/json', { schemaType, schema })).id;
    }
  });
  const data = { id: 1, note: null };
  const binary = (bytes: Buffer) => ({ type: 'BINARY', data: bytes.toString('base64') });
  const json = (value: unknown) => ({ type: 'JSON', data: value });
  const text = (value: string) => Buffer.from(value).toString('hex');

  test.each([
    [
      'avro',
      () => [{ data }, binary(framed(ids.order, '02 00'))],
      () => [
        json(data),
        binary(hex('')),
        binary(hex('02 00')),
        binary(framed(ids.order, '02')),
        binary(framed(ids.other, '02 00')),
        { subject: 'other', data: { a: 1, b: 0 } },
      ],
    ],
    ['raw', () => [binary(hex('02 00'))], () => [{ data }, binary(hex('02 00 00'))]],
    ['inline', () => [binary(hex('02 00'))], () => [{ subject: 'order', data }, binary(hex('02'))]],
    ['printed', () => [json(data)], () => [{ data }, json({ id: 'x' }), json({ ...data, more: 1 }), json([data])]],
    ['proto', () => [{ data: { id: 1 } }], () => [binary(framed(ids.first, '02 02 0a 01 61')), binary(hex('08 01'))]],
    [
      'counts',
      () => [{ data: { n: 1 } }, binary(framed(ids.count, text('{"n":1}')))],
      () => [json({ n: 1 }), binary(framed(ids.count, text('{}')))],
    ],
  ])('%s takes its records and tombstones, and nothing else', async (topic, goodOf, badOf) => {
    const [good, bad] = [
      [...goodOf(), null],
      [...badOf(), { type: 'STRING', data: 'any' }],
    ];
    const { reports } = await v3([...bad, ...good].map((value) => JSON.stringify({ value })).join(''), topic);
    expect(reports).toMatchObject([...bad.map(() => ({ error_code: 400 })), ...good.map(() => ({ error_code: 200 }))]);
    expect(sent).toHaveLength(good.length);
  });

  test.each([
    ['a bare record', '02 00'],
    ["Glue's framing", `03 00 ${'11'.repeat(16)} 02 00`],
  ])('the refusal of %s names no option that the caller cannot set', async (_, bytes) => {
    const { message } = await v3({ value: binary(hex(bytes)) }, 'avro');
    expect(message).toMatch(/with confluent framing: expected the message to start with .* it starts with 0[23]00$/);
  });

  test('a header cannot name another schema', async () => {
    const headers = [{ name: '__value_schema_id', value: framed(ids.other, '').toString('base64') }];
    expect(await v3({ headers, value: binary(hex('02 00')) }, 'raw')).toMatchObject({ error_code: 400 });
    expect(await v3({ headers, value: { data } }, 'avro')).toMatchObject({ error_code: 400 });
    expect(sent).toEqual([]);
  });

  test('v2 sends all or nothing, and finds an id under that subject', async () => {
    const records = [framed(ids.order, '02 00'), hex('02 00')].map((bytes) => ({ value: bytes.toString('base64') }));
    expect(await v2('binary', { records }, 'avro')).toMatchObject({
      status: 400,
      message: expect.stringMatching(/^record 1: the topic takes only records of its schema/),
    });
    expect(sent).toEqual([]);
    await v2('avro', { value_schema_id: ids.order, records: [{ value: data }] }, 'avro');
    expect(sent).toMatchObject([{ value: framed(ids.order, '02 00') }]);
  });

  test('takes nothing while its subject is missing', async () => {
    expect(await v3({ value: json(1) }, 'lost')).toMatchObject({ error_code: 42207 });
    expect(await v2('json', { records: [{ value: 1 }] }, 'lost')).toMatchObject({ error_code: 42207 });
    expect(sent).toEqual([]);
  });
});

test("the write scope is needed on the topic, and the registry's scopes on the subject", async () => {
  const body = { records: [{ value: 1 }] };
  expect(await v2('json', body, 'orders', 'wrong')).toMatchObject({ status: 401, error_code: 40101 });
  expect(await v2('json', body, 'orders', 'reader')).toMatchObject({ status: 403, error_code: 40301 });
  expect(await v3({}, 'logs.a', 'narrow')).toMatchObject({ status: 403, error_code: 40301 });
  const value = { type: 'AVRO', schema: '"int"', data: 1 };
  await v3({ value: { ...value, subject: 'private' } });
  for (const denied of [
    { ...value, subject: 'private' },
    { ...value, subject: 'new' },
    { subject: 'private', data: 1 },
  ]) {
    expect(await v3({ value: denied }, 'orders', 'narrow')).toMatchObject({ error_code: 40301 });
  }
  expect(await v3({ value: { ...value, subject: 'orders-counts' } }, 'orders', 'narrow')).toMatchObject({
    error_code: 200,
  });
  expect(sent).toHaveLength(2);
});
