import { expect, test } from 'vitest';
import { KafkaBatch } from '../../../src/stream/kafka/batch.js';
import { nameOf } from '../../../src/stream/kafka/marks.js';

test('each payload keeps its origin across polls, partitions, gaps and tombstones', () => {
  const cursors = [0, 1].map((partition) => ({ topic: 't', partition, next: 0 }));
  const batch = new KafkaBatch(new Map(cursors.map((cursor) => [nameOf(cursor), cursor])) as never, undefined);
  const polls = ['0:0 0:1 1:2 1:3', '1:4 1:5:null 1:6 0:7 0:9', '0:10'].map((poll) =>
    poll.split(' ').map((message) => {
      const [partition, offset, isNull] = message.split(':');
      return { topic: 't', partition: +partition, offset: +offset, value: isNull ? null : Buffer.from(message) };
    }),
  );
  for (const messages of polls) batch.add(messages as never, []);
  const stored = polls.flat().filter(({ value }) => value !== null);
  expect(stored.map((_, record) => batch.originOf(record))).toEqual(
    stored.map(({ value: _, ...place }) => ({ source: 'kafka', ...place })),
  );
  expect(String(batch.takePayloads().bytes)).toBe(stored.map(({ value }) => value).join(''));
});
