import { randomBytes } from 'node:crypto';
import { type Checkpoint, tryMove } from '../checkpoint.js';
import type { SourceContext, StreamSource } from '../source.js';
import { connect, type KafkaConsumer, loadKafka } from './client.js';
import { Damage } from './damage.js';
import type { KafkaOptions } from './descriptor.js';
import { type Offsets, Positions } from './positions.js';
import { ReconnectingSource } from './reconnecting.js';
import { batchBytesOf, isClassicGroup, KafkaSource } from './source.js';
import { clusterIdOf, SubscribedTopics } from './topics.js';

export async function openKafka(options: KafkaOptions, context: SourceContext): Promise<StreamSource> {
  const checkpoint = await context.checkpoint('kafka');
  const first = await connectSource(options, context, checkpoint);
  return new ReconnectingSource(first, () => connectSource(options, context, checkpoint, first.limits));
}

async function connectSource(
  options: KafkaOptions,
  context: SourceContext,
  checkpoint: Checkpoint,
  limits?: Offsets,
): Promise<KafkaSource> {
  const { KafkaConsumer, AdminClient } = await loadKafka();
  const batchKibibytes = Math.ceil(batchBytesOf(options) / 1024);
  const consumer = (await connect(KafkaConsumer, options, {
    defaults: {
      // The client's own values wait 45 s for a dead member, 5 min for a new topic and 1 s after each full queue.
      ...(isClassicGroup(options) && { 'session.timeout.ms': 10_000 }),
      'topic.metadata.refresh.interval.ms': 10_000,
      'fetch.queue.backoff.ms': 5,
      // The client waits half of this before it connects to a broker that the first one has named.
      'reconnect.backoff.ms': 20,
      // The first bounds a fetch too. The second is for small messages, which take far more than their size there.
      'queued.max.messages.kbytes': batchKibibytes,
      'queued.min.messages': batchKibibytes,
      // A question about offsets waits behind the fetch on the same connection, and so does the end of a run.
      'fetch.wait.max.ms': options.availableNow ? 5 : 100,
      // Otherwise a damaged batch is read as other values.
      'check.crcs': true,
    },
    fixed: {
      'group.id': options.groupId ?? (await ownGroup(checkpoint, options.dataset)),
      'enable.auto.commit': false,
      'enable.auto.offset.store': false,
      // With `error`, the Node client would swallow the error whenever it has messages too. A reset shows as a gap.
      'auto.offset.reset': 'earliest',
      'enable.partition.eof': true,
      // The client emits `rebalance` as well, and leaves the answer to us.
      rebalance_cb: (): void => {},
    },
  })) as KafkaConsumer;
  try {
    const clusterId = await clusterIdOf(consumer, options);
    // The admin client copies the state of the consumer's lock, so no call may be under way.
    const topics = new SubscribedTopics(consumer, AdminClient.createFrom(consumer), options, clusterId);
    const positions = new Positions(consumer, options, checkpoint, topics, context.warn);
    const source = new KafkaSource(consumer, options, checkpoint, positions, new Damage(context.warn));
    await source.start(context, limits);
    return source;
  } catch (error) {
    await new Promise((resolve) => consumer.disconnect(resolve));
    throw error;
  }
}

/** Two catalogs may each have a dataset of one name. In one group, each would get only some of the partitions. */
async function ownGroup(checkpoint: Checkpoint, dataset = 'preview'): Promise<string> {
  const fresh = `serdegate-${dataset}-${randomBytes(4).toString('hex')}`;
  if (await tryMove(checkpoint, [{ key: 'group', to: fresh }])) return fresh;
  return (await checkpoint.read(['group'])).get('group') as string;
}
