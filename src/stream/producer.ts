import { sumOf } from '../base/lists.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import type { KafkaTopic, OutgoingMessage, Receipt } from '../gateway/stream-contract.js';

export type Headers = NonNullable<OutgoingMessage['headers']>;

/** A message that holds a record. */
export interface RecordMessage {
  value: Buffer;
  key?: string;
}

/** A connection to one topic. */
export interface Producer {
  /** How the topic itself wants its messages, if it has a schema. */
  format?(): Promise<ConvertOptions | undefined>;
  /** Throws for what the broker is sure to refuse, before anything is sent. */
  check(messages: readonly RecordMessage[], headers: Headers): void;
  /** Resolves once the broker has acknowledged them all. */
  send(messages: readonly RecordMessage[], headers: Headers): Promise<Receipt[]>;
  /** Kafka's producer has these two. The second gives a producer for another topic, on the same connection. */
  sendEach?: KafkaTopic['send'];
  forTopic?(topic: string): Producer;
  /** After a fault that it cannot recover from. */
  readonly isBroken?: boolean;
  close(): Promise<void>;
}

/** Gives the size of a message with these headers, when the broker's framing adds `framingBytes` to it and to each header. */
export function sizer(headers: Headers, framingBytes: number): (message: RecordMessage) => number {
  const shared =
    framingBytes + sumOf(headers, ([name, value]) => framingBytes + Buffer.byteLength(name) + Buffer.byteLength(value));
  return ({ value, key = '' }) => shared + value.length + Buffer.byteLength(key);
}
