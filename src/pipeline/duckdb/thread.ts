import { MessageChannel, Worker } from 'node:worker_threads';
import { packageFile } from '../../base/package-file.js';
import { DuckDbEngine } from './engine.js';
import type { Batch, DuckDbCall, EngineData, SharedBatch } from './protocol.js';

/** DuckDB in a thread of this process. */
export class EngineThread extends DuckDbEngine {
  readonly #channel = new MessageChannel();
  readonly #batchCount = new Int32Array(new SharedArrayBuffer(4));
  readonly #memoryByScan = new Map<number, SharedArrayBuffer>();
  readonly #worker = new Worker(packageFile('dist/duckdb-worker.cjs'), {
    workerData: { batches: this.#channel.port2, batchCount: this.#batchCount } satisfies EngineData,
    transferList: [this.#channel.port2],
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 4 },
  })
    .on('message', (message) => this.receive(message))
    .on('error', (error) => this.end(error))
    .on('exit', (code) => this.end(new Error(`DuckDB's thread stopped with status ${code}`)));

  send({ scan, bytes, length }: Batch): void {
    const kept = this.#memoryByScan.get(scan);
    const memory = bytes && (kept && kept.byteLength >= length ? kept : new SharedArrayBuffer(2 * length));
    if (bytes && memory) {
      this.#memoryByScan.set(scan, memory);
      // `fill` is a plain copy, where `set` goes a byte at a time.
      Buffer.from(memory).fill(bytes, 0, length);
    } else this.#memoryByScan.delete(scan);
    this.#channel.port1.postMessage({ scan, memory, length } satisfies SharedBatch);
    Atomics.add(this.#batchCount, 0, 1);
    Atomics.notify(this.#batchCount, 0);
  }

  protected post(call: DuckDbCall): void {
    if (call.name === 'close') this.#memoryByScan.clear();
    this.#worker.postMessage(call);
  }

  protected keepAlive(isBusy: boolean): void {
    this.#worker[isBusy ? 'ref' : 'unref']();
  }

  protected terminate(): void {
    void this.#worker.terminate();
  }
}
