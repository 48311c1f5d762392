import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { record } from '../../gateway/convert/support.js';
import { parseLines } from '../../stream/support.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { run } from '../support/install.js';
import { buildKafkaAddon, type Kafka, startKafka } from '../support/kafka.js';
import { protocPath, runPython } from '../support/python.js';
import { ingest, recordsIn, scratch, unique } from './support.js';

const TRIP = record('Trip', { origin: 'string', goal: 'string' });
const SWAPPED = record('Trip', { goal: 'string', origin: 'string' });
const OSLO_BERGEN = { origin: 'Oslo', goal: 'Bergen' };
const PUBLISHED = {
  avro: { subject: 'trip', framing: 'confluent-header', keyField: 'origin' },
  guid: { subject: 'trip', framing: 'confluent-guid' },
  protobuf: { subject: 'user.proto', framing: 'confluent-header' },
  apicurio: { subject: 'user.proto', framing: 'apicurio-header' },
  glue: { subject: 'trip', framing: 'glue', compression: 'deflate' },
};
const prefix = unique('framed');
const generated = scratch();
let kafka: Kafka;
let gateway: TestGateway;

beforeAll(async () => {
  kafka = await startKafka();
  await buildKafkaAddon();
  await run(await protocPath(), ['-Iexamples/schemas', `--python_out=${generated}`, 'user.proto']);
  const cluster = { kafka: { bootstrapServers: kafka.bootstrapServers } };
  const named = Object.entries(PUBLISHED).map(([name, options]) => [`${prefix}.${name}`, { ...cluster, ...options }]);
  gateway = await startGateway({
    schemas: 'examples/schemas',
    topics: { ...Object.fromEntries(named), 'proxy-*': cluster },
  });
  await gateway.fetch('/subjects/trip/versions', { json: { schema: TRIP } });
});
afterAll(async () => {
  await gateway.stop();
  await kafka.stop();
});

const python = (action: string, topic: string, request: object) =>
  runPython('test/interop/stream/header_client.py', {
    ...{ action, topic, generated, brokers: kafka.bootstrapServers, registry: gateway.url },
    ...request,
  });
const drain = (topic: string, ...flags: string[]) =>
  ingest(
    ...['kafka', '--bootstrap-servers', kafka.bootstrapServers, '--subscribe', topic],
    ...['--registry-url', gateway.url, '--available-now', ...flags],
  );
const publish = async (name: string, json: object) =>
  expect(await (await gateway.fetch(`/v1/topics/${prefix}.${name}`, { json })).json()).toMatchObject({ published: 1 });

describe.concurrent('the id in a header', () => {
  test("Python's Avro is stored by each writer's schema, also when the options say raw", async () => {
    const topic = unique('trips');
    await python('produce', topic, { messages: [TRIP, SWAPPED].map((schema) => ({ schema, avro: OSLO_BERGEN })) });
    for (const flags of [[], ['--framing', 'raw', '--subject', `${topic}-value`], ['--schema', SWAPPED]]) {
      const dataDir = scratch();
      expect(await drain(topic, '--dataset', 'trips', '--data-dir', dataDir, ...flags)).toMatchObject({ status: 0 });
      expect(await recordsIn(dataDir, 'trips')).toMatchObject([OSLO_BERGEN, OSLO_BERGEN]);
    }
  });

  test("Python's Protobuf is stored", async () => {
    const [topic, dataDir] = [unique('users'), scratch()];
    await python('produce', topic, { messages: [{ user: { username: 'ada' } }, { user: { username: 'grace' } }] });
    await drain(topic, '--dataset', 'users', '--data-dir', dataDir);
    expect(await recordsIn(dataDir, 'users')).toMatchObject([{ username: 'ada' }, { username: 'grace' }]);
  });

  test('Python reads what is published', async () => {
    await Promise.all([
      publish('avro', OSLO_BERGEN),
      publish('guid', OSLO_BERGEN),
      publish('protobuf', { username: 'ada' }),
    ]);
    const read = (name: string, format: string) => python('consume', `${prefix}.${name}`, { format, count: 1 });
    const header = (indexes: string) => [['__value_schema_id', expect.stringMatching(`^01[0-9a-f]{32}${indexes}$`)]];
    expect(await read('avro', 'avro')).toMatchObject([
      { key: '4f736c6f', headers: header(''), size: 12, value: OSLO_BERGEN },
    ]);
    expect(await read('guid', 'avro')).toMatchObject([{ headers: [], size: 29, value: OSLO_BERGEN }]);
    expect(await read('protobuf', 'protobuf')).toMatchObject([{ headers: header('00'), value: { username: 'ada' } }]);
  });
});

test("what is published with Glue's framing or Apicurio's headers is read back", async () => {
  await Promise.all([publish('glue', OSLO_BERGEN), publish('apicurio', { username: 'ada' })]);
  expect(parseLines((await drain(`${prefix}.glue`, '--framing', 'glue')).stdout)).toEqual([OSLO_BERGEN]);
  expect((await drain(`${prefix}.glue`)).stderr).toContain('framing=glue');
  expect(parseLines((await drain(`${prefix}.apicurio`)).stdout)).toEqual([{ username: 'ada' }]);
});

test("Python reads what REST Proxy's routes produce", async () => {
  const [plain, avro] = [unique('proxy-plain'), unique('proxy-avro')];
  const headers = { 'content-type': 'application/vnd.kafka.avro.v2+json' };
  const json = { value_schema: TRIP, records: [{ value: OSLO_BERGEN }] };
  expect(await (await gateway.fetch(`/topics/${avro}/partitions/3`, { json, headers })).json()).toMatchObject({
    offsets: [{ partition: 3, offset: 0 }],
  });
  expect(await python('consume', avro, { format: 'avro', count: 1 })).toMatchObject([
    { partition: 3, value: OSLO_BERGEN },
  ]);

  const records = [
    {
      key: { type: 'BINARY', data: '/wA=' },
      headers: [{ name: 'h', value: 'AP8=' }],
      timestamp: '2026-03-01T00:00:00Z',
    },
    { key: { type: 'STRING', data: '' }, value: { type: 'BINARY', data: '' } },
    { partition_id: 99 },
  ];
  const body = records.map((each) => JSON.stringify({ partition_id: 1, ...each })).join('');
  const reports = parseLines(await (await gateway.fetch(`/v3/clusters/c/topics/${plain}/records`, { body })).text());
  expect(reports.map(({ error_code }) => error_code)).toEqual([200, 200, 40402]);
  expect(await python('consume', plain, { format: 'hex', count: 2 })).toMatchObject([
    { partition: 1, key: 'ff00', headers: [['h', '00ff']], timestamp: Date.UTC(2026, 2, 1), value: null },
    { key: '', value: '' },
  ]);
});
