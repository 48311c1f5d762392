import { STREAM_STATES, STREAM_TOTALS } from '../../gateway/stream-contract.js';
import { SOURCES } from '../../stream/sources.js';
import { problem } from './problem.js';
import { count, listOf, object, text } from './shapes.js';

const instant = (description: string): Record<string, string> => ({ type: 'string', format: 'date-time', description });

const PARTITION = object('StreamPartition', {
  topic: text('Its topic.'),
  partition: count('Its number.'),
  offset: count('The first offset that is not stored.'),
  'lag?': count('Offsets from there to its end, measured every 2 s.'),
});

const TOTALS = Object.fromEntries(
  Object.entries(STREAM_TOTALS).map(([name, what]) => [name, count(`${what} since startedAt.`)]),
);
const SOURCE_FIELDS = Object.fromEntries(
  SOURCES.flatMap(({ statusFields = {} }) => Object.entries(statusFields)).map(([name, what]) => [
    `${name}?`,
    count(what),
  ]),
);

export const STREAM = object('Stream', {
  name: text('Its name in the configuration file.'),
  source: { type: 'string', enum: SOURCES.map(({ name }) => name), description: 'The kind of its source.' },
  reads: text('Its topics, its subscription or its folder.'),
  dataset: text('The dataset that it fills.'),
  state: {
    type: 'string',
    enum: STREAM_STATES,
    description: 'It is retrying during an outage, and has failed when only a person can help.',
  },
  'error?': { ...problem('StreamError'), description: 'What makes it retry, or made it fail.' },
  startedAt: instant('When this process began to count.'),
  'lastCommitAt?': instant('When it last stored a batch.'),
  ...TOTALS,
  'skippedFiles?': count(
    'The files of a folder that are empty, do not match its filter, are not committed by Spark or were left out at its start. It is their number at the last listing, so it can fall.',
  ),
  'lag?': count(
    "What waits: offsets in this process's Kafka partitions, Pub/Sub messages that it has pulled, or files. Absent while unknown. Pub/Sub's own backlog shows only in Cloud Monitoring.",
  ),
  'partitions?': listOf(PARTITION, 'Kafka: the partitions that this process reads.'),
  ...SOURCE_FIELDS,
});

export const STREAM_EXAMPLE = {
  name: 'users',
  source: 'kafka',
  reads: 'common-user-info',
  dataset: 'users',
  state: 'running',
  startedAt: '2026-03-01T09:00:00.000Z',
  lastCommitAt: '2026-03-01T09:41:07.250Z',
  ...{ records: 120_000, deadLetters: 1, tombstones: 0, duplicates: 0, bytes: 31_200_000, batches: 310, lag: 12 },
  partitions: [{ topic: 'common-user-info', partition: 0, offset: 120_001, lag: 12 }],
};

const RECEIPT = object('Receipt', {
  'partition?': count('In Kafka.'),
  'offset?': count('In Kafka.'),
  'messageId?': text('In Pub/Sub.'),
});

export const PUBLISHED = object('Published', {
  published: count('Messages.'),
  messages: listOf(RECEIPT, 'Where each record went, in their order.'),
});
