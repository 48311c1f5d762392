import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { UNRESTRICTED } from '../../src/base/access.js';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { ConfiguredTopics } from '../../src/stream/topics.js';

const BOOKING = readFileSync('examples/schemas/booking.avsc', 'utf8');
const PROTO = 'syntax = "proto3"; message M { int64 user_id = 1; Inner inner = 2; message Inner { string name = 1; } }';

function topicOf(options: object, keyField?: string) {
  const sent: { value: string; key?: string }[] = [];
  const producer = {
    format: async () => undefined,
    check() {},
    close: async () => {},
    send: async (messages) =>
      messages.map(({ value, key }) => ({ partition: 0, offset: sent.push({ value: value.toString('hex'), key }) })),
  };
  const context = { registry: undefined as never, limits: DEFAULT_LIMITS };
  const topics = new ConfiguredTopics([{ name: 't', options, keyField, open: async () => producer }], context);
  const publish = (text: string, request = {}, name = 't') =>
    topics.publish(UNRESTRICTED, name, { headers: [], body: { bytes: Buffer.from(text) }, ...request });
  return { sent, publish };
}

test('keys keep every digit, and a default value is a key too', async () => {
  const { sent, publish } = topicOf({ schema: PROTO }, 'userId');
  await publish('{"userId":9007199254740993}\n{}');
  await publish('[{"inner":{"name":"é"}},{}]', { keyField: 'inner.name' });
  await publish('{}', { key: 'given' });
  expect(sent).toEqual([
    { value: '088180808080808010', key: '9007199254740993' },
    { value: '', key: '0' },
    { value: '12040a02c3a9', key: 'é' },
    { value: '', key: undefined },
    { value: '', key: 'given' },
  ]);
});

test('a topic of JSON gets checked records in the canonical form', async () => {
  const { sent, publish } = topicOf({ schema: BOOKING, to: 'json' });
  await publish('{"amount":1.5,"check_in":"2026-03-01","booking_id":1}');
  expect(JSON.parse(Buffer.from(sent[0]!.value, 'hex').toString())).toMatchObject({ amount: '1.50', guests: 1 });
});

test('nothing is sent of a request with a mistake', async () => {
  const { sent, publish } = topicOf({ schema: PROTO });
  await expect(publish('{}\n{"userId":true}')).rejects.toMatchObject({ record: 1, code: 'type_mismatch' });
  await expect(publish('{}', { keyField: 'user' })).rejects.toThrow('has no field');
  await expect(publish('{}', { keyField: 'inner' })).rejects.toThrow('a key is one value');
  await expect(publish('{}', {}, 'tt')).rejects.toMatchObject({ code: 'topic_not_found' });
  await expect(publish('{}\n'.repeat(100_001))).rejects.toMatchObject({ code: 'limit_exceeded' });
  expect(await publish('[]')).toEqual([]);
  expect(sent).toEqual([]);
});

test('a topic with a JSON Schema gets valid records as they came', async () => {
  const schema = '{"type":"object","properties":{"user-id":{"type":"integer"}}}';
  const { sent, publish } = topicOf({ schema }, 'user-id');
  await publish('{"user-id":123456789012345678901, "x":1.0}');
  await expect(publish('{}\n{"user-id":""}')).rejects.toMatchObject({ record: 1, path: 'user-id' });
  const value = Buffer.from('{"user-id":123456789012345678901, "x":1.0}').toString('hex');
  expect(sent).toEqual([{ value, key: '123456789012345678901' }]);
});
