import { fork } from 'node:child_process';
import { GatewayError } from '../../base/errors.js';
import { packageFile } from '../../base/package-file.js';
import { DuckDbEngine, DuckDbError } from './engine.js';
import {
  type Batch,
  type DuckDbCall,
  GROWN_SIGNAL,
  NO_ROOM_SIGNAL,
  type ProcessBounds,
  type ProcessMessage,
} from './protocol.js';

/** A statement that has not stopped by then is ended with its process. */
const INTERRUPT_GRACE_MS = 500;

/**
 * DuckDB in a child process, for SQL that cannot be trusted. DuckDB neither counts nor interrupts the making of one
 * value, such as `range(1000000000)`, so only the end of its process bounds that.
 */
export class EngineProcess extends DuckDbEngine {
  #grace?: NodeJS.Timeout;
  readonly #child = fork(packageFile('dist/duckdb-process.cjs'), {
    execArgv: ['--max-semi-space-size=1', '--expose-gc', '--no-concurrent-array-buffer-sweeping'],
    // With this, glibc hands freed blocks back at once, so the process's size is what it uses.
    env: { MALLOC_MMAP_THRESHOLD_: '131072', ...process.env },
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
    .on('message', (message) => this.receive(message as never))
    .on('error', (error) => this.end(error))
    .on('exit', (code, signal) => this.end(exitError(code, signal)));

  keepWithin(bounds: ProcessBounds): this {
    this.#tell(bounds);
    return this;
  }

  send(batch: Batch): void {
    this.#tell(batch);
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

function exitError(code: number | null, signal: string | null): Error {
  if (signal === GROWN_SIGNAL) return new DuckDbError('Out of Memory Error: the process was ended');
  if (signal === NO_ROOM_SIGNAL)
    return new GatewayError('overloaded', 'too little memory is left for DuckDB; try again shortly, or raise memory');
  return new Error(`DuckDB's process stopped with ${signal ?? `status ${code}`}`);
}
