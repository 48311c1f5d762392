/** What passes between a session and the thread that runs its DuckDB. */
import type { MessagePort } from 'node:worker_threads';
import type { Problem } from '../../base/errors.js';
import type { SqlType } from '../../codec/columns/chunk.js';

export type { SqlType };

/** The table function. Its argument is the number of a table of the session. */
export const SCAN_FUNCTION = 'scan_records';

export interface ResultShape {
  names: string[];
  types: SqlType[];
}

/** The calls that the thread takes. */
export interface DuckDbCalls {
  open(feature: string, settings: Record<string, string>): Promise<void>;
  /** Tables are numbered in the order of their declaration. */
  declare(table: ResultShape): void;
  run(sql: string, parameters?: string[]): Promise<unknown[][]>;
  describe(sql: string): Promise<ResultShape>;
  startLines(sql: string): Promise<void>;
  /** Nothing, once the result has ended. */
  nextLines(): Promise<string | undefined>;
  endLines(): Promise<void>;
  /** Ends the running call, if there is one. */
  interrupt(): void;
  close(): Promise<void>;
}

export interface DuckDbCall {
  id: number;
  name: keyof DuckDbCalls;
  args: unknown[];
}

export type DuckDbReply = { id: number } & ({ result: unknown } | { problem: Problem } | { message: string });

/** The thread asks for a scan's next batch. The first request starts the scan. */
export interface BatchRequest {
  scan: number;
  table: number;
  columns: number[];
}

/** A length of 0 ends the scan, and a negative one fails it. An engine has copied the bytes when `send` returns. */
export interface Batch {
  scan: number;
  bytes?: Uint8Array;
  length: number;
}

/** A batch as the thread gets it. The memory is the thread's until it asks again. */
export interface SharedBatch extends Omit<Batch, 'bytes'> {
  memory?: SharedArrayBuffer;
}

export interface EngineData {
  /** Carries batches, which the thread takes without its event loop. */
  batches: MessagePort;
  /** Counts them, so that the thread can wait for one. */
  batchCount: Int32Array;
}

/** A child process ends itself once it is past either of these. */
export interface ProcessBounds {
  /** How much more it may hold than it did with DuckDB just loaded. */
  maxGrowthBytes: number;
  /** The most that the gateway and all its children may hold together. */
  memoryBytes: number;
}

/** The signals with which it ends, past the first bound and the second. */
export const GROWN_SIGNAL = 'SIGKILL';
export const NO_ROOM_SIGNAL = 'SIGUSR2';

/** What a child process is sent: a call, a batch, or the bounds of its next session. */
export type ProcessMessage = DuckDbCall | Batch | ProcessBounds;
