import type { TopicPartition } from '@confluentinc/kafka-javascript';

/** Where the next read of a partition begins. */
export interface LogPosition {
  /** It is EARLIEST for a partition that was offline when it was first seen. */
  offset: number;
  /** That of the last message before the offset. It shows that a log was cut, even if it has grown again. */
  leaderEpoch?: number;
}

export function nameOf({ topic, partition }: TopicPartition): string {
  return `${topic}/${partition}`;
}

/** An offset means nothing in another cluster, even under the same topic's name. */
export function keyOf(clusterId: string, partition: TopicPartition): string {
  return `${clusterId}/${nameOf(partition)}`;
}

/** Undefined for the checkpoint's other keys, which are one word or start with one and a space. */
export function parseKey(key: string): (TopicPartition & { clusterId: string }) | undefined {
  const [, clusterId, topic, partition] = /^(?!begun |id )(.*)\/([^/]+)\/(\d+)$/.exec(key) ?? [];
  return topic === undefined ? undefined : { clusterId: clusterId as string, topic, partition: Number(partition) };
}

/** A position as the checkpoint holds it: `200@3`, or `200` while its epoch is not known. */
export function markOf({ offset, leaderEpoch }: LogPosition): string {
  return leaderEpoch === undefined ? String(offset) : `${offset}@${leaderEpoch}`;
}

export function parseMark(mark: string): LogPosition {
  const [offset, leaderEpoch] = mark.split('@').map(Number);
  return { offset: offset as number, leaderEpoch };
}

/**
 * Whether a message was in the log when it was read up to `next`. What a new leader writes in place of lost messages
 * has a later epoch.
 */
export function wasRead(
  { next, leaderEpoch: lastEpoch = -1 }: { next: number; leaderEpoch?: number },
  { offset, leaderEpoch = lastEpoch }: LogPosition,
): boolean {
  return offset === next - 1 ? leaderEpoch === lastEpoch : offset < next && leaderEpoch <= lastEpoch;
}
