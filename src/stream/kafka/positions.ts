import type { KafkaConsumer, TopicPartition, TopicPartitionOffset } from '@confluentinc/kafka-javascript';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { invalidOption } from '../../gateway/options.js';
import { type Checkpoint, type Move, tryMove } from '../checkpoint.js';
import { ask, CODES, kafkaError, REQUEST_TIMEOUT_MS } from './client.js';
import { EARLIEST, type KafkaOptions, LATEST } from './descriptor.js';
import type { SubscribedTopics } from './topics.js';

/** Offsets by `nameOf` their partition. */
export type Offsets = Map<string, number>;

export function nameOf({ topic, partition }: TopicPartition): string {
  return `${topic}/${partition}`;
}

/** Where each partition stands: in the checkpoint, on the broker, and in the group's committed offsets. */
export class Positions {
  /** Called when a topic's offsets were set back. */
  onReset?: () => void;

  constructor(
    private readonly consumer: KafkaConsumer,
    private readonly options: KafkaOptions,
    private readonly checkpoint: Checkpoint,
    private readonly topics: SubscribedTopics,
    private readonly warn: (message: string) => void,
  ) {}

  /** An offset means nothing in another cluster, even under the same topic's name. */
  keyOf(partition: TopicPartition): string {
    return `${this.topics.clusterId}/${nameOf(partition)}`;
  }

  /** The subscribed topics that exist. One that was read before, and is gone or made anew, is a loss of data. */
  async discover(): Promise<Map<string, TopicPartition[]>> {
    const found = await this.topics.list();
    for (const topic of this.options.subscribe?.filter((name) => !found.has(name)) ?? []) {
      const marks = await this.checkpoint.read([this.keyOf({ topic, partition: 0 })]);
      if (marks.size > 0) this.lose(`the topic ${quote(topic)} was read before, but is now deleted or hidden`);
    }
    await this.followIds([...found.keys()]);
    return found;
  }

  /** At a subscription's first start, stores where it begins, so that a crash cannot move `latest` on. */
  async begin(partitions: TopicPartition[]): Promise<void> {
    const { subscribe, subscribePattern, startingOffsets, availableNow } = this.options;
    const begun = `begun ${subscribePattern ?? subscribe?.toSorted()}`;
    const marks = await this.checkpoint.read();
    if (marks.has(begun)) return;
    for (const [topic, offsets] of Object.entries(startingOffsets ?? {})) {
      const stray = Object.keys(offsets).find((id) => !partitions.some((each) => nameOf(each) === `${topic}/${id}`));
      if (stray) throw invalidOption(`startingOffsets names ${topic}/${stray}, which is no partition that is read`);
    }
    // A partition that was added to a topic which has been read must be read whole.
    const known = new Set(partitions.filter((each) => marks.has(this.keyOf(each))).map(({ topic }) => topic));
    const fresh = partitions.filter(({ topic }) => !known.has(topic));
    const [lows, ends] = [await this.edges(fresh, EARLIEST), await this.edges(fresh, LATEST)];
    const wanted = startingOffsets ?? (availableNow ? EARLIEST : LATEST);
    const moves = fresh.map((each): Move => {
      const name = nameOf(each);
      const [low = 0, end = 0] = [lows.get(name), ends.get(name)];
      const given = typeof wanted === 'number' ? wanted : (wanted[each.topic]?.[each.partition] ?? EARLIEST);
      if (given >= 0 && (given < low || given > end)) {
        throw invalidOption(`startingOffsets has ${given} for ${name}, whose offsets run from ${low} to ${end}`);
      }
      return { key: this.keyOf(each), to: String({ [EARLIEST]: low, [LATEST]: end }[given] ?? given) };
    });
    if (!(await tryMove(this.checkpoint, [...moves, { key: begun, to: '' }]))) await this.begin(partitions);
  }

  /** Where to read each partition from. One that the checkpoint lacks is new, and begins at its first message. */
  async locate(partitions: TopicPartition[], justAssigned: boolean): Promise<TopicPartitionOffset[]> {
    await this.followIds(partitions.map(({ topic }) => topic));
    const marks = await this.checkpoint.read(partitions.map((each) => this.keyOf(each)));
    // Without a catalog, only the group knows how far the previous consumer read.
    const followsGroup = justAssigned && this.options.commits && !this.checkpoint.durable;
    const committed = followsGroup ? await this.committed(partitions) : undefined;
    const [lows, ends] = [await this.edges(partitions, EARLIEST), await this.edges(partitions, LATEST)];
    const moves: Move[] = [];
    const located = partitions.map((each): TopicPartitionOffset => {
      const [key, name] = [this.keyOf(each), nameOf(each)];
      const [from, low = 0, end = 0] = [marks.get(key), lows.get(name), ends.get(name)];
      let offset = committed?.get(name) ?? Number(from ?? low);
      if (offset < low || offset > end) {
        this.lose(`${name} is to be read from offset ${offset}, but its offsets now run from ${low} to ${end}`);
        offset = low;
      }
      if (String(offset) !== from) moves.push({ key, from, to: String(offset) });
      return { topic: each.topic, partition: each.partition, offset };
    });
    return (await tryMove(this.checkpoint, moves)) ? located : this.locate(partitions, justAssigned);
  }

  /** The first offset of each partition, or the one after its last committed message. */
  async edges(partitions: TopicPartition[], offset: typeof EARLIEST | typeof LATEST): Promise<Offsets> {
    if (partitions.length === 0) return new Map();
    const query = partitions.map(({ topic, partition }) => ({ topic, partition, offset }));
    const answers = await ask<TopicPartitionOffset[]>(this.options, (done) =>
      this.consumer.offsetsForTimes(query, REQUEST_TIMEOUT_MS, (error, list) =>
        error && (error.code === CODES.timedOut || query.length === 1) ? done(error, []) : done(null, list ?? []),
      ),
    );
    const found = offsetsOf(answers);
    const unanswered = partitions.find((each) => !found.has(nameOf(each)));
    if (!unanswered) return found;
    if (query.length === 1) throw new GatewayError('broker_unavailable', `Kafka: ${nameOf(unanswered)} has no offsets`);
    // The mock cluster of older librdkafka releases garbles an answer about several partitions.
    const singly: [string, number][] = [];
    for (const each of partitions) singly.push(...(await this.edges([each], offset)));
    return new Map(singly);
  }

  /** Stops the stream, unless it was told to go on. */
  lose(what: string): void {
    const cure = 'to go on without what is lost, set failOnDataLoss to false';
    if (this.options.failOnDataLoss) throw new GatewayError('data_loss', `${what}; ${cure}`);
    this.warn(`messages were lost: ${what}`);
  }

  private async committed(partitions: TopicPartition[]): Promise<Offsets> {
    if (partitions.length === 0) return new Map();
    const answers = await ask<TopicPartitionOffset[]>(this.options, (done) =>
      this.consumer.committed(partitions, REQUEST_TIMEOUT_MS, done),
    );
    // A partition that the broker could not answer for must not pass for one with no offset.
    const failure = answers.find((answer) => answer instanceof Error);
    if (failure) throw kafkaError(failure);
    return offsetsOf(answers);
  }

  /**
   * The client reads on from the old offsets of a topic that was made anew, and so skips its first messages. Setting
   * them back fences whoever still reads from there.
   */
  async followIds(names: readonly string[]): Promise<void> {
    const ids = await this.topics.idsOf([...new Set(names)]);
    const idKey = (topic: string): string => `id ${this.topics.clusterId}/${topic}`;
    const known = await this.checkpoint.read(Array.from(ids.keys(), idKey));
    const moves: Move[] = [];
    for (const [topic, id] of ids) {
      const from = known.get(idKey(topic));
      if (from === id) continue;
      moves.push({ key: idKey(topic), from, to: id });
      if (from === undefined) continue;
      this.lose(`the topic ${quote(topic)} was deleted and made anew, perhaps with unread messages`);
      for (const [key, offset] of await this.checkpoint.read()) {
        if (key.startsWith(`${this.topics.clusterId}/${topic}/`)) moves.push({ key, from: offset, to: '0' });
      }
      this.onReset?.();
    }
    if (!(await tryMove(this.checkpoint, moves))) await this.followIds(names);
  }
}

/** The client leaves the offset out, or negative, where there is none. */
function offsetsOf(list: TopicPartitionOffset[]): Offsets {
  return new Map(list.filter(({ offset }) => offset >= 0).map((each) => [nameOf(each), each.offset]));
}
