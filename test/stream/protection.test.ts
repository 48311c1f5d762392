import { expect, onTestFinished, test } from 'vitest';
import { readDataset } from '../../src/gateway/datasets/read-records.js';
import { AvroRows, columnsType } from '../../src/stream/columns.js';
import { KAFKA } from '../../src/stream/kafka/descriptor.js';
import { hmac, KEY, record } from '../dataset/protect/support.js';
import { openWorld } from '../support/datasets.js';
import { deadLettersOf, logSource, parseLines, streamInto } from './support.js';

const schema = JSON.stringify(record('User', { id: 'long', token: 'string' }));
const user = (id: unknown) => JSON.stringify({ id, token: 'SECRET' });
const COLUMNS = columnsType(KAFKA.columns);

/** Runs a stream over messages that have Kafka's metadata, with a secret in each key and header. */
async function ingest(messages: string[], options: object) {
  const world = await openWorld();
  onTestFinished(() => world.close());
  const { context } = await world.replica({ hashKey: KEY });
  const { plan } = logSource(messages, { batch: 10 });
  async function open(given) {
    const source = await plan.open(given);
    const rows = new AvroRows();
    const envelope = (into: AvroRows) =>
      into
        .long(1)
        .sized('SECRET')
        .pairs([['h', 'SECRET']]);
    for (const offset of messages.keys()) envelope(rows.sized('t').long(0).long(offset).long(0)).endRow();
    const extras = { columns: { type: COLUMNS, rows }, envelopeOf: () => envelope(new AvroRows()).bytes };
    const fetch = () => source.fetch().then((got) => (typeof got === 'object' ? { ...got, ...extras } : got));
    return { ...source, fetch };
  }
  const stream = streamInto(context, { ...plan, open }, { from: 'json', schema, drop: 'token', ...options });
  await stream.run().catch(() => {});
  let text = '';
  if (await context.datasets.find('d'))
    for await (const { bytes } of readDataset(context, 'd', {}, ({ rows }) => rows, {})) text += Buffer.from(bytes);
  return { status: stream.status(), rows: parseLines(text), context };
}

test('under drop a stream stops at a bad record, and quotes none of it, until deadLetterPayloads is set', async () => {
  const { status, rows } = await ingest([user(1), user('SECRET')], { mode: 'PERMISSIVE' });
  expect([status.state, status.error?.path, rows]).toEqual(['failed', 'id', []]);
  expect(status.error?.detail).toMatch(/deadLetterPayloads/);
  expect(JSON.stringify(status)).not.toContain('SECRET');
});

test('a stream counts what where skips, and keeps no key or header in a row or a dead letter', async () => {
  const options = { deadLetterPayloads: false, where: 'id > 1' };
  const { status, rows, context } = await ingest([user(1), user('SECRET'), user(2)], options);
  expect(status).toMatchObject({ state: 'stopped', records: 1, skipped: 1, deadLetters: 1 });
  expect(rows).toEqual([{ id: 2, _topic: 't', _partition: 0, _offset: 2, _timestamp: null }]);
  const letters = await deadLettersOf(context, 'd');
  expect(letters).toMatchObject([{ origin: { offset: 1 }, payload: '' }]);
  expect(JSON.stringify(letters)).not.toMatch(new RegExp(`SECRET|${btoa('SECRET')}`));
});

test('a key or headers are stored where they are named', async () => {
  const { rows } = await ingest([user(1)], { hash: '_key', keepMetadata: '_headers' });
  expect(rows).toMatchObject([{ _key: hmac('SECRET'), _headers: [{ key: 'h', value: btoa('SECRET') }] }]);
});
