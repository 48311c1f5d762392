import type { KafkaConsumer, TopicPartition, TopicPartitionOffset } from '@confluentinc/kafka-javascript';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { groupsOf } from '../../base/lists.js';
import { invalidOption } from '../../gateway/options.js';
import { type Checkpoint, type Move, tryMove } from '../checkpoint.js';
import { ask, CODES, kafkaError, REQUEST_TIMEOUT_MS } from './client.js';
import { EARLIEST, type KafkaOptions, LATEST } from './descriptor.js';
import { keyOf, type LogPosition, markOf, nameOf, parseKey, parseMark } from './marks.js';
import type { SubscribedTopics } from './topics.js';

/** Offsets by `nameOf` their partition. */
export type Offsets = Map<string, number>;

export type PartitionPosition = TopicPartition & LogPosition;

/** Where each partition stands: in the checkpoint, on the broker, and in the group's committed offsets. */
export class Positions {
  /** Called when a topic's offsets were set back. */
  onReset?: () => void;
  /** Why a subscribed topic could not be seen at the last discovery, unless it is simply not there. */
  hidden?: GatewayError;

  constructor(
    private readonly consumer: KafkaConsumer,
    private readonly options: KafkaOptions,
    private readonly checkpoint: Checkpoint,
    private readonly topics: SubscribedTopics,
    private readonly warn: (message: string) => void,
  ) {}

  keyOf(partition: TopicPartition): string {
    return keyOf(this.topics.clusterId, partition);
  }

  /** The subscribed topics that exist. One that was read before, and is gone or made anew, is a loss of data. */
  async discover(): Promise<Map<string, TopicPartition[]>> {
    const found = await this.topics.list();
    const unlisted = this.options.subscribe?.filter((name) => !found.has(name)) ?? [];
    const errors = await this.topics.whyUnlisted(unlisted);
    let hidden: GatewayError | undefined;
    for (const topic of unlisted) {
      const error = errors.get(topic);
      const wasRead = (await this.checkpoint.read([this.keyOf({ topic, partition: 0 })])).size > 0;
      if (error?.code === 'broker_refused') hidden ??= error;
      else if (!wasRead) continue;
      else if (error?.code === 'topic_not_found')
        this.lose(`the topic ${quote(topic)} was read before, but is now deleted`);
      else hidden ??= error ?? new GatewayError('topic_not_found', `the topic ${quote(topic)} is deleted or hidden`);
    }
    this.hidden = hidden;
    await this.followIds([...found.keys()]);
    return found;
  }

  /** Stops if a subscribed topic was read only from another cluster: its messages would all be stored again. */
  async refuseOtherCluster(): Promise<void> {
    const { clusterId } = this.topics;
    const stored = [...(await this.checkpoint.read())].flatMap(([key, mark]) => {
      const place = parseKey(key);
      return place && this.topics.isSubscribed(place.topic) ? { ...place, ...parseMark(mark) } : [];
    });
    const known = new Set(stored.filter((each) => each.clusterId === clusterId).map(({ topic }) => topic));
    const other = stored.find(({ topic }) => !known.has(topic));
    if (!other) return;
    const offsets: Record<string, Record<number, number>> = Object.create(null);
    for (const { topic, partition, offset } of stored.filter((each) => each.clusterId === other.clusterId)) {
      offsets[topic] = { ...offsets[topic], [partition]: offset };
    }
    const what = `the topic ${quote(other.topic)} was read from the cluster ${other.clusterId}, but these brokers belong to ${clusterId}`;
    const cure = `check bootstrapServers, or name a new checkpoint and set startingOffsets: to earliest if this cluster has other messages, or to ${JSON.stringify(offsets)} if it has the same ones at the same offsets`;
    throw new GatewayError('data_loss', `${what}; ${cure}`);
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
      const [low, end] = [lows.get(name), ends.get(name)];
      const given = typeof wanted === 'number' ? wanted : (wanted[each.topic]?.[each.partition] ?? EARLIEST);
      if (low === undefined || end === undefined) {
        // By the time that it is back, its end may lie past messages that are wanted.
        if (given === LATEST) this.warn(`${name} is offline and its end is not known; it will be read from its start`);
        return { key: this.keyOf(each), to: String(given === LATEST ? EARLIEST : given) };
      }
      if (given >= 0 && (given < low || given > end)) {
        throw invalidOption(`startingOffsets has ${given} for ${name}, whose offsets run from ${low} to ${end}`);
      }
      return { key: this.keyOf(each), to: String({ [EARLIEST]: low, [LATEST]: end }[given] ?? given) };
    });
    if (!(await tryMove(this.checkpoint, [...moves, { key: begun, to: '' }]))) await this.begin(partitions);
  }

  /** Where to read each partition from. One that the checkpoint lacks is new, and begins at its first message. */
  async locate(partitions: TopicPartition[], justAssigned: boolean): Promise<PartitionPosition[]> {
    await this.followIds(partitions.map(({ topic }) => topic));
    const marks = await this.checkpoint.read(partitions.map((each) => this.keyOf(each)));
    // Without a catalog, only the group knows how far the previous consumer read.
    const followsGroup = justAssigned && this.options.commits && !this.checkpoint.durable;
    const committed = followsGroup ? await this.committed(partitions) : undefined;
    const [lows, ends] = [await this.edges(partitions, EARLIEST), await this.edges(partitions, LATEST)];
    const moves: Move[] = [];
    const located = partitions.map((each): PartitionPosition => {
      const [key, name] = [this.keyOf(each), nameOf(each)];
      const [from, low, end, inGroup] = [marks.get(key), lows.get(name), ends.get(name), committed?.get(name)];
      const first = { offset: low ?? EARLIEST, leaderEpoch: undefined };
      let position = from === undefined ? first : parseMark(from);
      if (inGroup !== undefined && inGroup !== position.offset) position = { ...first, offset: inGroup };
      const { offset } = position;
      // An offline partition cannot be checked here. What it has lost shows as a gap once it is read.
      if (offset === EARLIEST) position = first;
      else if (low !== undefined && end !== undefined && (offset < low || offset > end)) {
        this.lose(`${name} is to be read from offset ${offset}, but its offsets now run from ${low} to ${end}`);
        position = first;
      }
      if (markOf(position) !== from) moves.push({ key, from, to: markOf(position) });
      return { topic: each.topic, partition: each.partition, ...position };
    });
    return (await tryMove(this.checkpoint, moves)) ? located : this.locate(partitions, justAssigned);
  }

  /**
   * The first offset of each partition, or the one after its last committed message. It leaves out the partitions that
   * are offline, and throws only if the whole cluster is.
   */
  async edges(partitions: TopicPartition[], offset: typeof EARLIEST | typeof LATEST): Promise<Offsets> {
    if (partitions.length === 0) return new Map();
    const query = partitions.map(({ topic, partition }) => ({ topic, partition, offset }));
    const { error, answers = [] } = await ask<{ error?: { code: number } | null; answers?: TopicPartitionOffset[] }>(
      this.options,
      (done) =>
        this.consumer.offsetsForTimes(query, REQUEST_TIMEOUT_MS, (error, answers) => done(null, { error, answers })),
    );
    const found = offsetsOf(answers);
    // A partition with no leader has an error in its place.
    if (found.size + answers.filter((answer) => answer instanceof Error).length === query.length) return found;
    const isSilent = error?.code === CODES.timedOut;
    // This throws, with the cause, if no broker answers.
    if (error) await this.topics.list();
    // One silent broker fails the whole question. The mock cluster of older librdkafka releases garbles an answer
    // about several partitions.
    const parts = groupsOf(partitions, (each) => (isSilent ? String(this.topics.leaderOf(each)) : nameOf(each)));
    if (parts.size === 1) return found;
    const answered: [string, number][] = [];
    for (const part of parts.values()) answered.push(...(await this.edges(part, offset)));
    return new Map(answered);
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
    if (names.length === 0) return;
    const ids = await this.topics.idsOf([...new Set(names)]);
    await this.topics.requireSameCluster();
    const idKey = (topic: string): string => `id ${this.topics.clusterId}/${topic}`;
    const known = await this.checkpoint.read(Array.from(ids.keys(), idKey));
    const moves: Move[] = [];
    for (const [topic, id] of ids) {
      const from = known.get(idKey(topic));
      if (from === id) continue;
      moves.push({ key: idKey(topic), from, to: id });
      if (from === undefined) continue;
      this.lose(`the topic ${quote(topic)} was deleted and made anew, perhaps with unread messages`);
      for (const [key, mark] of await this.checkpoint.read()) {
        if (key.startsWith(`${this.topics.clusterId}/${topic}/`)) moves.push({ key, from: mark, to: '0' });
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
