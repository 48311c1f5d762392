import { PUBLISH_OPTIONS, STREAM_STATES } from '../../gateway/stream-contract.js';
import type { RouteDoc } from '../route.js';
import { TEXT_RECORDS } from './convert.js';
import { describeOptions } from './options.js';
import { problem } from './problem.js';
import { count, json, listOf, object, text } from './shapes.js';

const instant = (description: string): Record<string, string> => ({ type: 'string', format: 'date-time', description });

const PUBSUB_ONLY = {
  numRecordsReadyToProcess: count('Pub/Sub: messages that were pulled and wait for a batch.'),
  sizeOfRecordsReadyToProcess: count('Pub/Sub: their bytes.'),
  numDuplicatesSinceStreamStart: count('Pub/Sub: redeliveries that were dropped.'),
};

const STREAM = object(
  'Stream',
  {
    name: text('Its name in the configuration file.'),
    source: { type: 'string', enum: ['kafka', 'pubsub', 'files'], description: 'The kind of its source.' },
    reads: text('Its topics, its subscription or its folder.'),
    dataset: text('The dataset that it fills.'),
    state: {
      type: 'string',
      enum: STREAM_STATES,
      description: 'It is retrying during an outage, and has failed when only a person can help.',
    },
    error: { ...problem('StreamError'), description: 'What makes it retry, or made it fail.' },
    startedAt: instant('When this process began to count.'),
    lastCommitAt: instant('When it last stored a batch.'),
    records: count('Records stored since startedAt.'),
    deadLetters: count('Messages, records and files set aside since then.'),
    tombstones: count('Kafka messages with no value, skipped since then.'),
    duplicates: count('Redeliveries dropped since then.'),
    bytes: count('Bytes of payload taken since then.'),
    batches: count('Commits since then.'),
    lag: count(
      "What waits: offsets in this process's Kafka partitions, Pub/Sub messages that it has pulled, or files. Absent while unknown.",
    ),
    partitions: listOf(
      object(
        'StreamPartition',
        {
          topic: text('Its topic.'),
          partition: count('Its number.'),
          offset: count('The first offset that is not stored.'),
          lag: count('Offsets from there to its end.'),
        },
        ['lag'],
      ),
      'Kafka: the partitions that this process reads.',
    ),
    ...PUBSUB_ONLY,
  },
  ['error', 'lastCommitAt', 'lag', 'partitions', ...Object.keys(PUBSUB_ONLY)],
);

const EXAMPLE = {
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

function onStream(operationId: string, summary: string, description: string): RouteDoc {
  return {
    operationId,
    tag: 'Streams',
    summary,
    description,
    params: { name: text("The stream's name in the configuration file.") },
    replies: { 200: { description: 'Its status.', content: json(STREAM, EXAMPLE) } },
    errors: ['stream_not_found'],
  };
}

export const STREAM_DOCS = {
  list: {
    operationId: 'listStreams',
    tag: 'Streams',
    summary: 'List streams',
    description: 'Counts are those of the process that answers, and only rise: a rate is the difference of two.',
    replies: {
      200: {
        description: 'The streams that the caller may read.',
        content: json(listOf(STREAM, 'Streams.'), [EXAMPLE]),
      },
    },
  },
  describe: onStream('getStream', 'Show a stream', 'Its state, its lag and its counts.'),
  pause: onStream(
    'pauseStream',
    'Pause a stream',
    'Stores what was fetched, and takes no more. The pause holds on every replica, and across restarts.',
  ),
  resume: onStream('resumeStream', 'Resume a stream', 'Ends a pause, and starts a stream again that has failed.'),
  publish: {
    operationId: 'publish',
    tag: 'Streams',
    summary: 'Publish records to Kafka or Pub/Sub',
    description:
      'Makes one message of each record, and replies once the broker has acknowledged them all. If one record is bad, none is sent.',
    params: { name: text("The topic's name in the configuration file.") },
    query: {
      ...describeOptions(PUBLISH_OPTIONS),
      header: listOf({ type: 'string' }, 'NAME=VALUE: a Kafka header, or a Pub/Sub attribute, of every message.'),
    },
    body: TEXT_RECORDS,
    replies: {
      200: {
        description: 'The broker has them all.',
        content: json(
          object('Published', {
            published: count('Messages.'),
            messages: listOf(
              object(
                'Receipt',
                { partition: count('In Kafka.'), offset: count('In Kafka.'), messageId: text('In Pub/Sub.') },
                ['partition', 'offset', 'messageId'],
              ),
              'Where each record went, in their order.',
            ),
          }),
          { published: 1, messages: [{ partition: 2, offset: 4711 }] },
        ),
      },
    },
    errors: [
      'invalid_option',
      'type_mismatch',
      'topic_not_found',
      'broker_refused',
      'limit_exceeded',
      'broker_unavailable',
    ],
  },
} satisfies Record<string, RouteDoc>;
