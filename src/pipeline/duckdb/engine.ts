import { GatewayError } from '../../base/errors.js';
import { isMemoryShort } from '../garbage.js';
import type { Batch, BatchRequest, DuckDbCall, DuckDbCalls, DuckDbReply } from './protocol.js';

const IDLE_MS = 30_000;
const WATCH_EVERY_MS = 50;

/** DuckDB's own error, with its message. */
export class DuckDbError extends Error {}

/** At most one of each kind. */
const idle = new Map<unknown, { engine: DuckDbEngine; timer: NodeJS.Timeout }>();

/** The idle engine of a kind, if there is one, since loading DuckDB takes longer than most queries. */
export function takeEngine<Kind extends DuckDbEngine>(Kind: new () => Kind): Kind {
  const waiting = idle.get(Kind);
  idle.delete(Kind);
  clearInterval(waiting?.timer);
  return (waiting?.engine as Kind | undefined) ?? new Kind();
}

/** The caller's end of a thread or process that runs DuckDB. It keeps Node alive only while a call is under way. */
export abstract class DuckDbEngine {
  onRequest?: (request: BatchRequest) => void;
  readonly #calls = new Map<number, { resolve(result: never): void; reject(error: unknown): void }>();
  #callsMade = 0;
  #failure?: unknown;

  abstract send(batch: Batch): void;
  protected abstract post(call: DuckDbCall): void;
  protected abstract keepAlive(isBusy: boolean): void;
  protected abstract terminate(): void;

  call<Name extends keyof DuckDbCalls>(
    name: Name,
    ...args: Parameters<DuckDbCalls[Name]>
  ): Promise<Awaited<ReturnType<DuckDbCalls[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#failure !== undefined) throw this.#failure;
      const id = this.#callsMade++;
      this.post({ id, name, args });
      this.#calls.set(id, { resolve, reject });
      this.keepAlive(true);
    });
  }

  /** For an engine whose session has closed. */
  giveBack(): void {
    this.onRequest = undefined;
    if (idle.has(this.constructor) || this.#failure !== undefined || isMemoryShort()) return void this.end();
    const endsAt = performance.now() + IDLE_MS;
    const timer = setInterval(() => (isMemoryShort() || performance.now() > endsAt) && this.end(), WATCH_EVERY_MS);
    idle.set(this.constructor, { engine: this, timer: timer.unref() });
  }

  protected receive(message: DuckDbReply | BatchRequest): void {
    if ('scan' in message) return void this.onRequest?.(message);
    const call = this.#calls.get(message.id);
    this.#calls.delete(message.id);
    if (this.#calls.size === 0) this.keepAlive(false);
    if ('result' in message) call?.resolve(message.result as never);
    else call?.reject('problem' in message ? GatewayError.from(message.problem) : new DuckDbError(message.message));
  }

  /** Calls that are under way, and all later ones, fail with `error`. */
  protected end(error: unknown = new Error('DuckDB was stopped')): void {
    this.#failure ??= error;
    const waiting = idle.get(this.constructor);
    if (waiting?.engine === this && idle.delete(this.constructor)) clearInterval(waiting.timer);
    this.terminate();
    for (const call of this.#calls.values()) call.reject(error);
    this.#calls.clear();
  }
}

/** What a call came to, in a form that can be sent. */
export async function replyTo(id: number, perform: () => unknown): Promise<DuckDbReply> {
  try {
    return { id, result: await perform() };
  } catch (error) {
    return error instanceof GatewayError
      ? { id, problem: error.toProblem() }
      : { id, message: (error as Error).message };
  }
}
