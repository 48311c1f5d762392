import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { GatewayError } from '../../src/base/errors.js';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { parseSchema } from '../../src/schema/schema.js';
import { DatasetDestination } from '../../src/stream/destination.js';
import { Printer } from '../../src/stream/printer.js';
import { Stream } from '../../src/stream/stream.js';
import { crash, EVENT, openWorld, type Replica, type World } from '../support/datasets.js';
import { deadLettersOf, logSource, parseLines, range, until } from './support.js';

const JSON_EVENTS = { from: 'json', schema: EVENT } as const;
const events = (count: number) => range(count).map((id) => JSON.stringify({ id, k: 0 }));

let world: World;
let replica: Replica;
let warnings: string[];
beforeEach(async () => {
  world = await openWorld();
  replica = await world.replica();
  warnings = [];
});
afterEach(() => world.close());

function streamOf({ plan }, options: object = JSON_EVENTS, { context = replica.context, waitsForSetup = false } = {}) {
  const destination = new DatasetDestination(context, 'd', options);
  return new Stream({ name: 's', source: plan, destination, waitsForSetup, warn: (message) => warnings.push(message) });
}

test('stores each message once, and goes on from there when it is run again', async () => {
  const log = events(9);
  await streamOf(logSource(log.slice(0, 5))).run();
  const again = streamOf(logSource(log));
  await again.run();
  expect(await replica.ids('d')).toEqual(range(9));
  expect(again.status()).toMatchObject({ state: 'stopped', records: 4, batches: 2, deadLetters: 0 });
});

test('a stalled store holds back acknowledgements, and all but one further fetch', async () => {
  const source = logSource(events(20));
  const stalled = replica.stallAt('before commit');
  const run = streamOf(source).run();
  const wake = await stalled;
  await sleep(30);
  expect(source.events).toEqual(['fetch 2', 'fetch 4']);
  wake();
  await run;
  expect(await replica.ids('d')).toEqual(range(20));
});

test('a stop stores and acknowledges what was fetched', async () => {
  const source = logSource(events(20));
  const stream = streamOf(source);
  const stalled = replica.stallAt('before commit');
  const run = stream.run();
  const wake = await stalled;
  stream.stop();
  wake();
  await run;
  expect(source.events).toEqual(['fetch 2', 'fetch 4', 'ack 2', 'ack 4', 'close']);
  expect(await replica.ids('d')).toEqual(range(4));
});

test.each([
  ['in the catalog', {}],
  ['as files', { maxCatalogWriteBytes: 1 }],
])('a consumer that wakes after another has taken over stores nothing twice, %s', async (_, settings) => {
  const log = events(10);
  const sleeper = await world.replica(settings);
  const late = logSource(log);
  const stalled = sleeper.stallAt('before commit');
  const run = streamOf(late, JSON_EVENTS, sleeper).run();
  const wake = await stalled;
  await streamOf(logSource(log.slice(0, 7), { batch: 3 })).run();
  wake();
  await run;
  expect(late.events).toContain('rewind');
  expect(late.events).not.toContain('ack 2');
  expect(await replica.ids('d')).toEqual(range(10));
});

test.each(['before commit', 'after commit'])('a store that fails %s loses and doubles nothing', async (step) => {
  let steps = 0;
  replica.watch = (current) => {
    if (current === step && [1, 3, 6, 9].includes(++steps)) throw crash();
  };
  const stream = streamOf(logSource(events(6)));
  await stream.run();
  replica.watch = () => {};
  expect(await replica.ids('d')).toEqual(range(6));
  expect(stream.status()).toMatchObject({ records: 6, deadLetters: 0 });
});

test('an outage shows in the state, is logged once, and ends without a restart', async () => {
  const source = logSource(events(4), { drains: false });
  let tries = 0;
  source.hooks.beforeFetch = () => {
    tries++;
    throw new GatewayError('broker_unavailable', 'away');
  };
  const stream = streamOf(source);
  const run = stream.run();
  await until(() => tries >= 3);
  expect(stream.status()).toMatchObject({ state: 'retrying', error: { code: 'broker_unavailable' } });
  source.hooks.beforeFetch = () => {};
  await until(() => stream.status().records === 4);
  expect(stream.status()).toMatchObject({ state: 'running', error: undefined });
  expect(warnings).toEqual(['away; it will be tried again']);
  stream.stop();
  await run;
});

test('a stop does not wait for an outage to end, and acknowledges nothing', async () => {
  const source = logSource(events(4));
  source.hooks.beforeFetch = () => {
    replica.watch = () => Promise.reject(crash());
  };
  const stream = streamOf(source);
  const run = stream.run();
  await until(() => stream.status().state === 'retrying');
  stream.stop();
  await run;
  expect(source.events).toEqual(['fetch 2', 'fetch 4', 'close']);
});

function withRegistry(failure: () => GatewayError | undefined) {
  const schema = parseSchema({ format: 'avro', text: EVENT, references: [] });
  const byId = (id: number) => (failure() ? Promise.reject(failure()) : Promise.resolve({ id, schema }));
  return { ...replica.context, registry: { byId } as never };
}
const framed = (id: number) => Buffer.from([0, 0, 0, 0, 7, 2 * id, 0]);

test('a registry outage makes no dead letter', async () => {
  let outage: GatewayError | undefined = new GatewayError('registry_unavailable', '503');
  const source = logSource([framed(0), framed(1)]);
  const stream = streamOf(source, {}, { context: withRegistry(() => outage) });
  const run = stream.run();
  await until(() => stream.status().state === 'retrying');
  expect(source.events).toEqual(['fetch 2']);
  outage = undefined;
  await run;
  expect(stream.status()).toMatchObject({ records: 2, deadLetters: 0 });
});

test.each([1, 2, 3])('a bad message is a dead letter wherever its batch of %i begins', async (batch) => {
  const context = withRegistry(() => undefined);
  await streamOf(logSource([framed(0), '{}', framed(1)], { batch }), {}, { context }).run();
  expect(await replica.ids('d')).toEqual([0, 1]);
  expect(await deadLettersOf(replica.context, 'd')).toMatchObject([
    { origin: { source: 'log', offset: 1 }, code: 'bad_framing', payload: btoa('{}') },
  ]);
});

test('FAILFAST stops at a bad message, and names it', async () => {
  const source = logSource([...events(3), '{"id":"x","k":0}']);
  const stream = streamOf(source, { ...JSON_EVENTS, mode: 'FAILFAST' });
  await expect(stream.run()).rejects.toMatchObject({ path: 'id', detail: expect.stringContaining('(offset 3)') });
  expect(stream.status()).toMatchObject({ state: 'failed', error: { code: 'type_mismatch' }, records: 2 });
  expect(source.events).not.toContain('ack 4');
});

test('a missing subject ends a command, and makes a gateway wait', async () => {
  const bySubject = () => Promise.reject(new GatewayError('subject_not_found', 'no such subject'));
  const context = { ...replica.context, registry: { bySubject } as never };
  const options = { from: 'json', subject: 'later' };
  await expect(streamOf(logSource(events(1)), options, { context }).run()).rejects.toThrow('no such subject');
  const stream = streamOf(logSource(events(1)), options, { context, waitsForSetup: true });
  const run = stream.run();
  await until(() => stream.status().state === 'retrying');
  stream.stop();
  await run;
});

test('nothing is stored between a pause and its end', async () => {
  const log = events(2);
  const stream = streamOf(logSource(log, { drains: false }));
  const run = stream.run();
  await until(() => stream.status().records === 2);
  await stream.setPaused(true);
  log.push('{"id":2,"k":0}');
  await sleep(30);
  expect(stream.status()).toMatchObject({ state: 'paused', records: 2 });
  await stream.setPaused(false);
  await until(() => stream.status().records === 3);
  stream.stop();
  await run;
});

test('printing leaves bad messages out, says so, and adds the metadata of the right ones', async () => {
  const printed: Uint8Array[] = [];
  const warn = (message: string) => void warnings.push(message);
  const terminal = { warn, print: async (bytes) => void printed.push(bytes) };
  const context = { registry: undefined as never, limits: DEFAULT_LIMITS };
  const destination = new Printer(context, JSON_EVENTS, terminal);
  const { plan } = logSource(['{"id":5,"k":1}', 'nonsense', '{"id":6,"k":1}'], { batch: 3, includeMetadata: true });
  await new Stream({ name: 's', source: plan, destination, waitsForSetup: false, warn }).run();
  expect(parseLines(printed.join(''))).toEqual([
    { id: 5, k: 1, _offset: 0 },
    { id: 6, k: 1, _offset: 2 },
  ]);
  expect(warnings).toEqual([expect.stringMatching(/^skipped offset 1: /)]);
});
