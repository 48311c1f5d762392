import { deflateSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { feed } from '../../../src/gateway/convert/input.js';
import { resolvePayloads } from '../../../src/gateway/convert/resolve.js';
import { SchemaHints } from '../../../src/gateway/framings/schema-hints.js';
import { packPayloads, unpackPayloads } from '../../../src/pipeline/split/payloads.js';
import { remoteLookup } from '../../../src/registry/remote.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { hex, record } from '../convert/support.js';

const TRIP = record('Trip', { from: 'string', to: 'string' });
const SWAPPED = record('Trip', { to: 'string', from: 'string' });
const A_TO_B = '{"from":"a","to":"b"}';

let gateway: TestGateway;
let trip: string;
let proto: string;
const register = async (subject: string, schema: string, schemaType = 'AVRO') =>
  (
    await (await gateway.fetch(`/subjects/${subject}/versions`, { json: { schema, schemaType } })).json()
  ).guid.replaceAll('-', '');

beforeAll(async () => {
  gateway = await startGateway();
  trip = await register('trips-value', TRIP);
  await register('trips-value', SWAPPED);
  proto = await register(
    'p-value',
    'syntax = "proto3"; message A { int32 a = 1; } message B { int32 b = 1; }',
    'PROTOBUF',
  );
  await register(':.staging:counts-value', record('Count', { n: 'int' }));
});
afterAll(() => gateway.stop());

type Message = [value: string, headers?: Record<string, string>, topic?: string];

/** Reads messages as a stream does. Each gives its JSON, or its rejection. */
async function read(options: object, messages: Message[], part: 'key' | 'value' = 'value') {
  const hints = new SchemaHints(part);
  for (const [, headers, topic = 'trips'] of messages) {
    hints.add(topic, headers && Object.entries(headers).map(([name, value]) => ({ [name]: hex(value) })));
  }
  const payloads = { ...packPayloads(messages.map(([value]) => hex(value))), hints: hints.runs };
  const given = { ...options, mode: 'PERMISSIVE', unrelatedPayloads: true } as const;
  const results: unknown[] = [];
  const sink = {
    consumer: 'output',
    settings: { format: 'json', layout: 'payloads' },
    keepRejected: true,
    target: ({ type }) => ({ type }),
    receive(output, { rejections }) {
      results.push(...unpackPayloads(output).map(String));
      for (const { problem, payload } of rejections)
        results[problem.record] = { ...problem, payload: Buffer.from(payload) };
    },
  };
  const context = { registry: remoteLookup({ url: gateway.url }, DEFAULT_LIMITS), limits: DEFAULT_LIMITS };
  await feed(context, given, resolvePayloads(payloads, given, 'store'), [sink]);
  return results;
}

test('headers and prefixes mix in one batch', async () => {
  const messages: Message[] = [
    ['0261 0262', { __value_schema_id: `01 ${trip}`, trace: '01' }],
    ['0262 0261', { __value_schema_id: '00 00000002' }],
    ['00 00000001 0261 0262', { __key_schema_id: '00 00000002', __value_schema_id: '' }],
    [`01 ${trip} 0261 0262`],
    ['0805', { __value_schema_id: `01 ${proto} 02 02` }],
    ['', { __value_schema_id: `01 ${proto} 00` }],
    ['0261 0262', { 'apicurio.value.globalId': '0000000000000001' }],
    ['0805', { 'apicurio.value.contentId': '0000000000000003', 'apicurio.protobuf.type': '42' }],
    ['03 0a01 41 0805', { 'apicurio.value.contentId': '0000000000000003' }],
  ];
  const expected = [A_TO_B, '{"to":"b","from":"a"}', A_TO_B, A_TO_B, '{"b":5}', '{}', A_TO_B, '{"b":5}', '{"a":5}'];
  const repeated = <Item>(items: Item[]) => Array.from({ length: 3000 }, () => items).flat();
  expect(await read({}, repeated(messages))).toEqual(repeated(expected));
});

test('a key is read by its own header', async () => {
  const headers = { __key_schema_id: '00 00000001', __value_schema_id: '00 00000002' };
  expect(await read({}, [['0261 0262', headers]], 'key')).toEqual([A_TO_B]);
});

test.each([{ framing: 'raw', subject: 'trips-value' }, { framing: 'raw', schema: SWAPPED }, { schema: SWAPPED }])(
  "the writer's schema in a header comes before %j",
  async (options) => {
    const messages: Message[] = [['0261 0262', { __value_schema_id: `01 ${trip}` }], ['0262 0261']];
    expect(await read(options, messages)).toEqual([A_TO_B, '{"to":"b","from":"a"}']);
  },
);

test('an inline schema stands in for an unknown one only when the framing is named', async () => {
  const messages: Message[] = [['0261 0262', { __value_schema_id: `01 ${'ab'.repeat(16)}` }]];
  expect(await read({ schema: TRIP, framing: 'raw' }, messages)).toMatchObject([
    { code: 'schema_not_found', detail: expect.stringContaining('framing=confluent'), payload: hex('0261 0262') },
  ]);
  expect(await read({ schema: TRIP, framing: 'confluent' }, messages)).toEqual([A_TO_B]);
  const other = record('Other', { x: 'string', y: 'string' });
  expect(await read({ schema: other }, [['0261 0262', { __value_schema_id: '00 00000001' }]])).toMatchObject([
    { code: 'schema_mismatch' },
  ]);
});

test('a bad header rejects only its own message', async () => {
  const results = await read({}, [
    ['0261 0262', { __value_schema_id: '01 abcd' }],
    ['0261 0262', { 'apicurio.value.globalId': '01' }],
    ['0261 0262', { __value_schema_id: '00 00000001' }],
  ]);
  expect(results).toMatchObject([{ code: 'bad_framing' }, { code: 'bad_framing' }, A_TO_B]);
});

test("an id is looked up in the context of its topic's subject", async () => {
  const messages: Message[] = [
    ['00 00000001 0e', undefined, 'counts'],
    ['00 00000001 0261 0262'],
    ['0e', { __value_schema_id: '00 00000001' }, 'counts'],
    ['00 00000001 0261 0262', undefined, 'unregistered'],
  ];
  expect(await read({}, messages)).toEqual(['{"n":7}', A_TO_B, '{"n":7}', A_TO_B]);
});

test('a rejection names the likely framing, and keeps compressed bytes as they came', async () => {
  const glue = `03 05 ${trip} ${deflateSync(hex('0261')).toString('hex')}`;
  expect(await read({ schema: TRIP }, [['0261 0262'], [glue]])).toMatchObject([
    A_TO_B,
    { detail: expect.stringContaining('framing=glue') },
  ]);
  expect(await read({ framing: 'glue' }, [[glue]])).toMatchObject([{ code: 'truncated_input', payload: hex(glue) }]);
});
