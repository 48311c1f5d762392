import { GatewayError } from '../base/errors.js';

/** About 10 ms of work. */
const BYTES_PER_TURN = 4 * 1024 * 1024;
/** While connections keep arriving, some waiting batches are let through after this many have been accepted. */
const ACCEPTS_PER_ROUND = 12;
/**
 * Two go together, since the pipeline uses its worker threads only for batches that start in the same turn of the event
 * loop.
 */
const BATCHES_PER_ROUND = 2;
const MAX_WAIT_MS = 2000;
/** One serves for all, since capturing a stack trace for each refusal would take time from the accepted batches. */
const TOO_BUSY = new GatewayError('overloaded', 'the gateway is too busy; try again shortly');

interface Waiter {
  bytes: number;
  since: number;
  resolve(): void;
  reject(error: GatewayError): void;
}

/**
 * Keeps the turns of the event loop short, by holding batches back. Node accepts one connection for each turn, so with
 * turns full of work an overload would pile up unseen in the kernel, where nothing can shed it.
 */
export class BatchGate {
  private readonly waiting: Waiter[] = [];
  private accepted = false;
  private running = false;
  private turnsHeld = 0;
  private turnBytes = 0;

  noteConnection(): void {
    this.accepted = true;
    this.watchTurn();
  }

  /** Returns undefined when there is no need to wait, and throws when `maxWaiting` others already do. */
  pass(bytes: number, maxWaiting = Number.POSITIVE_INFINITY): Promise<void> | undefined {
    const { waiting } = this;
    this.watchTurn();
    if (!this.accepted && waiting.length === 0 && this.turnBytes < BYTES_PER_TURN) {
      this.turnBytes += bytes;
      return undefined;
    }
    if (waiting.length >= maxWaiting) throw TOO_BUSY;
    return new Promise((resolve, reject) => waiting.push({ bytes, since: performance.now(), resolve, reject }));
  }

  private watchTurn(): void {
    if (this.running) return;
    this.running = true;
    setImmediate(() => this.endTurn());
  }

  private endTurn(): void {
    const { waiting, accepted } = this;
    const now = performance.now();
    while (waiting[0] && now - waiting[0].since > MAX_WAIT_MS) waiting.shift()?.reject(TOO_BUSY);
    this.turnBytes = 0;
    if (!accepted || ++this.turnsHeld >= ACCEPTS_PER_ROUND) {
      this.turnsHeld = 0;
      let count = Math.min(waiting.length, accepted ? BATCHES_PER_ROUND : Number.POSITIVE_INFINITY);
      for (; count > 0 && this.turnBytes < BYTES_PER_TURN; count--) {
        const { bytes, resolve } = waiting.shift() as Waiter;
        this.turnBytes += bytes;
        resolve();
      }
    }

    this.accepted = false;
    this.running = false;
    if (accepted || waiting.length > 0 || this.turnBytes > 0) this.watchTurn();
  }
}

/** The process has one event loop, so all its listeners share the gates. There are two, so that large batches delay no others. */
export const unreadBatches = new BatchGate();
export const receivedBatches = new BatchGate();
