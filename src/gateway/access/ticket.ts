import { GatewayError } from '../../base/errors.js';
import type { Admission } from './admission.js';

/** What a request costs before its body: its objects, its headers and a socket buffer. */
const REQUEST_BYTES = 16 * 1024;
/** A body's declared length counts for nothing until this much of it has come. */
const FIRST_BYTES = 64 * 1024;
export const LARGE_REQUEST_BYTES = 256 * 1024;
/** The lowest rates at which a client may send a body and receive a reply. */
const MIN_UPLOAD_BYTES_PER_MS = 1;
const MIN_DOWNLOAD_BYTES_PER_MS = 100;
/** A client is slow once it has fallen so far behind this rate. */
const BRISK_BYTES_PER_MS = 1000;
const SLOW_LAG_MS = 500;

export const overloaded = (): GatewayError =>
  new GatewayError('overloaded', 'too much is in flight; try again shortly, or raise memory or maxInFlightBytes');

/** One request's share of the bound. */
export class Ticket {
  place = -1;
  bytes = 0;
  /** The part of `bytes` whose use varies. */
  private peakBytes = 0;
  private allowedWaitMs: number;
  private lagMs = 0;
  private onStall: (() => void) | undefined = undefined;

  constructor(private readonly admission: Admission) {
    this.allowedWaitMs = admission.clientTimeoutMs;
  }

  get largeBytes(): number {
    return this.bytes > LARGE_REQUEST_BYTES ? this.bytes : 0;
  }

  get isOpen(): boolean {
    return this.place >= 0;
  }

  /** Whether it is waiting for a client that is slow. */
  get isSlow(): boolean {
    return this.lagMs >= SLOW_LAG_MS && this.onStall !== undefined;
  }

  /** How many requests may wait with their bodies unread. Their first bytes come with their heads all the same. */
  get maxUnreadRequests(): number {
    return this.admission.maxWaitingBytes / (REQUEST_BYTES + FIRST_BYTES);
  }

  admit(): void {
    this.reserve(REQUEST_BYTES);
  }

  /** Throws when the bytes do not fit. */
  requireRoom(bytes: number): void {
    if (!this.admission.makeRoom(this, bytes)) throw overloaded();
  }

  reserve(bytes: number): void {
    this.requireRoom(bytes);
    this.hold(bytes);
  }

  /** Reserves memory whose use varies, of which the peak counts. It does nothing once the request has ended. */
  reserveUpTo(bytes: number): void {
    if (bytes <= this.peakBytes || !this.isOpen) return;
    this.reserve(bytes - this.peakBytes);
    this.peakBytes = bytes;
  }

  /** The same, but it waits for room a while. It returns nothing when there is room now. */
  awaitRoom(bytes: number): Promise<void> | undefined {
    const added = bytes - this.peakBytes;
    if (added <= 0 || !this.isOpen) return undefined;
    const waiting = this.admission.whenRoom(this, added);
    this.peakBytes = bytes;
    return waiting;
  }

  /** The same for bytes that can no longer be refused. */
  holdUpTo(bytes: number): void {
    if (bytes <= this.peakBytes) return;
    this.hold(bytes - this.peakBytes);
    this.peakBytes = bytes;
  }

  /** Makes the peak so far a fixed part, so that later ones come on top of it. */
  keepPeak(): void {
    this.peakBytes = 0;
  }

  /**
   * How much memory to take for a body that has outgrown what it has. A brisk client gets room for all of it at once,
   * since many uploads that grew side by side would fill the bound before any was whole.
   */
  roomForBody(receivedBytes: number, declaredBytes: number): number {
    const isBrisk = receivedBytes > FIRST_BYTES && this.lagMs < SLOW_LAG_MS;
    return isBrisk && declaredBytes > 0 ? declaredBytes : Math.min(2 * receivedBytes, declaredBytes || Infinity);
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
    this.lagMs = Math.max(0, this.lagMs - bytes / BRISK_BYTES_PER_MS);
  }

  awaitDownload(bytes: number, onStall: () => void): void {
    this.allowedWaitMs = this.admission.clientTimeoutMs + bytes / MIN_DOWNLOAD_BYTES_PER_MS;
    this.lagMs = Math.max(0, this.lagMs) - bytes / BRISK_BYTES_PER_MS;
    this.onStall = onStall;
  }

  stopWaiting(): void {
    this.onStall = undefined;
  }

  tick(elapsedMs: number): void {
    if (!this.onStall) return;
    this.allowedWaitMs -= elapsedMs;
    this.lagMs += elapsedMs;
    if (this.allowedWaitMs < 0) this.cutOff();
  }

  /** Ends the wait for the client. The request then fails within this turn, so its bytes count as free at once. */
  cutOff(): void {
    const { onStall } = this;
    this.stopWaiting();
    this.hold(-this.bytes);
    onStall?.();
  }

  release(): void {
    this.hold(-this.bytes);
    this.admission.tickets.delete(this);
    this.admission.serveWaiting();
  }
}
