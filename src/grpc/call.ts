import { constants, type Http2Session, type ServerHttp2Stream } from 'node:http2';
import { createUnzip } from 'node:zlib';
import type { Metadata, ServerInterceptingCallInterface, StatusObject } from '@grpc/grpc-js';
import { GatewayError } from '../base/errors.js';
import type { RequestHeaders } from '../gateway/access/access-control.js';
import { type Admission, cancelled, stalled, type Ticket } from '../gateway/access/admission.js';
import { concatenate, recycle } from '../pipeline/memory.js';
import { MessageReader } from './messages.js';
import { ENCODINGS_HEADER, UnknownEncoding } from './status.js';

/** What HTTP/2 lets a client send unasked. It is also what may wait here unread before the client is held back. */
const USUAL_WINDOW_BYTES = 64 * 1024;
/** With the usual window, which all calls of a connection share, a batch takes a round trip for every 32 KiB. */
const CALL_WINDOW_BYTES = 512 * 1024;
const CONNECTION_WINDOW_BYTES = 16 * 1024 * 1024;
const RESPONSE_HEADERS = { ':status': 200, 'content-type': 'application/grpc+proto' };
const RESPONSE_OPTIONS = { waitForTrailers: true, sendDate: false, endStream: false };

const widened = new WeakSet<Http2Session>();

/** With what grpc-js keeps to itself. The build bundles it, so users run the version that was tested. */
export interface BaseCall extends ServerInterceptingCallInterface {
  stream: ServerHttp2Stream;
  incomingEncoding: string;
  metadataSent: boolean;
  deadlineTimer?: NodeJS.Timeout;
}

/** What may come in one message, and the error for more. */
export interface MessageLimit {
  maxBytes: number;
  /** Counts it against the memory that requests may hold. */
  reserves: boolean;
  exceeded(): GatewayError;
}

/**
 * One call on the wire. grpc-js has its headers, deadline and status. Its messages are read and written here, on the
 * HTTP/2 stream: grpc-js shows only whole ones, which is too late to bound their memory and time, and copies each.
 */
export class Call {
  headers: RequestHeaders = {};
  private closed = false;
  private halfClosed = false;
  private heldBack = false;
  /** Why the call must end, when something other than its handler says so. */
  private interruption: GatewayError | undefined = undefined;
  private aborter: AbortController | undefined = undefined;
  private waiter: (() => void) | undefined = undefined;
  private reader: MessageReader | undefined = new MessageReader();
  private readonly stream: ServerHttp2Stream;

  constructor(
    private readonly base: BaseCall,
    private readonly admission: Admission,
  ) {
    this.stream = base.stream;
    // A timeout of more than 24 days overflows in grpc-js, which would then end the call at once.
    if (base.deadlineTimer && Number(base.getDeadline()) < Date.now() - 1000) clearTimeout(base.deadlineTimer);
    this.stream.removeAllListeners('data').on('data', (chunk: Buffer) => this.onChunk(chunk));
    base.start(this);
    // grpc-js says nothing of a call that ended before it started.
    if (this.stream.closed || this.stream.destroyed) this.onCancel();
  }

  get host(): string {
    return this.base.getHost();
  }

  get hasUnreadBytes(): boolean {
    return Boolean(this.reader?.unreadBytes);
  }

  /** The client has sent all that it will, and all of it has been read. */
  get isExhausted(): boolean {
    return this.halfClosed && !this.hasUnreadBytes;
  }

  get abortReason(): GatewayError | undefined {
    return this.interruption ?? (this.closed ? cancelled() : undefined);
  }

  get signal(): AbortSignal {
    this.aborter ??= new AbortController();
    const reason = this.abortReason;
    if (reason) this.aborter.abort(reason);
    return this.aborter.signal;
  }

  onReceiveMetadata(metadata: Metadata): void {
    this.headers = metadata.getMap() as RequestHeaders;
  }

  onReceiveMessage(): void {}

  onReceiveHalfClose(): void {
    this.halfClosed = true;
    this.wake();
  }

  /** grpc-js calls this at the end of every call. */
  onCancel(): void {
    this.closed = true;
    // At a deadline it leaves the stream open, with whatever the client has yet to read.
    if (this.base.metadataSent && !this.stream.sentTrailers) this.stream.close(constants.NGHTTP2_CANCEL);
    this.stopReading();
    this.aborter?.abort(this.abortReason);
    this.wake();
  }

  startReading(): void {
    this.base.startRead();
  }

  /** Whatever else comes is thrown away. */
  stopReading(): void {
    this.reader = undefined;
    this.holdBack(false);
  }

  /** The next message, within the ticket's memory and patience. Its bytes are left unread until `mayRead` allows. */
  async receive(ticket: Ticket, limit: MessageLimit, mayRead?: (length: number) => boolean): Promise<Buffer> {
    const reader = this.reader ?? new MessageReader();
    let length = reader.readLength();
    for (; length === undefined; length = reader.readLength()) await this.moreBytes(ticket);
    if (length > limit.maxBytes) throw limit.exceeded();
    if (mayRead && !mayRead(length)) await this.until(() => mayRead(length));
    if (limit.reserves) ticket.reserve(length);
    if (length > USUAL_WINDOW_BYTES / 2) widen(this.stream.session);
    let message = reader.read(length);
    for (; message === undefined; message = reader.read(length)) await this.moreBytes(ticket);
    if (reader.unreadBytes < USUAL_WINDOW_BYTES) this.holdBack(false);
    return reader.isCompressed ? this.inflate(message, ticket, limit) : message;
  }

  /** Takes over a framed message, which counts against the ticket until the client has had it. */
  send(framed: Buffer, ticket: Ticket, onSent?: () => void): void {
    this.throwIfAborted();
    // Its deadline has passed, and the status waits behind what the client has yet to read.
    if (this.stream.writableEnded || this.stream.closed) throw cancelled();
    if (!this.base.metadataSent) this.respond();
    const { length } = framed;
    ticket.hold(length);
    this.stream.write(framed, (error) => {
      if (error || this.closed) return;
      ticket.hold(-length);
      ticket.stopWaiting();
      recycle(framed);
      onSent?.();
      this.wake();
    });
    this.awaitDownload(ticket);
  }

  /** Resolves once the status has left, or the client has. */
  async end(outcome: Pick<StatusObject, 'code' | 'details'>, ticket: Ticket): Promise<void> {
    this.stopReading();
    this.base.sendStatus(outcome);
    while (!this.closed) {
      this.awaitDownload(ticket);
      await this.nextEvent();
    }
  }

  /** `isMet` is asked again whenever something happens to the call, or `wake` says so. */
  async until(isMet: () => boolean): Promise<void> {
    for (this.throwIfAborted(); !isMet(); this.throwIfAborted()) await this.nextEvent();
  }

  wake(): void {
    this.waiter?.();
  }

  interrupt(reason: GatewayError): void {
    if (!this.closed) this.interruption ??= reason;
    this.aborter?.abort(reason);
    this.wake();
  }

  throwIfAborted(): void {
    if (this.interruption || this.closed) throw this.abortReason;
  }

  /** With no more headers than the protocol asks for: those that grpc-js adds cost as much as converting a record. */
  private respond(): void {
    const isPlain = this.base.incomingEncoding === 'identity';
    this.stream.respond(isPlain ? RESPONSE_HEADERS : { ...RESPONSE_HEADERS, ...ENCODINGS_HEADER }, RESPONSE_OPTIONS);
    this.base.metadataSent = true;
  }

  private nextEvent(): Promise<void> {
    return new Promise((resolve) => {
      this.waiter = resolve;
    });
  }

  private onChunk(chunk: Buffer): void {
    if (!this.reader || chunk.length === 0) return;
    this.reader.push(chunk);
    if (this.reader.unreadBytes > USUAL_WINDOW_BYTES) this.holdBack(true);
    this.wake();
  }

  /** A client that is held back can still fill its window, so that counts as held. */
  private holdBack(wanted: boolean): void {
    if (wanted === this.heldBack) return;
    this.heldBack = wanted;
    this.admission.heldBytes += wanted ? CALL_WINDOW_BYTES : -CALL_WINDOW_BYTES;
    if (wanted) this.stream.pause();
    else this.stream.resume();
  }

  private async moreBytes(ticket: Ticket): Promise<void> {
    this.throwIfAborted();
    if (this.halfClosed) throw new GatewayError('malformed_request', 'the call ended before a whole message came');
    this.holdBack(false);
    ticket.awaitUpload(() => this.interrupt(stalled()));
    await this.nextEvent();
    ticket.stopWaiting();
    ticket.uploaded(this.reader?.unreadBytes ?? 0);
  }

  private awaitDownload(ticket: Ticket): void {
    ticket.awaitDownload(this.stream.writableLength, () => this.onCancel());
  }

  private async inflate(message: Buffer, ticket: Ticket, limit: MessageLimit): Promise<Buffer> {
    const encoding = this.base.incomingEncoding;
    if (encoding !== 'gzip' && encoding !== 'deflate') throw new UnknownEncoding(encoding);
    const parts: Buffer[] = [];
    let length = 0;
    try {
      for await (const part of createUnzip({ chunkSize: USUAL_WINDOW_BYTES }).end(message)) {
        length += part.length;
        if (length > limit.maxBytes) throw limit.exceeded();
        if (limit.reserves) ticket.reserve(part.length);
        parts.push(part);
      }
    } catch (error) {
      throw error instanceof GatewayError
        ? error
        : new GatewayError('malformed_request', `the message is not ${encoding}`);
    }
    return concatenate(parts);
  }
}

function widen(session: Http2Session | undefined): void {
  if (!session || session.destroyed || widened.has(session)) return;
  widened.add(session);
  session.settings({ initialWindowSize: CALL_WINDOW_BYTES, maxFrameSize: CALL_WINDOW_BYTES / 2 });
  session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
}
