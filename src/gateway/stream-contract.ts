import type { Caller } from '../base/access.js';
import type { Cancellation } from '../base/cancellation.js';
import { type ErrorCode, GatewayError, type Problem } from '../base/errors.js';
import type { Body } from './convert/contract.js';
import type { OptionDeclarations, OptionsOf } from './options.js';

export const STREAM_STATES = ['starting', 'running', 'retrying', 'paused', 'failed', 'stopped'] as const;
export type StreamState = (typeof STREAM_STATES)[number];

/** The totals of one process. The status, the metrics and the API's description follow from this table. */
export const STREAM_TOTALS = {
  records: 'Records stored, tombstones among them',
  deadLetters: 'Messages, records and files rejected',
  skipped: 'Records that failed where',
  rescued: 'Stored records whose payload is kept in _rescued_data',
  tombstones: 'Messages with no value skipped',
  duplicates: 'Redelivered messages skipped',
  bytes: 'Bytes of payload taken',
  batches: 'Files, or batches of messages, that were committed',
} as const;

export interface StreamCounts extends Record<keyof typeof STREAM_TOTALS, number> {
  /** The files of a watched folder that are not read, as of its last listing. */
  skippedFiles?: number;
  /** Its subfolders that could not be listed then. */
  unreadableFolders?: number;
}

/** What a source knows of its own progress. */
export interface SourceStatus {
  /** Messages, or files, that are known to wait. Absent until the source has been asked. */
  lag?: number;
  partitions?: { topic: string; partition: number; offset: number; lag?: number }[];
  /** The `statusFields` of the source's descriptor. */
  [field: string]: unknown;
}

export interface StreamStatus extends StreamCounts, SourceStatus {
  name: string;
  source: string;
  /** The topics, the subscription or the folder. */
  reads: string;
  dataset?: string;
  state: StreamState;
  /** Why it is retrying, or has failed. */
  error?: Problem;
  startedAt: string;
  lastCommitAt?: string;
}

/** The streams of the configuration file. */
export interface Streams {
  list(): StreamStatus[];
  /** Resuming also starts a failed stream again. */
  setPaused(name: string, paused: boolean): Promise<void>;
}

export const PUBLISH_OPTIONS = {
  key: { type: 'text', description: "The key of every message: Kafka's key, or Pub/Sub's ordering key." },
  keyField: { type: 'text', description: 'The field whose value is the key of each message; dotted for a nested one.' },
} as const satisfies OptionDeclarations;

export interface PublishRequest extends OptionsOf<typeof PUBLISH_OPTIONS> {
  /** Kafka's headers, or Pub/Sub's attributes. */
  headers: [name: string, value: string][];
  body: Body;
  signal?: Cancellation;
}

/** Where a broker put a message. */
export type Receipt = { partition: number; offset: number } | { messageId: string };

/** A request's messages and receipts are all in memory at once. */
export const MAX_PUBLISHED_MESSAGES = 100_000;

export function tooManyMessages(): GatewayError {
  return new GatewayError('limit_exceeded', `one request publishes at most ${MAX_PUBLISHED_MESSAGES} messages`);
}

export interface OutgoingMessage {
  /** Null is a tombstone. That and the members after `key` are for Kafka alone. */
  value: Buffer | null;
  key?: string | Buffer;
  partition?: number;
  /** In milliseconds since 1970. */
  timestamp?: number;
  headers?: readonly (readonly [name: string, value: string | Buffer])[];
}

/** A broker's refusal whose reason is finer than its code. */
export class BrokerError extends GatewayError {
  constructor(
    code: ErrorCode,
    detail: string,
    readonly reason: 'authentication' | 'authorization' | 'partition',
  ) {
    super(code, detail);
  }
}

export type SendOutcome = { partition: number; offset: number } | GatewayError;

export interface EncodedMessage extends OutgoingMessage {
  /** The value is known to start with Confluent's prefix. */
  hasPrefix?: boolean;
}

/** A Kafka topic, for messages that are already encoded. */
export interface KafkaTopic {
  name: string;
  /** The subject of the values, if the configuration names one. */
  subject?: string;
  /** Why values are no records of the schema that the configuration names, by the index of their message. */
  check(messages: readonly EncodedMessage[]): Promise<Map<number, GatewayError>>;
  /** Each message succeeds or fails by itself. */
  send(messages: readonly OutgoingMessage[]): Promise<SendOutcome[]>;
}

/** The topics of the configuration file. */
export interface Topics {
  /** Resolves once the broker has acknowledged every message. */
  publish(caller: Caller, name: string, request: PublishRequest): Promise<Receipt[]>;
  /** Throws unless the configuration allows the topic, and it is Kafka's. */
  kafkaTopic(name: string): KafkaTopic;
}
