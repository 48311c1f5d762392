import { STREAM_STATES } from '../../gateway/stream-contract.js';
import { problem } from './problem.js';
import { count, listOf, object, text } from './shapes.js';

const instant = (description: string): Record<string, string> => ({ type: 'string', format: 'date-time', description });

const PARTITION = object('StreamPartition', {
  topic: text('Its topic.'),
  partition: count('Its number.'),
  offset: count('The first offset that is not stored.'),
  'lag?': count('Offsets from there to its end.'),
});

export const STREAM = object('Stream', {
  name: text('Its name in the configuration file.'),
  source: { type: 'string', enum: ['kafka', 'pubsub', 'files'], description: 'The kind of its source.' },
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
  records: count('Records stored since startedAt.'),
  deadLetters: count('Messages, records and files set aside since then.'),
  tombstones: count('Kafka messages with no value, skipped since then.'),
  duplicates: count('Redeliveries dropped since then.'),
  bytes: count('Bytes of payload taken since then.'),
  batches: count('Commits since then.'),
  'lag?': count(
    "What waits: offsets in this process's Kafka partitions, Pub/Sub messages that it has pulled, or files. Absent while unknown.",
  ),
  'partitions?': listOf(PARTITION, 'Kafka: the partitions that this process reads.'),
  'numRecordsReadyToProcess?': count('Pub/Sub: messages that were pulled and wait for a batch.'),
  'sizeOfRecordsReadyToProcess?': count('Pub/Sub: their bytes.'),
  'numDuplicatesSinceStreamStart?': count('Pub/Sub: redeliveries that were dropped.'),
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
