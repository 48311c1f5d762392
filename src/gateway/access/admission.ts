import { GatewayError } from '../../base/errors.js';
import { IndexedSet } from './indexed-set.js';

/** What a request costs before its body: its objects, its headers and a socket buffer. */
const REQUEST_BYTES = 16 * 1024;
/** Requests past this size may fill only a share of the bound, which keeps room for small ones. */
export const LARGE_REQUEST_BYTES = 256 * 1024;
const LARGE_SHARE = 0.75;
/** The lowest rates at which a client may send a body and receive a reply. */
const MIN_UPLOAD_BYTES_PER_MS = 1;
const MIN_DOWNLOAD_BYTES_PER_MS = 100;

/** Bounds the memory that requests hold, and the time for which a slow client can hold it. */
export class Admission {
  heldBytes = 0;
  /** The part of `heldBytes` that large requests hold. */
  largeBytes = 0;
  draining = false;
  readonly tickets = new IndexedSet<Ticket>();
  private readonly clock: NodeJS.Timeout;

  constructor(
    readonly maxBytes: number,
    readonly clientTimeoutMs: number,
  ) {
    // One timer for all requests is cheaper than one each. Time in which this process is busy counts as a single tick,
    // so clients are not blamed for it.
    const tickMs = Math.min(1000, clientTimeoutMs / 4);
    this.clock = setInterval(() => {
      for (const ticket of this.tickets.list()) ticket.tick(tickMs);
    }, tickMs).unref();
  }

  /** Whether enough memory is free to start work ahead of need. */
  get hasRoomToSpare(): boolean {
    return this.heldBytes < this.maxBytes / 4;
  }

  /** A new ticket holds no memory. Requests that may be refused under load then call `admit`. */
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
  private allowedWaitMs: number;
  private onStall: (() => void) | undefined = undefined;

  constructor(private readonly admission: Admission) {
    this.allowedWaitMs = admission.clientTimeoutMs;
  }

  private get largeBytes(): number {
    return this.bytes > LARGE_REQUEST_BYTES ? this.bytes : 0;
  }

  admit(): void {
    this.reserve(REQUEST_BYTES);
  }

  /**
   * Throws when the bytes do not fit. A large request always fits when it is the only one, or it might never be served.
   */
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

  /** Reserves memory whose use varies, of which the peak counts. It does nothing once the request has ended. */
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

  /**
   * Starts waiting for the client to send more. Waiting uses up its allowed time, and each byte that it sends gives
   * some back.
   */
  awaitUpload(onStall: () => void): void {
    this.onStall = onStall;
  }

  uploaded(bytes: number): void {
    this.allowedWaitMs = Math.min(this.admission.clientTimeoutMs, this.allowedWaitMs + bytes / MIN_UPLOAD_BYTES_PER_MS);
  }

  awaitDownload(bytes: number, onStall: () => void): void {
    this.allowedWaitMs = this.admission.clientTimeoutMs + bytes / MIN_DOWNLOAD_BYTES_PER_MS;
    this.onStall = onStall;
  }

  stopWaiting(): void {
    this.onStall = undefined;
  }

  tick(elapsedMs: number): void {
    const { onStall } = this;
    if (!onStall) return;
    this.allowedWaitMs -= elapsedMs;
    if (this.allowedWaitMs >= 0) return;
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
