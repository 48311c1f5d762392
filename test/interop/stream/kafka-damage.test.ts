// A relay between the mock cluster and its clients changes one letter of a message on its way to the consumer.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { range } from '../../stream/support.js';
import { type Kafka, startKafka } from '../support/kafka.js';
import { startProducer } from '../support/kafka-clients.js';
import { idsOf, ingest, recordsIn, scratch, unique } from './support.js';

const SCHEMA = JSON.stringify({
  type: 'record',
  name: 'Note',
  fields: [
    { name: 'id', type: 'int' },
    { name: 'text', type: 'string' },
  ],
});
/** How many more times each text is to be damaged. */
const faults = new Map<string, number>();
let kafka: Kafka;
let brokers: string;
const relay = createServer((client) => {
  const broker = connect(Number(kafka.bootstrapServers.split(':')[1]), '127.0.0.1');
  broker.on('data', (bytes: Buffer) => {
    for (const [text, left] of faults) {
      if (left === 0 || !bytes.includes(text)) continue;
      bytes.write('X', bytes.indexOf(text));
      faults.set(text, left - 1);
    }
  });
  client.on('error', () => broker.destroy()).pipe(broker);
  broker.on('error', () => client.destroy()).pipe(client);
});
beforeAll(async () => {
  kafka = await startKafka();
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const { port } = relay.address() as AddressInfo;
  await kafka.control('broker_set_host_port', 1, '127.0.0.1', port);
  brokers = `127.0.0.1:${port}`;
});
afterAll(async () => {
  relay.close();
  await kafka.stop();
});

/** Three batches in each of two partitions. The middle one of the second holds the topic's name as a text. */
async function fill(size: number, times: number) {
  const [topic, dataDir] = [unique(`damage-${size}-${times}`), scratch()];
  const producer = await startProducer(brokers);
  for (const batch of range(6)) {
    const texts = range(size, batch * size).map((id) =>
      JSON.stringify({ id, text: id === 4 * size ? `<${topic}>` : '' }),
    );
    const values = texts.map((text) => Buffer.from(text));
    await producer.send(topic, values, batch < 3 ? 0 : 1);
  }
  await producer.close();
  faults.set(`<${topic}>`, times);
  const flags = ['kafka', '--bootstrap-servers', brokers, '--subscribe', topic, '--available-now'];
  flags.push('--from', 'json', '--schema', SCHEMA, '--dataset', 'd', '--data-dir', dataDir);
  return { text: `<${topic}>`, run: () => ingest(...flags), stored: () => recordsIn(dataDir, 'd') };
}

// After a large batch fails, the client reads on from the middle of it.
test.concurrent.for([1, 200])('a batch of %i that is damaged on its way is read again', async (size) => {
  const { text, run, stored } = await fill(size, 1);
  expect(await run()).toMatchObject({ status: 0 });
  expect(faults.get(text)).toBe(0);
  expect(await stored()).toContainEqual({ id: 4 * size, text });
  expect(idsOf(await stored())).toEqual(range(6 * size));
});

test.concurrent.for([1, 200])('a batch of %i that stays damaged stops the stream before it', async (size) => {
  const { text, run, stored } = await fill(size, Number.POSITIVE_INFINITY);
  expect(await run()).toMatchObject({ status: 1, stderr: expect.stringContaining('keeps sending a damaged batch') });
  expect(idsOf(await stored()).filter((id) => id >= 4 * size)).toEqual([]);
  faults.delete(text);
  expect(await run()).toMatchObject({ status: 0 });
  expect(await stored()).toContainEqual({ id: 4 * size, text });
  expect(idsOf(await stored())).toEqual(range(6 * size));
});
