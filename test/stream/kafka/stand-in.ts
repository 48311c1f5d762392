// A cluster in memory behind the calls of Confluent's client. It does what librdkafka's source says that it does:
// - an error comes from one poll, and is not repeated while its cause lasts;
// - a fatal error is also logged, and its client never reads again;
// - a message has its leader epoch, but neither `assign` nor `seek` takes one;
// - an offset that is out of range is reset to the partition's start;
// - a listing leaves out the topics that are denied, and a partition with no leader has an error in place of its offset.
import { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import { onTestFinished, vi } from 'vitest';

const require = createRequire(import.meta.url);
const CLIENT = require.resolve('@confluentinc/kafka-javascript');

export const TOPIC_DENIED = { code: 29, message: 'Broker: Topic authorization failed' };
export const GROUP_DENIED = { code: 30, message: 'Broker: Group authorization failed' };
const UNKNOWN_TOPIC = { code: 3, message: 'Broker: Unknown topic or partition' };

export class Partition {
  messages: { value: Buffer | null; leaderEpoch: number }[] = [];
  low = 0;
  leaderEpoch = 0;
  leader = 1;
  /** Its leader answers questions about offsets, but no fetch. */
  isMute = false;

  append(ids: number[]) {
    const { leaderEpoch } = this;
    this.messages.push(...ids.map((id) => ({ value: Buffer.from(JSON.stringify({ id, k: 0 })), leaderEpoch })));
  }

  /** A new leader, which has only the first `kept` messages. */
  elect(kept = this.messages.length) {
    this.messages.length = kept;
    this.leaderEpoch++;
  }
}

export class Cluster {
  id = 'first';
  topics = new Map<string, Partition[]>();
  /** Topics that may not be seen, and those that may be seen but not read. */
  hidden = new Set<string>();
  unreadable = new Set<string>();
  /** Brokers that are still named as leaders, but do not answer. */
  silentBrokers = new Set<number>();
  isGroupDenied = false;
  consumers: Consumer[] = [];

  create(topic: string, count = 1) {
    const partitions = Array.from({ length: count }, () => new Partition());
    this.topics.set(topic, partitions);
    return partitions;
  }
}

interface Fetcher {
  topic: string;
  partition: number;
  offset: number;
  endReportedAt?: number;
  wasDenied?: boolean;
  isPaused?: boolean;
}

class Consumer extends EventEmitter {
  isClosed = false;
  private readonly fetchers = new Map<string, Fetcher>();
  private readonly errors: object[] = [];
  private wanted?: string[];
  private isDead = false;
  private wasGroupDenied = false;

  constructor(
    private readonly cluster: Cluster,
    readonly settings,
  ) {
    super();
    cluster.consumers.push(this);
  }

  /** With `isPolled` false, the error is dropped as one is that follows messages in a poll. */
  fence(isPolled: boolean) {
    this.isDead = true;
    const message = '[thrd:main]: Fatal error: Broker: Static consumer fenced by other consumer';
    this.emit('event.log', { fac: 'FATAL', message });
    if (isPolled) this.errors.push({ code: -150, message: 'Local: Fatal error' });
  }

  connect = (_, done) => done(null);
  clusterId = (_, done) => done(null, this.cluster.id);
  committed = (partitions, _, done) => done(null, partitions);
  rebalanceProtocol = () => 'EAGER';
  setDefaultConsumeTimeout() {}
  commit() {}
  unassign = () => this.fetchers.clear();
  pause = (partitions) => this.change(partitions, { isPaused: true });
  resume = (partitions) => this.change(partitions, { isPaused: false });
  assign = (positions) => this.incrementalAssign(positions);
  seek = ({ offset, ...place }, _, done) => done(this.change([place], { offset, endReportedAt: undefined }));

  subscribe(topics: string[]) {
    this.wanted = topics;
  }

  incrementalAssign(positions) {
    for (const { topic, partition, offset } of positions) {
      this.fetchers.set(`${topic}/${partition}`, { topic, partition, offset });
    }
  }

  disconnect(done) {
    this.isClosed = true;
    done();
  }

  getMetadata(_, done) {
    const visible = [...this.cluster.topics].filter(([name]) => !this.cluster.hidden.has(name));
    const topics = visible.map(([name, all]) => ({ name, partitions: all.map(({ leader }, id) => ({ id, leader })) }));
    done(null, { topics });
  }

  describeTopics(names: string[], _, done) {
    const { topics, hidden, id } = this.cluster;
    const errorOf = (name) => (hidden.has(name) ? TOPIC_DENIED : topics.has(name) ? undefined : UNKNOWN_TOPIC);
    const topicId = { mostSignificantBits: id, leastSignificantBits: 1 };
    done(
      null,
      names.map((name) => ({ name, topicId, error: errorOf(name) })),
    );
  }

  offsetsForTimes(query, _, done) {
    if (query.some((each) => this.cluster.silentBrokers.has(this.logOf(each)?.leader ?? -1))) {
      return done({ code: -185, message: 'Local: Timed out' });
    }
    const answers = query.map((each) => {
      const log = this.logOf(each);
      if (!log || log.leader < 0) return new Error('Broker: Leader not available');
      return { ...each, offset: each.offset === -2 ? log.low : log.messages.length };
    });
    if (answers.every((answer) => answer instanceof Error)) done({ code: -190, message: 'Local: Unknown partition' });
    else done(null, answers);
  }

  consume(count: number, done) {
    const messages = this.isDead ? [] : this.fetch(count);
    // An error that follows messages would be dropped, so it waits for a poll of its own here.
    setImmediate(() =>
      messages.length === 0 && this.errors.length > 0 ? done(this.errors.shift()) : done(null, messages),
    );
  }

  private logOf({ topic, partition }) {
    return this.cluster.hidden.has(topic) ? undefined : this.cluster.topics.get(topic)?.[partition];
  }

  private change(partitions, state: Partial<Fetcher>) {
    for (const { topic, partition } of partitions) Object.assign(this.fetchers.get(`${topic}/${partition}`)!, state);
  }

  private joinGroup() {
    const { isGroupDenied, topics } = this.cluster;
    if (isGroupDenied && !this.wasGroupDenied) this.errors.push(GROUP_DENIED);
    this.wasGroupDenied = isGroupDenied;
    if (isGroupDenied || !this.wanted) return;
    if (this.fetchers.size > 0) this.emit('rebalance', { code: -174 }, [...this.fetchers.values()]);
    const partitions = this.wanted.flatMap((topic) => topics.get(topic)!.map((_, partition) => ({ topic, partition })));
    this.emit('rebalance', { code: -175 }, partitions);
    this.wanted = undefined;
  }

  private fetch(count: number) {
    this.joinGroup();
    const messages: object[] = [];
    for (const fetcher of this.fetchers.values()) {
      const { topic, partition } = fetcher;
      const isDenied = this.cluster.hidden.has(topic) || this.cluster.unreadable.has(topic);
      if (isDenied && !fetcher.wasDenied) this.errors.push(TOPIC_DENIED);
      fetcher.wasDenied = isDenied;
      const log = this.logOf(fetcher);
      if (!log || isDenied || fetcher.isPaused || log.isMute) continue;
      if (log.leader < 0 || this.cluster.silentBrokers.has(log.leader)) continue;
      if (fetcher.offset < log.low || fetcher.offset > log.messages.length) fetcher.offset = log.low;
      for (const message of log.messages.slice(fetcher.offset, fetcher.offset + count - messages.length)) {
        messages.push({ ...message, topic, partition, offset: fetcher.offset++, size: message.value?.length ?? 0 });
      }
      if (fetcher.offset < log.messages.length || fetcher.endReportedAt === fetcher.offset) continue;
      fetcher.endReportedAt = fetcher.offset;
      this.emit('partition.eof', { topic, partition, offset: fetcher.offset });
    }
    return messages;
  }
}

/** Puts a new cluster in the client's place for one test, and makes the clock run `speed` times as fast. */
export function standInForKafka(speed = 20) {
  const cluster = new Cluster();
  const exports = {
    KafkaConsumer: Consumer.bind(null, cluster),
    AdminClient: { createFrom: (consumer) => consumer },
  };
  require.cache[CLIENT] = { id: CLIENT, loaded: true, exports } as never;
  const [now, began] = [Date.now, Date.now()];
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => began + (now() - began) * speed);
  onTestFinished(() => {
    clock.mockRestore();
    delete require.cache[CLIENT];
  });
  return cluster;
}
