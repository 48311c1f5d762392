import { GatewayError } from '../../base/errors.js';
import { sumOf } from '../../base/lists.js';
import { isMemoryFull, isMemoryShort } from '../../pipeline/garbage.js';
import { IndexedSet } from './indexed-set.js';
import { LARGE_REQUEST_BYTES, overloaded, Ticket } from './ticket.js';

/** Large requests may fill only this share of the bound, which keeps room for small ones. */
const LARGE_SHARE = 0.75;
/** Requests that wait for room hold their first bytes, and those may fill this share. */
const WAITING_SHARE = 0.125;
/** Slow clients keep this share even when others wait. */
const SLOW_SHARE = 0.25;
const MAX_WAIT_MS = 2000;
/** A request waits this long for others to finish before slow clients are cut off for it. */
const PATIENCE_MS = 250;
const QUEUE_TICK_MS = 25;

interface Waiter {
  ticket: Ticket;
  bytes: number;
  since: number;
  resolve(): void;
  reject(error: GatewayError): void;
}

/** Bounds the memory that requests hold, and the time for which a slow client can hold it. */
export class Admission {
  heldBytes = 0;
  /** The part of `heldBytes` that large requests hold. */
  largeBytes = 0;
  draining = false;
  readonly tickets = new IndexedSet<Ticket>();
  private readonly clock: NodeJS.Timeout;
  /** Oldest first. */
  readonly waiting: Waiter[] = [];
  private queueClock: NodeJS.Timeout | undefined = undefined;
  /** As of the last tick. The one that holds most comes last. */
  private slow: Ticket[] = [];

  constructor(
    readonly maxBytes: number,
    readonly clientTimeoutMs: number,
  ) {
    // One timer for all requests is cheaper than one each. Time in which this process is busy counts as a single tick,
    // so clients are not blamed for it.
    const tickMs = Math.min(250, clientTimeoutMs / 4);
    this.clock = setInterval(() => {
      const tickets = this.tickets.list();
      for (const ticket of tickets) ticket.tick(tickMs);
      this.slow = tickets.filter((ticket) => ticket.isSlow).sort((a, b) => a.bytes - b.bytes);
    }, tickMs).unref();
  }

  /** Whether enough memory is free to start work ahead of need. */
  get hasRoomToSpare(): boolean {
    return this.heldBytes < this.maxBytes / 4;
  }

  get maxWaitingBytes(): number {
    return this.maxBytes * WAITING_SHARE;
  }

  /** A new ticket holds no memory. Requests that may be refused under load then call `admit`. */
  open(): Ticket {
    const ticket = new Ticket(this);
    this.tickets.add(ticket);
    return ticket;
  }

  /** Whether a ticket can take more bytes, if need be at the cost of the slow clients that are past their share. */
  makeRoom(ticket: Ticket, bytes: number): boolean {
    if (this.fits(ticket, bytes)) return true;
    this.slow = this.slow.filter((other) => other.isSlow && other !== ticket);
    let slowBytes = sumOf(this.slow, (other) => other.bytes);
    while (slowBytes > this.maxBytes * SLOW_SHARE) {
      const largest = this.slow.pop() as Ticket;
      slowBytes -= largest.bytes;
      largest.cutOff();
      if (this.fits(ticket, bytes)) return true;
    }
    const slowLargeBytes = sumOf(this.slow, (other) => other.largeBytes);
    // One that fits only alone does not wait for the slow.
    if (ticket.bytes + bytes > LARGE_REQUEST_BYTES) return this.largeBytes === ticket.largeBytes + slowLargeBytes;
    // The slow and the waiting have shares of their own, so they take nothing from the room for small requests.
    const waitingBytes = sumOf(this.waiting, (waiter) => waiter.ticket.bytes - waiter.ticket.largeBytes);
    return this.fitsAsSmall(ticket, bytes - (slowBytes - slowLargeBytes) - waitingBytes);
  }

  /** Adds bytes to a ticket once there is room, in order of arrival. It returns nothing when there is room now. */
  whenRoom(ticket: Ticket, bytes: number): Promise<void> | undefined {
    const { waiting } = this;
    // Small requests have room of their own.
    if (ticket.bytes + bytes <= LARGE_REQUEST_BYTES) return void ticket.reserve(bytes);
    // One that is under way frees its memory only by finishing.
    const goesFirst = ticket.largeBytes > 0;
    if ((goesFirst || waiting.length === 0) && this.fits(ticket, bytes)) return void ticket.hold(bytes);
    const isQueueFull = sumOf(waiting, (waiter) => waiter.ticket.bytes) > this.maxWaitingBytes;
    if (isQueueFull && !goesFirst) throw overloaded();
    this.queueClock ??= setInterval(() => this.tickQueue(), QUEUE_TICK_MS);
    return new Promise((resolve, reject) => {
      waiting[goesFirst ? 'unshift' : 'push']({ ticket, bytes, since: performance.now(), resolve, reject });
    });
  }

  /** Lets in those at the head of the queue that fit. */
  serveWaiting(): void {
    const { waiting } = this;
    while (waiting.length > 0) {
      const { ticket, bytes, since, resolve } = waiting[0] as Waiter;
      const isPatient = performance.now() - since < PATIENCE_MS;
      if (!(isPatient ? this.fits(ticket, bytes) : this.makeRoom(ticket, bytes))) return;
      waiting.shift();
      if (ticket.isOpen) ticket.hold(bytes);
      resolve();
    }
  }

  close(): void {
    clearInterval(this.clock);
  }

  /** A large request always fits when it is the only one, or it might never be served. */
  private fits(ticket: Ticket, bytes: number): boolean {
    if (ticket.bytes + bytes <= LARGE_REQUEST_BYTES) return this.fitsAsSmall(ticket, bytes);
    if (this.largeBytes === ticket.largeBytes) return true;
    const share = this.maxBytes * LARGE_SHARE;
    return (
      this.heldBytes + bytes <= share && !isMemoryFull() && (!isMemoryShort() || this.largeBytes + bytes <= share / 2)
    );
  }

  /** Large requests may be past their share, since replies cannot be refused. Small ones keep their room even then. */
  private fitsAsSmall(ticket: Ticket, bytes: number): boolean {
    const { heldBytes, largeBytes, maxBytes } = this;
    return (
      heldBytes + bytes - Math.max(0, largeBytes - maxBytes * LARGE_SHARE) <= maxBytes || heldBytes === ticket.bytes
    );
  }

  private tickQueue(): void {
    const { waiting } = this;
    this.serveWaiting();
    for (const waiter of waiting.splice(0)) {
      if (performance.now() - waiter.since < MAX_WAIT_MS) waiting.push(waiter);
      else waiter.reject(overloaded());
    }
    if (waiting.length > 0) return;
    clearInterval(this.queueClock);
    this.queueClock = undefined;
  }
}

export const stalled = (): GatewayError =>
  new GatewayError('request_timeout', 'the request came too slowly; send it faster, or raise clientTimeout');

export const cancelled = (): GatewayError => new GatewayError('cancelled', 'the client went away');
