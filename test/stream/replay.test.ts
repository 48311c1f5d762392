import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { UNRESTRICTED } from '../../src/base/access.js';
import { changeDeclaration } from '../../src/gateway/datasets/change-declaration.js';
import { deleteRecords } from '../../src/gateway/datasets/delete-records.js';
import { replayDeadLetters } from '../../src/gateway/datasets/replay-dead-letters.js';
import { DatasetDestination } from '../../src/stream/destination.js';
import { KafkaBatch } from '../../src/stream/kafka/batch.js';
import { nameOf } from '../../src/stream/kafka/marks.js';
import { tempFolder } from '../registry/support.js';
import { startGateway } from '../support/gateway.js';
import { deadLettersOf, folderSource, parseLines, range, streamInto } from './support.js';

const schemaOf = (type: string) =>
  JSON.stringify({
    type: 'record',
    name: 'Event',
    fields: [
      { name: 'id', type },
      { name: 'on', type: ['null', { type: 'int', logicalType: 'date' }], default: null },
    ],
  });
const BIG = 5_000_000_000;

async function setUp() {
  const server = await startGateway();
  onTestFinished(() => server.stop());
  const register = (type: string) => server.fetch('/subjects/event/versions', { json: { schema: schemaOf(type) } });
  await register('int');
  const rows = async () =>
    parseLines(await (await server.fetch('/v1/datasets/d/records')).text()).sort((a, b) => a.id - b.id);
  return { server, context: server.gateway.datasetContextFor(UNRESTRICTED), register, rows };
}

/** Stores messages as the Kafka source would. */
function store(destination: DatasetDestination, values: string[], includeMetadata: boolean, schemaIds: number[] = []) {
  const place = { topic: 'events', partition: 3 };
  const batch = new KafkaBatch(new Map([[nameOf(place), { ...place, next: 10 }]]), undefined, includeMetadata);
  const messages = values.map((value, index) => ({
    ...place,
    offset: 10 + index,
    timestamp: 1000,
    size: value.length,
    value: Buffer.from(value),
    key: Buffer.from(`key${index}`),
    headers: [
      schemaIds[index] === undefined
        ? { trace: Buffer.from(`trace${index}`) }
        : { __value_schema_id: Buffer.of(0, 0, 0, 0, schemaIds[index]) },
    ],
  }));
  batch.add(messages, []);
  const [originOf, envelopeOf] = [batch.originOf.bind(batch), batch.envelopeOf.bind(batch)];
  const delivery = { messages: batch.takePayloads(), moves: [], originOf, envelopeOf, columns: batch.columns };
  return destination.store(delivery, { count() {}, async move() {} });
}

test.each([true, false])('a message keeps its key and headers, with includeMetadata=%s', async (includeMetadata) => {
  const { context, register, rows } = await setUp();
  const destination = new DatasetDestination(context, 'd', { subject: 'event', from: 'json' });
  await store(destination, ['{"id":1}', 'junk', `{"id":${BIG}}`], includeMetadata);
  const [key, headers] = [btoa('key2'), [{ key: 'trace', value: btoa('trace2') }]];
  expect((await deadLettersOf(context, 'd'))[1]).toMatchObject({ key, headers });
  await register('long');
  expect(await replayDeadLetters(context, 'd', {})).toEqual({ written: 1, rejected: 1 });
  const metadata = {
    _topic: 'events',
    _partition: 3,
    _offset: 12,
    _timestamp: '1970-01-01T00:00:01.000Z',
    _key: key,
    _headers: headers,
  };
  expect((await rows())[1]).toEqual({ id: BIG, on: null, ...(includeMetadata && metadata) });
});

test.each([undefined, 'raw'] as const)(
  'the id in a header serves a replay and a deletion, with framing=%s',
  async (framing) => {
    const { server, context, rows } = await setUp();
    const register = async (names: string[], doc?: string) => {
      const schema = JSON.stringify({
        type: 'record',
        name: 'Pair',
        doc,
        fields: names.map((name) => ({ name, type: 'string' })),
      });
      return (await (await server.fetch('/subjects/pair/versions', { json: { schema } })).json()).id;
    };
    const known = await register(['id', 'to']);
    const destination = new DatasetDestination(context, 'd', { subject: 'pair', from: 'avro', framing });
    const pair = (first: string, second: string) => `\x02${first}\x02${second}`;
    await store(destination, [pair('1', 'a'), pair('b', '2'), pair('c', '3')], false, [known, known + 1, known + 1]);
    expect(await deadLettersOf(context, 'd')).toHaveLength(2);

    expect(await register(['to', 'id'])).toBe(known + 1);
    await register(['id', 'to'], 'The latest version would swap the values.');
    expect(await deleteRecords(context, 'd', { filter: "id = '3'" })).toEqual({ deleted: 0, deletedDeadLetters: 1 });
    expect(await replayDeadLetters(context, 'd', {})).toEqual({ written: 1, rejected: 0 });
    expect(await rows()).toEqual([
      { id: '1', to: 'a' },
      { id: '2', to: 'b' },
    ]);
  },
);

test('rows of several large files each get the columns of their own', async () => {
  const { context, register, rows } = await setUp();
  const csvOf = (first: number) => `id,on\n${range(20_000, first).join(',2026-03-01\n')},\n`;
  const folder = tempFolder({ 'a.csv': csvOf(BIG), 'b.csv': csvOf(2 * BIG) });
  await streamInto(context, folderSource(folder, { includeMetadata: true }), { subject: 'event' }).run();
  await register('long');
  expect(await replayDeadLetters(context, 'd', {})).toEqual({ written: 40_000, rejected: 0 });
  const found = await rows();
  expect(new Set(found.map(({ id }) => id)).size).toBe(40_000);
  expect(found.filter(({ id, _file_path }) => _file_path !== join(folder, id < 2 * BIG ? 'a.csv' : 'b.csv'))).toEqual(
    [],
  );
});

test('a stream declares its retention, outlives a change of it, and does not start against it', async () => {
  const { context } = await setUp();
  const destination = new DatasetDestination(context, 'd', {
    subject: 'event',
    from: 'json',
    retain: '30d',
    retainBy: 'on',
  });
  await store(destination, ['{"id":1}'], false);
  expect((await context.datasets.find('d'))?.declaration).toMatchObject({ retain: '30d', retainBy: 'on' });
  await changeDeclaration(context, 'd', { retain: '7d' });
  await store(destination, ['{"id":2}'], false);
  await expect(destination.checkSetup()).rejects.toThrow(/has retain "7d"/);
});
