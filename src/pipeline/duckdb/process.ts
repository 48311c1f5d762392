import { fork } from 'node:child_process';
import { packageFile } from '../../base/package-file.js';
import { DuckDbEngine, DuckDbError } from './engine.js';
import type { Batch, DuckDbCall, ProcessMessage } from './protocol.js';

/** A statement that has not stopped by then is ended with its process. */
const INTERRUPT_GRACE_MS = 500;

/**
 * DuckDB in a child process, for SQL that cannot be trusted. DuckDB neither counts nor interrupts the making of one
 * value, such as `range(1000000000)`, so only the end of its process bounds that.
 */
export class EngineProcess extends DuckDbEngine {
  #grace?: NodeJS.Timeout;
  readonly #child = fork(packageFile('dist/duckdb-process.cjs'), {
    execArgv: ['--max-semi-space-size=1'],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
    .on('message', (message) => this.receive(message as never))
    .on('error', (error) => this.end(error))
    .on('exit', (code, signal) =>
      this.end(
        signal === 'SIGKILL'
          ? new DuckDbError('Out of Memory Error: the process was ended')
          : new Error(`DuckDB's process stopped with ${signal ?? `status ${code}`}`),
      ),
    );

  /** The process ends once it holds this much more than it did with DuckDB just loaded. */
  limitGrowth(maxGrowthBytes: number): this {
    this.#tell({ maxGrowthBytes });
    return this;
  }

  send({ scan, memory, length }: Batch): void {
    this.#tell({ scan, length, bytes: memory && new Uint8Array(memory, 0, length) });
  }

  override giveBack(): void {
    clearTimeout(this.#grace);
    super.giveBack();
  }

  protected post(call: DuckDbCall): void {
    if (call.name === 'interrupt') this.#grace = setTimeout(() => this.end(), INTERRUPT_GRACE_MS).unref();
    this.#tell(call);
  }

  protected keepAlive(isBusy: boolean): void {
    for (const handle of [this.#child, this.#child.channel]) handle?.[isBusy ? 'ref' : 'unref']();
  }

  protected terminate(): void {
    this.#child.kill('SIGKILL');
  }

  /** Sending fails only once the process has gone, and its exit says why. */
  #tell(message: ProcessMessage): void {
    this.#child.send(message, () => {});
  }
}
