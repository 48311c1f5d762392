import { GatewayError } from '../../base/errors.js';
import { IndexedSet } from './indexed-set.js';

/** What a request costs before its body: its objects, its headers and a socket buffer. */
const REQUEST_BYTES = 16 * 1024;
/** Requests past this size may fill only a share of the bound, which keeps room for small ones. */
export const LARGE_REQUEST_BYTES = 256 * 1024;
const LARGE_SHARE = 0.75;
/** The slowest pace at which a body may come, and at which a reply may be taken. */
const MIN_UPLOAD_BYTES_PER_MS = 1;
const MIN_DOWNLOAD_BYTES_PER_MS = 100;

/** Bounds the memory that requests hold, and the time for which a slow client can hold it. */
export class Admission {
  heldBytes = 0;
  /** The part of it that large requests hold. */
  largeBytes = 0;
  draining = false;
  readonly tickets = new IndexedSet<Ticket>();
  private readonly clock: NodeJS.Timeout;

  constructor(
    readonly maxBytes: number,
    readonly clientTimeoutMs: number,
  ) {
    // One clock for all is cheaper than a timer each, and time for which this process is busy counts as one tick.
    const tickMs = Math.min(1000, clientTimeoutMs / 4);
    this.clock = setInterval(() => {
      for (const ticket of this.tickets.list()) ticket.tick(tickMs);
    }, tickMs).unref();
  }

  /** Whether work may start before it has to. */
  get hasRoomToSpare(): boolean {
    return this.heldBytes < this.maxBytes / 4;
  }

  /** The ticket holds nothing yet: `admit` does that, for the requests that may be shed. */
  open(): Ticket {
    const ticket = new Ticket(this);
    this.tickets.add(ticket);
    return ticket;
  }

  close(): void {
    clearInterval(this.clock);
  }
}

/** One request's share of the bound. */
export class Ticket {
  place = -1;
  private bytes = 0;
  private peakBytes = 0;
  private patienceMs: number;
  private onStall: (() => void) | undefined = undefined;

  constructor(private readonly admission: Admission) {
    this.patienceMs = admission.clientTimeoutMs;
  }

  private get largeBytes(): number {
    return this.bytes > LARGE_REQUEST_BYTES ? this.bytes : 0;
  }

  admit(): void {
    this.reserve(REQUEST_BYTES);
  }

  /** Refuses when the bytes do not fit. The only large request always fits, or it might never be served. */
  reserve(bytes: number): void {
    const { heldBytes, maxBytes } = this.admission;
    const isLarge = this.bytes + bytes > LARGE_REQUEST_BYTES;
    const share = maxBytes * LARGE_SHARE;
    // Large requests may be past their share, since replies cannot be refused. Small ones keep their room even then.
    const fits = isLarge
      ? heldBytes + bytes <= share || this.admission.largeBytes === this.largeBytes
      : heldBytes + bytes - Math.max(0, this.admission.largeBytes - share) <= maxBytes;
    if (!fits && heldBytes > this.bytes) {
      throw new GatewayError('overloaded', 'too much is in flight; try again shortly, or raise maxInFlightBytes');
    }
    this.hold(bytes);
  }

  /** For what grows and shrinks with the work, of which the peak counts. Work may outlast its request. */
  reserveUpTo(bytes: number): void {
    if (bytes <= this.peakBytes || this.place < 0) return;
    this.reserve(bytes - this.peakBytes);
    this.peakBytes = bytes;
  }

  /** Counts bytes that can no longer be refused, such as a reply's. */
  hold(bytes: number): void {
    this.admission.largeBytes -= this.largeBytes;
    this.bytes += bytes;
    this.admission.largeBytes += this.largeBytes;
    this.admission.heldBytes += bytes;
  }

  /** The client is to send more. Waiting uses up its patience, and only the bytes that it sends bring that back. */
  awaitUpload(onStall: () => void): void {
    this.onStall = onStall;
  }

  uploaded(bytes: number): void {
    this.patienceMs = Math.min(this.admission.clientTimeoutMs, this.patienceMs + bytes / MIN_UPLOAD_BYTES_PER_MS);
  }

  awaitDownload(bytes: number, onStall: () => void): void {
    this.patienceMs = this.admission.clientTimeoutMs + bytes / MIN_DOWNLOAD_BYTES_PER_MS;
    this.onStall = onStall;
  }

  stopWaiting(): void {
    this.onStall = undefined;
  }

  tick(elapsedMs: number): void {
    const { onStall } = this;
    if (!onStall) return;
    this.patienceMs -= elapsedMs;
    if (this.patienceMs >= 0) return;
    this.stopWaiting();
    onStall();
  }

  release(): void {
    this.hold(-this.bytes);
    this.admission.tickets.delete(this);
  }
}

export const stalled = (): GatewayError =>
  new GatewayError('request_timeout', 'the request came too slowly; send it faster, or raise clientTimeout');

export const cancelled = (): GatewayError => new GatewayError('cancelled', 'the client went away');
