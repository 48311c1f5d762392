import { GatewayError } from '../base/errors.js';

/** While connections keep arriving, some waiting batches are let through after this many have been accepted. */
const ACCEPTS_PER_ROUND = 12;
/**
 * Two go together, since the pipeline uses its worker threads only for batches that start in the same turn of the event
 * loop.
 */
const BATCHES_PER_ROUND = 2;
const MAX_WAIT_MS = 2000;

interface Waiter {
  since: number;
  resolve(): void;
  reject(error: GatewayError): void;
}

/**
 * Holds batches back while connections are being accepted. Node accepts one for each turn of the event loop, so with
 * turns full of work an overload would pile up unseen in the kernel, where nothing can shed it.
 */
class AcceptGate {
  private readonly waiting: Waiter[] = [];
  private accepted = false;
  private running = false;
  private turnsHeld = 0;

  noteConnection(): void {
    this.accepted = true;
    if (this.running) return;
    this.running = true;
    setImmediate(() => this.endTurn());
  }

  /** Returns undefined when there is no need to wait, as on connections that are kept alive. */
  pass(): Promise<void> | undefined {
    if (!this.running) return undefined;
    return new Promise((resolve, reject) => this.waiting.push({ since: performance.now(), resolve, reject }));
  }

  private endTurn(): void {
    const { waiting } = this;
    const now = performance.now();
    while (waiting[0] && now - waiting[0].since > MAX_WAIT_MS) {
      waiting.shift()?.reject(new GatewayError('overloaded', 'the gateway is too busy; try again shortly'));
    }
    if (!this.accepted || ++this.turnsHeld >= ACCEPTS_PER_ROUND) {
      this.turnsHeld = 0;
      for (const { resolve } of waiting.splice(0, BATCHES_PER_ROUND)) resolve();
    }

    this.running = this.accepted || waiting.length > 0;
    this.accepted = false;
    if (this.running) setImmediate(() => this.endTurn());
  }
}

/** The process has one event loop, so all its listeners share one gate. */
export const acceptGate = new AcceptGate();
