import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { explained, failuresOf, kafkaError } from '../../../src/stream/kafka/client.js';

test.each([
  [-150, 'broker_refused'],
  [29, 'broker_refused'],
  [30, 'broker_refused'],
  [58, 'broker_refused'],
  [3, 'topic_not_found'],
  [-188, 'topic_not_found'],
  [10, 'limit_exceeded'],
  [5, 'broker_unavailable'],
  [-185, 'broker_unavailable'],
])("librdkafka's error %i is %s", (code, expected) => {
  expect(kafkaError({ code, message: 'why' })).toMatchObject({ code: expected, detail: 'Kafka: why' });
});

test("a time-out is explained by the client's events", () => {
  const client = new EventEmitter() as never as Parameters<typeof explained>[0] & EventEmitter;
  const timedOut = { code: -185, message: 'Local: Timed out' };
  failuresOf(client).listen(client);
  expect(explained(client, timedOut).detail).toBe('Kafka: Local: Timed out');
  client.emit('event.log', { fac: 'FAIL', message: '[thrd:b:9092/1]: b:9092/1: SASL authentication error' });
  expect(explained(client, timedOut)).toMatchObject({
    code: 'broker_unavailable',
    detail: expect.stringContaining('SASL'),
  });
  client.emit('event.error', { message: 'Local: Authentication failure' });
  expect(explained(client, timedOut)).toMatchObject({
    code: 'broker_refused',
    detail: 'Kafka: b:9092/1: SASL authentication error',
  });
});
