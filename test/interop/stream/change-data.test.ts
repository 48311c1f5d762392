import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import avsc from 'avsc';
import { expect, test } from 'vitest';
import { Random } from '../../../bench/support/random.js';
import { parseLines, until } from '../../stream/support.js';
import { recordJson, withField } from '../../support/avro-schemas.js';
import { runCli, spawnGateway, startGateway } from '../../support/gateway.js';
import { debezium, VARIABLE_DECIMAL } from '../../support/semantic-types.js';
import { startKafka } from '../support/kafka.js';
import { startProducer } from '../support/kafka-clients.js';
import { configFile, QUICK_GROUP, scratch, unique } from './support.js';

/** The guide's own query, so that what is tested is what people copy. */
const QUERY = /```sql\n([^`]*)```/.exec(readFileSync('docs/change-data.md', 'utf8'))![1]!;
const CHANGES_PER_VERSION = 1500;
const ROWS = 400;
const START = Date.UTC(2026, 2, 1);
const WAIT_MS = 90_000;

const FIRST = {
  id: 'int',
  amount: VARIABLE_DECIMAL,
  due: debezium('int', 'Date'),
  seen: debezium('long', 'Timestamp'),
};
const WITH_STATUS = { ...FIRST, status: withField('string', { default: 'new' }) };
const IN_MICROS = { ...WITH_STATUS, seen: debezium('long', 'MicroTimestamp') };
/** The table gains a column, a finer time, and then a wider key, which moves keys to other partitions. */
const VERSIONS = [FIRST, WITH_STATUS, IN_MICROS, { ...IN_MICROS, id: 'long' }];

function envelopeOf(columns) {
  return recordJson('shop.public.orders.Envelope', {
    before: withField(['null', recordJson('Value', columns)], { default: null }),
    after: withField(['null', 'Value'], { default: null }),
    source: recordJson('io.debezium.connector.postgresql.Source', { ts_ms: 'long' }),
    op: 'string',
  });
}

function sourceRow(random: Random, id: number, version: number) {
  const micros = START * 1000 + random.int(0, 1e6) * 1000 + (version >= 2 ? random.int(0, 999) : 0);
  const status = version >= 1 ? `s${random.int(0, 9)}` : 'new';
  return { id, unscaled: random.int(1, 30_000), scale: random.int(0, 3), due: random.int(0, 30_000), micros, status };
}
type Row = ReturnType<typeof sourceRow>;

function onTheWire({ id, unscaled, scale, due, micros, status }: Row, version: number) {
  const value = Buffer.of(unscaled >> 8, unscaled & 255);
  return { id, amount: { scale, value }, due, seen: version >= 2 ? micros : micros / 1000, status };
}

function asPrinted({ id, unscaled, scale, due, micros, status }: Row) {
  return {
    id,
    amount: (unscaled / 10 ** scale).toFixed(3),
    due: new Date(due * 86_400_000).toISOString().slice(0, 10),
    seen: new Date(Math.floor(micros / 1000)).toISOString().replace('Z', String(micros % 1000).padStart(3, '0')),
    status,
  };
}

test("a Debezium topic gives its table by the guide's query, through schema changes and kills", async ({
  onTestFinished,
}) => {
  const [kafka, registry] = await Promise.all([startKafka(), startGateway()]);
  const { bootstrapServers } = kafka;
  const producer = await startProducer(bootstrapServers);
  onTestFinished(() => producer.close().then(kafka.stop).then(registry.stop));
  const topic = unique('orders');

  async function serializerOf(part: string, schema) {
    const response = await registry.fetch(`/subjects/${topic}-${part}/versions`, {
      json: { schema: JSON.stringify(schema) },
    });
    const prefix = Buffer.alloc(5);
    prefix.writeUInt32BE((await response.json()).id, 1);
    const type = avsc.Type.forSchema(schema);
    return (value) => Buffer.concat([prefix, type.toBuffer(value)]);
  }

  const random = new Random(16);
  const table = new Map<number, Row>();
  const dataDir = scratch();
  let sent = 0;
  let tombstones = 0;
  let cutShort = 0;
  for (const [version, columns] of VERSIONS.entries()) {
    const keyOf = await serializerOf('key', recordJson('shop.public.orders.Key', { id: columns.id }));
    const encode = await serializerOf('value', envelopeOf(columns));
    const messages: { key: Buffer; value: Buffer | null; time: number }[] = [];
    for (let change = 0; change < CHANGES_PER_VERSION; change++) {
      const id = random.int(1, ROWS * (version === 3 ? 3 : 2));
      const time = START + (sent + messages.length) * 60_000;
      const before = table.get(id);
      const after = before && random.int(0, 3) === 0 ? undefined : sourceRow(random, id, version);
      const [oldRow, newRow] = [before, after].map((row) => (row ? onTheWire(row, version) : null));
      const op = after ? (before ? 'u' : 'c') : 'd';
      const key = keyOf({ id });
      messages.push({ key, value: encode({ before: oldRow, after: newRow, source: { ts_ms: time }, op }), time });
      if (after) table.set(id, after);
      else {
        table.delete(id);
        messages.push({ key, value: null, time });
        tombstones++;
      }
    }
    await producer.sendKeyed(topic, messages);
    sent += messages.length;

    // A group of its own for each start spares the wait for the killed member.
    const source = { bootstrapServers, subscribe: topic, groupId: `${topic}-${version}`, startingOffsets: 'earliest' };
    const orders = {
      kafka: { ...source, maxOffsetsPerTrigger: 100, client: QUICK_GROUP },
      ...{ keyFormat: 'auto', includeMetadata: true, partitionBy: 'date(_timestamp)' },
    };
    const flags = [
      '--config',
      configFile({ streams: { orders } }),
      '--registry-url',
      registry.url,
      '--seal-after',
      '200ms',
    ];
    const gateway = await spawnGateway(flags, { dataDir });
    onTestFinished(() => void gateway.child.kill('SIGKILL'));
    const get = async (path: string) => (await gateway.fetch(`/v1/${path}/orders`)).json();
    if (version < VERSIONS.length - 1) {
      await expect
        .poll(async () => (await get('streams')).records, { timeout: WAIT_MS, interval: 5 })
        .toBeGreaterThan(700);
      await sleep(random.int(0, 20));
      if ((await get('datasets')).records < sent) cutShort++;
      await gateway.stop('SIGKILL');
    } else {
      await until(async () => (await get('datasets')).records >= sent, WAIT_MS);
      expect(await get('datasets')).toMatchObject({ records: sent, deadLetters: 0 });
      expect(await gateway.stop()).toBe(0);
    }
  }
  console.info(`${sent} messages, ${tombstones} tombstones, ${table.size} rows; ${cutShort} of 3 kills with a backlog`);

  const sql = (query: string) => {
    const { status, stdout, stderr } = runCli(['sql', query.replace("'data/", `'${dataDir}/`)]);
    expect(status, stderr).toBe(0);
    return parseLines(stdout);
  };
  const byId = (a, b) => a.id - b.id;
  expect(sql(QUERY).sort(byId)).toEqual([...table.values()].map(asPrinted).sort(byId));
  const counts = 'count(DISTINCT (_partition, _offset))::INT AS messages, count_if(_tombstone)::INT AS tombstones';
  expect(sql(`SELECT ${counts} FROM read_files('data/datasets/orders')`)).toEqual([{ messages: sent, tombstones }]);
});
