import { sumOf } from '../base/lists.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import type { PublishRequest, Receipt } from '../gateway/stream-contract.js';

export type Headers = PublishRequest['headers'];

export interface OutgoingMessage {
  value: Buffer;
  key?: string;
}

/** A connection to one topic. */
export interface Producer {
  /** How the topic itself wants its messages, if it has a schema. */
  format?(): Promise<ConvertOptions | undefined>;
  /** Throws for what the broker is sure to refuse, before anything is sent. */
  check(messages: readonly OutgoingMessage[], headers: Headers): void;
  /** Resolves once the broker has acknowledged them all. */
  send(messages: readonly OutgoingMessage[], headers: Headers): Promise<Receipt[]>;
  /** After a fault that it cannot recover from. */
  readonly isBroken?: boolean;
  close(): Promise<void>;
}

/** Gives the size of a message with these headers, when the broker's framing adds `framingBytes` to it and to each header. */
export function sizer(headers: Headers, framingBytes: number): (message: OutgoingMessage) => number {
  const shared = framingBytes + sumOf(headers, (header) => framingBytes + Buffer.byteLength(header.join('')));
  return ({ value, key = '' }) => shared + value.length + Buffer.byteLength(key);
}
