/** SQL over a gateway's datasets, within its bounds on time, memory and concurrency. */

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Caller } from '../../base/access.js';
import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError } from '../../base/errors.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { memoryBytes as processBytes } from '../../base/memory-bounds.js';
import type { DatasetSnapshot } from '../../dataset/dataset-snapshot.js';
import type { ProcessBounds } from '../../pipeline/duckdb/protocol.js';
import { openSession, type Session } from '../../pipeline/duckdb/session.js';
import type { DatasetContext } from '../datasets/declare.js';
import type { RowStream } from '../datasets/read-records.js';
import type { EncodeContext } from '../formats/format.js';
import { outputFormat } from '../formats/table.js';
import { invalidOption } from '../options.js';
import { createTable } from './create-table.js';
import { datasetTables } from './dataset-tables.js';
import type { SqlOptions } from './options.js';
import { planQuery } from './plan-query.js';
import { disclosable, restrictedSettings } from './restrictions.js';
import { resultRows } from './result-rows.js';
import type { QueryResult } from './select-lines.js';
import { parseStatement } from './statement.js';

/** With a quarter of the cores each, they leave half to conversions. */
const MAX_RUNNING_QUERIES = 2;
/** A query claims at most this much of `maxInFlightBytes`, or conversions would wait for all its time. */
const MAX_SHARE = 1 / 3;
/** Its syntax tree is up to a hundred times larger. */
const MAX_QUERY_BYTES = 128 * 1024;
/** What a query holds outside DuckDB's own count: its scans and its result. */
const QUERY_OVERHEAD_BYTES = 16 * 2 ** 20;
/** Freed memory lingers, so its process may grow by twice `sqlMemory` and this much before it is ended. */
const SLACK_BYTES = 64 * 2 ** 20;
/** It has that slack only within this share of `memory`. */
const PROCESS_SHARE = 1 / 5;

/** DuckDB can sort and join very little with less. */
const MIN_DEFAULT_MEMORY_BYTES = 24 * 2 ** 20;

export interface SqlSettings {
  sqlMemory?: number;
  sqlTimeout: number;
  maxInFlightBytes: number;
}

export interface SqlCall extends Cancellation {
  readonly caller: Caller;
  readonly signal: AbortSignal;
}

export class SqlService {
  running = 0;
  private readonly waiting = new Set<() => void>();
  private readonly maxRunning: number;
  private readonly memoryBytes: number;
  private readonly claimedBytes: number;
  private readonly timeoutMs: number;
  private readonly hasOwnMemory: boolean;

  constructor(
    private readonly contextFor: (caller: Caller) => DatasetContext,
    { sqlMemory, sqlTimeout, maxInFlightBytes }: SqlSettings,
  ) {
    this.memoryBytes = sqlMemory ?? Math.max(Math.floor(maxInFlightBytes / 4), MIN_DEFAULT_MEMORY_BYTES);
    this.timeoutMs = sqlTimeout;
    this.hasOwnMemory = sqlMemory !== undefined;
    const neededBytes = this.memoryBytes + QUERY_OVERHEAD_BYTES;
    this.claimedBytes = Math.min(neededBytes, Math.floor(maxInFlightBytes * MAX_SHARE));
    this.maxRunning = this.claimedBytes < neededBytes ? 1 : MAX_RUNNING_QUERIES;
  }

  /** Runs one statement while `present` reads its result. */
  async *run<Item>(
    { query, ...options }: SqlOptions,
    call: SqlCall,
    present: (stream: RowStream, encoding: EncodeContext) => AsyncIterable<Item>,
    marksEnds = false,
  ): AsyncGenerator<Item> {
    if (query === undefined) throw invalidOption('query is required, as in {"query": "SELECT * FROM bookings"}');
    if (Buffer.byteLength(query) > MAX_QUERY_BYTES)
      throw new GatewayError('limit_exceeded', `a query may have ${MAX_QUERY_BYTES} bytes`);
    const { select, creates } = parseStatement(query);
    if (creates) call.caller.require('write', creates.name);
    const context = this.contextFor(call.caller);
    const { limits } = context;
    const { memoryBytes, claimedBytes, timeoutMs } = this;
    const bounds = this.processBounds();
    const snapshots: DatasetSnapshot[] = [];
    let session: Session | undefined;
    let spillFolder: string | undefined;

    async function start(): Promise<QueryResult> {
      await call.awaitRoom?.(claimedBytes);
      spillFolder = await mkdtemp(join(context.spoolDir ?? tmpdir(), 'serdegate-sql-'));
      const settings = restrictedSettings(memoryBytes, spillFolder);
      session = await openSession({ feature: 'SQL', settings, signal: call.signal, bounds });
      const becomesAvro = creates !== undefined || !outputFormat(options).text;
      const tables = datasetTables(context, call.caller, snapshots);
      timer = setTimeout(() => session?.interrupt(timedOut(timeoutMs)), timeoutMs);
      const result = await planQuery(session, select, tables, {
        limits,
        timeZone: options.timeZone ?? 'UTC',
        becomesAvro,
      });
      await session.run("SET streaming_buffer_size = '1MiB'; SET lock_configuration = true");
      return result;
    }
    // What a write reserves comes on top.
    const signal: Cancellation = {
      throwIfAborted: () => call.throwIfAborted(),
      reserveUpTo: (bytes) => call.reserveUpTo?.(claimedBytes + bytes),
      awaitRoom: (bytes) => call.awaitRoom?.(claimedBytes + bytes),
    };

    let timer: NodeJS.Timeout | undefined;
    let ended: Promise<void> | undefined;
    const end = async (): Promise<void> => {
      clearTimeout(timer);
      await session?.close();
      const removed = spillFolder && rm(spillFolder, { recursive: true, force: true });
      await Promise.allSettled([removed, ...snapshots.map((snapshot) => snapshot.release())]);
      this.leave();
    };
    /** The next query need not wait while a file is made of these rows, and sent. */
    async function* thenEnding(rows: RowStream['rows']): RowStream['rows'] {
      yield* rows;
      ended = end();
      await ended;
    }

    await this.enter(call.signal);
    try {
      const result = await (creates ? createTable(context, creates, start, { ...options, signal }) : start());
      const stream = await resultRows(result, options, limits, marksEnds);
      const encoding = {
        spoolDir: context.spoolDir,
        signal: call,
        admit: (bytes: number) => admitSpooled(bytes, limits),
      };
      yield* present({ ...stream, rows: thenEnding(stream.rows) }, encoding);
    } catch (error) {
      throw disclosable(error, memoryBytes);
    } finally {
      await (ended ?? end());
    }
  }

  private processBounds(): ProcessBounds {
    const twice = 2 * this.memoryBytes;
    return {
      maxGrowthBytes: twice + Math.min(SLACK_BYTES, Math.max(0, processBytes() * PROCESS_SHARE - twice)),
      // A limit that was set wins over `memory`.
      memoryBytes: this.hasOwnMemory ? Number.POSITIVE_INFINITY : processBytes(),
    };
  }

  /** Queries start in the order of their arrival. One waits for no longer than it may run. */
  private async enter(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.running < this.maxRunning) return void this.running++;
    return new Promise((resolve, reject) => {
      const settle = (error?: unknown): void => {
        this.waiting.delete(settle);
        clearTimeout(timer);
        signal.removeEventListener('abort', onAbort);
        if (error) reject(error);
        else resolve();
      };
      const onAbort = (): void => settle(signal.reason);
      const detail = 'other queries have been running for all of sqlTimeout; try again shortly';
      const timer = setTimeout(() => settle(new GatewayError('overloaded', detail)), this.timeoutMs);
      signal.addEventListener('abort', onAbort);
      this.waiting.add(settle);
    });
  }

  private leave(): void {
    const [next] = this.waiting;
    if (next) next();
    else this.running--;
  }
}

/** A short query can make any number of rows. */
function admitSpooled(byteLength: number, limits: Limits): void {
  if (byteLength > limits.maxRequestBytes)
    throw limitExceeded('the result that waits on disk to become a file', 'maxRequestBytes', limits);
}

function timedOut(timeoutMs: number): GatewayError {
  const detail = `the query ran for longer than sqlTimeout, which is ${timeoutMs / 1000}s; ask for less, or raise it`;
  return new GatewayError('limit_exceeded', detail);
}
