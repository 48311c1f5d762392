import type { GatewayError } from '../base/errors.js';
import type { Origin } from '../dataset/dead-letters.js';
import type { Body } from '../gateway/convert/contract.js';
import type { ConvertOptions, InputOptions } from '../gateway/convert/options.js';
import type { SourceStatus, StreamCounts, StreamStatus } from '../gateway/stream-contract.js';
import type { Payloads } from '../pipeline/split/payloads.js';
import type { RecordType } from '../schema/model.js';
import type { Checkpoint, Move } from './checkpoint.js';
import type { MessageKeys } from './keys.js';

/** What a source adds to each record. The names start with `_`, since records have keys and times too. */
export interface MetadataColumns {
  type: RecordType;
  /** As Avro: one for each message, or one for all the records of a file. */
  rows: Payloads;
}

/** A stream's messages, or one file. */
export type MessageContent =
  | { messages: Payloads }
  /** Called again for each try. It throws when the file as a whole cannot be taken. */
  | { readFile<Result>(use: (body: Body) => Promise<Result>): Promise<Result> };

/** What one fetch brought. It is stored whole or not at all. */
export type Delivery = MessageContent & {
  /** What the source knows of the content's format. It overrides the stream's options. */
  format?: InputOptions & Pick<ConvertOptions, 'repeatedLines'>;
  /** Why none of its messages can be read. Each becomes a dead letter. */
  rejection?: GatewayError;
  /** Stored in the transaction that stores the records. */
  moves: readonly Move[];
  /** Stored in their place when a file becomes a dead letter. */
  movesIfRejected?: readonly Move[];
  bytes: number;
  tombstones?: number;
  duplicates?: number;
  originOf(record: number): Origin;
  /** A message's key and headers, from `AvroRows.envelope`. */
  envelopeOf?(record: number): Uint8Array;
  columns?: MetadataColumns;
  /** Given when the set-up has `changes`. A tombstone that is to be stored is then among the messages, as an empty one. */
  keys?: MessageKeys;
  /** Delivers it again after the other input that waits. False if there is none. */
  postpone?(): boolean;
  /** Called once it is durable. It never rejects: what was not acknowledged is recognised when it comes again. */
  acknowledge(): void | Promise<void>;
};

export const DRAINED = Symbol('drained');

export interface StreamSource {
  readonly checkpoint: Checkpoint;
  /** Why some or all of its input is not being read, for as long as that lasts. Fetching goes on meanwhile. */
  readonly fault?: GatewayError;
  /**
   * Returns promptly with the next delivery, a list of files that may share a commit, nothing if there is none yet, or
   * DRAINED under `availableNow`. It is called while the previous delivery is being stored, but never twice at once. It
   * may be called again after an error.
   */
  fetch(): Promise<Delivery | Delivery[] | undefined | typeof DRAINED>;
  /** Forgets the deliveries that were not acknowledged, and goes on from the checkpoint. */
  rewind(): void;
  /** While held it takes no more from its broker, but is still asked to fetch. */
  hold(held: boolean): void;
  /** Called every few seconds, whatever the loop is doing: measures the lag, and throws while the broker is away. */
  monitor?(): Promise<void>;
  status(): SourceStatus;
  close?(isFailure: boolean): Promise<void>;
}

export interface SourceContext {
  /** Opens the checkpoint that the stream's destination keeps for a source of this name. */
  checkpoint(name: string): Promise<Checkpoint>;
  warn(message: string): void;
  /** For what the source skips outside of any delivery. */
  counts: StreamCounts;
}

export interface SourcePlan extends Pick<StreamStatus, 'source' | 'reads'> {
  /** Two streams with one of these keys would each get only some messages. `setting` tells them apart. */
  exclusive?: { setting: string; keys: string[] };
  open(context: SourceContext): Promise<StreamSource>;
}
