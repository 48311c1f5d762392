import type { Origin } from '../dataset/dead-letters.js';
import type { Body } from '../gateway/convert/contract.js';
import type { ConvertOptions, InputOptions } from '../gateway/convert/options.js';
import type { SourceStatus, StreamStatus } from '../gateway/stream-contract.js';
import type { Payloads } from '../pipeline/split/payloads.js';
import type { Checkpoint, Move } from './checkpoint.js';
import type { MetadataColumns } from './columns.js';

/** A stream's messages, or one file. */
export type MessageContent =
  | { messages: Payloads }
  /** Called again for each try. It throws when the file as a whole cannot be taken. */
  | { readFile<Result>(use: (body: Body) => Promise<Result>): Promise<Result> };

/** What one fetch brought. It is stored whole or not at all. */
export type Delivery = MessageContent & {
  /** What the source knows of the content's format. It overrides the stream's options. */
  format?: InputOptions & Pick<ConvertOptions, 'repeatedLines'>;
  /** Stored in the transaction that stores the records. */
  moves: readonly Move[];
  /** Stored in their place when a file becomes a dead letter. */
  movesIfRefused?: readonly Move[];
  bytes: number;
  tombstones?: number;
  duplicates?: number;
  originOf(record: number): Origin;
  columns?: MetadataColumns;
  /** Called once it is durable. It never rejects: what was not acknowledged is recognised when it comes again. */
  acknowledge(): void | Promise<void>;
};

export const DRAINED = Symbol('drained');

export interface StreamSource {
  readonly checkpoint: Checkpoint;
  /**
   * Soon gives the next delivery, nothing for now, or DRAINED under `availableNow`. It is called while the delivery
   * before is being stored, but never twice at once. An error leaves the source fit for another try.
   */
  fetch(): Promise<Delivery | undefined | typeof DRAINED>;
  /** Forgets the deliveries that were not acknowledged, and goes on from the checkpoint. */
  rewind(): void;
  /** While held it takes no more from its broker, but is still asked to fetch. */
  hold(held: boolean): void;
  /** Called every few seconds, whatever the loop is doing: measures the lag, and throws while the broker is away. */
  survey(): Promise<void>;
  status(): SourceStatus;
  close(isFailure: boolean): Promise<void>;
}

export interface SourceContext {
  /** Opens the checkpoint that the stream's destination keeps for a source of this name. */
  checkpoint(name: string): Promise<Checkpoint>;
  warn(message: string): void;
}

export interface SourceMode {
  /** Take what exists at the start, then end. */
  availableNow: boolean;
  /** False for a look, which leaves the broker as it found it. */
  commits: boolean;
  includeMetadata: boolean;
}

export interface SourcePlan extends Pick<StreamStatus, 'source' | 'reads'> {
  open(context: SourceContext): Promise<StreamSource>;
}
