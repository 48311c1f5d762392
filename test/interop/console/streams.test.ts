import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { QUICK_GROUP, scratch, unique } from '../stream/support.js';
import { startKafka } from '../support/kafka.js';
import { startProducer } from '../support/kafka-clients.js';
import { startPubSub } from '../support/pubsub.js';
import { checkLayout, click, OUTAGE, sees, textsOf, useBrowser } from './browser.js';

const visit = useBrowser();

const GOOD = Buffer.from('{"review_id":"r","rating":5}');
const MESSAGES = [...Array(7).fill(GOOD), Buffer.from('{"rating":"bad"}')];
const REVIEWS = { subject: 'review', from: 'json' };

async function started(stream, settings = {}) {
  const gateway = await startGateway({ schemas: 'examples/schemas', streams: { reviews: stream }, ...settings });
  onTestFinished(() => gateway.stop());
  return gateway;
}

/** The dataset's records and dead letters, and those that the stream has stored and rejected since its start. */
const totals = (page) =>
  expect.poll(async () => (await page.locator('.stats dd').allTextContents()).slice(0, 4), { timeout: 60_000 });

test("a folder's card charts a rate, pauses and resumes, and has true totals after a restart", async () => {
  const [path, dataDir] = [join(scratch(), 'inbox'), scratch()];
  mkdirSync(path);
  const stream = { files: { path, settleTime: '0s' }, subject: 'review' };
  const first = await startGateway({ schemas: 'examples/schemas', streams: { reviews: stream }, dataDir });
  const page = await visit(`${first.url}/ui#streams`, [404, ...OUTAGE]);
  await textsOf(page, '[role=status]').toEqual(['running']);
  writeFileSync(join(path, 'a.ndjson'), `${`${GOOD}\n`.repeat(1200)}{}\n`);
  await totals(page).toEqual(['1,200', '1', '1,200', '1']);
  await sees(page.locator('.time-chart').first(), /^peak [1-9]/);
  await click(page, 'Pause');
  await textsOf(page, '[role=status]').toEqual(['paused']);
  expect(await (await first.fetch('/v1/streams/reviews')).json()).toMatchObject({ state: 'paused' });
  await click(page, 'Resume');
  await textsOf(page, '[role=status]').toEqual(['running']);
  await checkLayout(page, 'streams');

  await first.stop();
  await textsOf(page, '[role=status]').toEqual(['unknown']);
  await started(stream, { dataDir, port: new URL(first.url).port });
  await totals(page).toEqual(['1,200', '1', '0', '0']);
});

test("a Kafka stream's card shows its topic and the offsets of its partitions", async () => {
  const kafka = await startKafka();
  onTestFinished(() => kafka.stop());
  const { bootstrapServers } = kafka;
  const topic = unique('reviews');
  const producer = await startProducer(bootstrapServers);
  await producer.send(topic, MESSAGES).finally(producer.close);
  const source = {
    bootstrapServers,
    subscribe: topic,
    groupId: topic,
    startingOffsets: 'earliest',
    client: QUICK_GROUP,
  };
  const page = await visit(`${(await started({ kafka: source, ...REVIEWS })).url}/ui#streams`, [404]);
  await totals(page).toEqual(['7', '1', '7', '1']);
  await sees(page, `Kafka ${topic}`);
  await page.getByText('Partitions').click();
  await textsOf(page, 'td').toEqual(['0', '1', '2', '3'].flatMap((partition) => [topic, partition, '2', '0']));
  await checkLayout(page, 'streams-kafka');
  await page.getByRole('link', { name: 'reviews' }).click();
  await click(page, 'Dead letters');
  await click(page, 'Inspect');
  await sees(page, ', in rating');
});

test("a Pub/Sub stream's card shows its subscription, and why it cannot be read", async () => {
  const emulator = await startPubSub();
  const client = new (await import('@google-cloud/pubsub')).PubSub({ projectId: 'shop' });
  onTestFinished(() => client.close().then(emulator.stop));
  const name = unique('reviews');
  const [topic] = await client.createTopic(name);
  const pubsub = { projectId: 'shop', subscriptionId: name };
  const page = await visit(`${(await started({ pubsub, ...REVIEWS })).url}/ui#streams`, [404]);
  await textsOf(page, '[role=status]').toEqual(['retrying']);
  await sees(page.getByRole('alert'), name);
  await checkLayout(page, 'streams-retrying');

  await topic.createSubscription(name);
  await Promise.all(MESSAGES.map((data) => topic.publishMessage({ data })));
  await totals(page).toEqual(['7', '1', '7', '1']);
  await textsOf(page, '.route').toEqual([expect.stringMatching(`^Pub/Sub .*${name} → reviews$`)]);
});
