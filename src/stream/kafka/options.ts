import type { SourceMode } from '../source.js';

/** As in Spark's `startingOffsets`, and in Kafka's own request for offsets. */
export const EARLIEST = -2;
export const LATEST = -1;

export type StartingOffsets = typeof EARLIEST | typeof LATEST | Record<string, Record<string, number>>;

export interface KafkaCluster {
  bootstrapServers: string;
  /** librdkafka's own settings. */
  client?: Record<string, string>;
}

export interface KafkaOptions extends KafkaCluster, SourceMode {
  subscribe?: string[];
  /** Matches whole names. */
  subscribePattern?: string;
  groupId?: string;
  /** Names the group, when none is given. */
  dataset?: string;
  startingOffsets?: StartingOffsets;
  maxOffsetsPerTrigger: number;
  failOnDataLoss: boolean;
}
