/** DuckDB in a thread or a process of its own, over tables that the pipeline scans. */
import { claimName } from '../../schema/avro/names.js';
import type { ColumnChunks } from '../consumers/columns.js';
import { recycle } from '../memory.js';
import { type DuckDbEngine, takeEngine } from './engine.js';
import { EngineProcess } from './process.js';
import {
  type BatchRequest,
  type DuckDbCalls,
  type ProcessBounds,
  type ResultShape,
  SCAN_FUNCTION,
  type SqlType,
} from './protocol.js';
import { columnsOf, nextBatch, type SqlTable, settledLayoutOf } from './scans.js';
import { sqlName } from './text.js';
import { EngineThread } from './thread.js';

export { DuckDbError } from './engine.js';
export type { RowSource, SqlTable } from './scans.js';

export interface SessionOptions {
  /** What needs DuckDB, for the error when it is not installed. */
  feature: string;
  /** DuckDB's own. */
  settings?: Record<string, string>;
  /** Interrupts the session with its reason. */
  signal?: AbortSignal;
  /** Runs DuckDB in a child process, which is ended if it passes these or ignores an interruption. */
  bounds?: ProcessBounds;
}

/** A call holds one of libuv's threads while it waits for a scan, which needs one to read its files. */
const MAX_RUNNING_CALLS = Math.max((Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1, 1);
let runningCalls = 0;
const waitingCalls = new Set<() => void>();

async function inTurn<Result>(signal: AbortSignal, call: () => Promise<Result>): Promise<Result> {
  while (runningCalls >= MAX_RUNNING_CALLS && !signal.aborted) {
    await new Promise<void>((resolve) => {
      function wake(): void {
        waitingCalls.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      }
      waitingCalls.add(wake);
      signal.addEventListener('abort', wake);
    });
  }
  signal.throwIfAborted();
  runningCalls++;
  try {
    return await call();
  } finally {
    runningCalls--;
    for (const wake of [...waitingCalls]) wake();
  }
}

/** A database in memory, which runs one statement at a time. */
export class Session {
  readonly #engine: DuckDbEngine;
  readonly #tables: { table: SqlTable; types: SqlType[] }[] = [];
  readonly #scans = new Map<number, AsyncGenerator<ColumnChunks>>();
  readonly #stop = new AbortController();
  readonly #hasThreadCount: boolean;
  readonly #signal: AbortSignal | undefined;
  readonly #onAbort = (): void => this.interrupt(this.#signal?.reason);
  /** DuckDB learns only that a scan failed. The statement then fails with this. */
  #scanFailure?: { error: unknown };
  #lastCall: Promise<unknown> = Promise.resolve();
  #closed?: Promise<void>;

  private constructor(engine: DuckDbEngine, { signal, settings }: SessionOptions) {
    this.#engine = engine;
    this.#hasThreadCount = settings?.threads !== undefined;
    this.#signal = signal;
    this.#engine.onRequest = (request) => this.#serve(request);
    signal?.addEventListener('abort', this.#onAbort);
  }

  static async open({ feature, settings, signal, bounds }: SessionOptions): Promise<Session> {
    signal?.throwIfAborted();
    const engine = bounds ? takeEngine(EngineProcess).keepWithin(bounds) : takeEngine(EngineThread);
    const session = new Session(engine, { feature, settings, signal });
    try {
      await session.#call('open', feature, { autoinstall_known_extensions: 'false', ...settings });
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  /** Makes the table a view. A column whose name differs from an earlier one only in letter case gets a number. */
  async addTable(table: SqlTable): Promise<{ mayHoldInfinities: boolean }> {
    const { columns: types, mayHoldInfinities } = await settledLayoutOf(table, this.#stop.signal);
    const taken = new Set<string>();
    const names = table.type.fields.map(({ name }) => claimName(name, taken, (key) => key.toLowerCase()));
    const number = this.#tables.push({ table, types }) - 1;
    await this.#call('declare', { names, types });
    // A scan has one thread in DuckDB, and a caller that waits for another thread spins, taking a core from the decoding.
    if (number === 0 && !this.#hasThreadCount) await this.run('SET threads = 1');
    await this.run(`CREATE VIEW ${sqlName(table.name)} AS FROM ${SCAN_FUNCTION}(${number})`);
    return { mayHoldInfinities };
  }

  /** Runs statements to their end, and gives the rows of the last as JSON values. */
  run(sql: string, parameters?: string[]): Promise<unknown[][]> {
    return this.#call('run', sql, parameters).finally(() => this.#endScans());
  }

  describe(sql: string): Promise<ResultShape> {
    return this.#call('describe', sql);
  }

  /** The values of a query whose one column is text, each with a line feed. DuckDB runs only a little ahead. */
  async *lines(sql: string): AsyncGenerator<Buffer> {
    try {
      await this.#call('startLines', sql);
      for (let text = await this.#call('nextLines'); text !== undefined; text = await this.#call('nextLines'))
        yield Buffer.from(text);
    } finally {
      await this.#call('endLines').catch(() => {});
      await this.#endScans();
    }
  }

  /** The running statement and all later ones fail with `reason`. */
  interrupt(reason: unknown): void {
    if (this.#stop.signal.aborted) return;
    this.#stop.abort(reason);
    // The thread may be blocked on any of these.
    for (const scan of this.#scans.keys()) this.#engine.send({ scan, length: -1 });
    this.#engine.call('interrupt').catch(() => {});
  }

  /** Resolves once DuckDB and the scans have let go of their files. */
  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<void> {
    this.#signal?.removeEventListener('abort', this.#onAbort);
    this.interrupt(new Error('the session is closed'));
    await this.#lastCall;
    await this.#engine.call('close').catch(() => {});
    await this.#endScans();
    this.#engine.giveBack();
  }

  async #call<Name extends keyof DuckDbCalls>(
    name: Name,
    ...args: Parameters<DuckDbCalls[Name]>
  ): Promise<Awaited<ReturnType<DuckDbCalls[Name]>>> {
    const { signal } = this.#stop;
    signal.throwIfAborted();
    const start = (): Promise<Awaited<ReturnType<DuckDbCalls[Name]>>> => this.#engine.call(name, ...args);
    const call = this.#engine instanceof EngineThread ? inTurn(signal, start) : start();
    this.#lastCall = Promise.allSettled([this.#lastCall, call]).then(() => {});
    try {
      const result = await call;
      signal.throwIfAborted();
      return result;
    } catch (error) {
      signal.throwIfAborted();
      throw this.#scanFailure ? this.#scanFailure.error : error;
    }
  }

  async #serve({ scan, table: number, columns }: BatchRequest): Promise<void> {
    const { signal } = this.#stop;
    try {
      signal.throwIfAborted();
      if (!this.#scans.has(scan)) {
        const { table, types } = this.#tables[number]!;
        this.#scans.set(scan, columnsOf(table, types, columns, signal));
      }
      const bytes = await nextBatch(this.#scans.get(scan)!);
      if (!signal.aborted) this.#engine.send({ scan, bytes, length: bytes?.length ?? 0 });
      if (bytes) recycle(bytes);
    } catch (error) {
      this.#scanFailure ??= { error };
      this.#engine.send({ scan, length: -1 });
    }
  }

  /** DuckDB does not say when it has had enough of a scan, so they end with their statement. */
  async #endScans(): Promise<void> {
    await Promise.all([...this.#scans.values()].map((scan) => scan.return(undefined).catch(() => {})));
    this.#scans.clear();
    this.#scanFailure = undefined;
  }
}

export const openSession = Session.open;
