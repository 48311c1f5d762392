import { MessageChannel, Worker } from 'node:worker_threads';
import { GatewayError } from '../../base/errors.js';
import { packageFile } from '../../base/package-file.js';
import type { Batch, BatchRequest, DuckDbCalls, DuckDbReply, EngineData } from './protocol.js';

const IDLE_MS = 30_000;

/** DuckDB's own error, with its message. */
export class DuckDbError extends Error {}

let idle: { thread: EngineThread; timer: NodeJS.Timeout } | undefined;

/** The main thread's end of a thread that runs DuckDB. It keeps the process alive only while a call is under way. */
export class EngineThread {
  onRequest?: (request: BatchRequest) => void;
  readonly #calls = new Map<number, { resolve(result: never): void; reject(error: unknown): void }>();
  readonly #channel = new MessageChannel();
  readonly #batchCount = new Int32Array(new SharedArrayBuffer(4));
  readonly #worker = new Worker(packageFile('dist/duckdb-worker.cjs'), {
    workerData: { batches: this.#channel.port2, batchCount: this.#batchCount } satisfies EngineData,
    transferList: [this.#channel.port2],
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 4 },
  });
  #callsMade = 0;
  #failure?: unknown;

  /** The idle thread, if there is one, since loading DuckDB takes longer than most queries. */
  static take(): EngineThread {
    clearTimeout(idle?.timer);
    const thread = idle?.thread ?? new EngineThread();
    idle = undefined;
    return thread;
  }

  private constructor() {
    this.#worker.on('message', (message: DuckDbReply | BatchRequest) =>
      'scan' in message ? this.onRequest?.(message) : this.#finish(message),
    );
    this.#worker.on('error', (error) => this.#fail(error));
    this.#worker.on('exit', (code) => this.#fail(new Error(`DuckDB's thread stopped with status ${code}`)));
  }

  call<Name extends keyof DuckDbCalls>(
    name: Name,
    ...args: Parameters<DuckDbCalls[Name]>
  ): Promise<Awaited<ReturnType<DuckDbCalls[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#failure !== undefined) throw this.#failure;
      const id = this.#callsMade++;
      this.#worker.postMessage({ id, name, args });
      this.#calls.set(id, { resolve, reject });
      this.#worker.ref();
    });
  }

  send(batch: Batch): void {
    this.#channel.port1.postMessage(batch);
    Atomics.add(this.#batchCount, 0, 1);
    Atomics.notify(this.#batchCount, 0);
  }

  /** For a thread whose session has closed. */
  giveBack(): void {
    this.onRequest = undefined;
    if (idle !== undefined || this.#failure !== undefined) this.#end();
    else idle = { thread: this, timer: setTimeout(() => this.#end(), IDLE_MS).unref() };
  }

  #finish(reply: DuckDbReply): void {
    const call = this.#calls.get(reply.id);
    this.#calls.delete(reply.id);
    if (this.#calls.size === 0) this.#worker.unref();
    if ('result' in reply) call?.resolve(reply.result as never);
    else call?.reject('problem' in reply ? GatewayError.from(reply.problem) : new DuckDbError(reply.message));
  }

  #fail(error: unknown): void {
    this.#failure ??= error;
    if (idle?.thread === this) idle = undefined;
    for (const call of this.#calls.values()) call.reject(error);
    this.#calls.clear();
  }

  #end(): void {
    if (idle?.thread === this) idle = undefined;
    void this.#worker.terminate();
  }
}
