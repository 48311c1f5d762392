import { constants, type Http2Session, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import { createUnzip } from 'node:zlib';
import { status } from '@grpc/grpc-js';
import { GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import { type Admission, cancelled, stalled } from '../gateway/access/admission.js';
import type { Ticket } from '../gateway/access/ticket.js';
import { bufferPool } from '../pipeline/buffer-pool.js';
import { PREFIX_BYTES } from './payload-field.js';
import { DEADLINE_EXCEEDED, ENCODINGS_HEADER, ProtocolError, type Status } from './status.js';

/** HTTP/2's default flow-control window. The stream is paused while more than this waits here unread. */
const DEFAULT_WINDOW_BYTES = 64 * 1024;
/** With the default window, which all calls of a connection share, a batch takes a round trip for every 32 KiB. */
const CALL_WINDOW_BYTES = 512 * 1024;
const CONNECTION_WINDOW_BYTES = 16 * 1024 * 1024;
/** These are all that the protocol asks for. A few more would cost as much as converting a record. */
const RESPONSE_HEADERS = { ':status': 200, 'content-type': 'application/grpc+proto' };
const RESPONSE_OPTIONS = { waitForTrailers: true, sendDate: false, endStream: false };
const MS_PER_UNIT = { H: 3_600_000, M: 60_000, S: 1000, m: 1, u: 1e-3, n: 1e-6 };
/** A timer that is set for longer fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

const widened = new WeakSet<Http2Session>();

/** Is told a message's size before the memory is used, and throws to refuse it. `added` is the part that is new. */
export type SizeCheck = (size: number) => void;

/** One call on its HTTP/2 stream: its messages, its deadline and its status. */
export class Call {
  unreadBytes = 0;
  private readonly unread: Buffer[] = [];
  private isReading = true;
  private isPaused = false;
  private isHalfClosed = false;
  private isClosed = false;
  private hasResponded = false;
  private hasStatus = false;
  private deadline: NodeJS.Timeout | undefined = undefined;
  /** Why the call must end, when something other than its handler says so. */
  private interruption: GatewayError | undefined = undefined;
  private aborter: AbortController | undefined = undefined;
  private waiter: (() => void) | undefined = undefined;

  constructor(
    private readonly stream: ServerHttp2Stream,
    readonly headers: IncomingHttpHeaders,
    private readonly admission: Admission,
  ) {
    // A stream that fails also closes.
    const close = (): void => this.close();
    stream.on('error', close).on('close', close);
    // A call with no message ends before it is read.
    stream.on('end', () => {
      this.isHalfClosed = true;
      this.wake();
    });
  }

  /** Whether the client has sent all that it will, and all of it has been read. */
  get isExhausted(): boolean {
    return this.isHalfClosed && this.unreadBytes === 0;
  }

  get abortReason(): GatewayError | undefined {
    return this.interruption ?? (this.isClosed ? cancelled() : undefined);
  }

  get signal(): AbortSignal {
    this.aborter ??= new AbortController();
    if (this.abortReason) this.aborter.abort(this.abortReason);
    return this.aborter.signal;
  }

  private get encoding(): string {
    return (this.headers['grpc-encoding'] as string | undefined) ?? 'identity';
  }

  watchDeadline(): void {
    const timeout = this.headers['grpc-timeout'] as string | undefined;
    if (timeout === undefined) return;
    const [, count, unit] = /^(\d+)\s*([HMSmun])$/.exec(timeout) ?? [];
    if (!unit) throw new ProtocolError(status.INTERNAL, `expected a grpc-timeout such as 30S, found ${quote(timeout)}`);
    const ms = Math.ceil(Number(count) * MS_PER_UNIT[unit as keyof typeof MS_PER_UNIT]);
    this.deadline = setTimeout(() => this.sendStatus(DEADLINE_EXCEEDED), Math.min(ms, MAX_TIMER_MS));
  }

  /** Until this, the client can send no more than its window. */
  startReading(): void {
    this.stream.on('data', (chunk: Buffer) => this.onChunk(chunk));
  }

  /** Reads the next message and decompresses it. Its bytes are left unread until `mayRead` allows. */
  async receive(ticket: Ticket, checkSize: SizeCheck, mayRead?: (length: number) => boolean): Promise<Buffer> {
    const prefix = this.takeWhole(PREFIX_BYTES) ?? (await this.gather(PREFIX_BYTES, ticket));
    const length = prefix.readUInt32BE(1);
    if (mayRead && !mayRead(length)) await this.until(() => mayRead(length));
    checkSize(length);
    if (length > DEFAULT_WINDOW_BYTES / 2) widenWindows(this.stream.session);
    const message = this.takeWhole(length) ?? (await this.gather(length, ticket));
    ticket.reserveUpTo(length);
    ticket.keepPeak();
    if (this.unreadBytes < DEFAULT_WINDOW_BYTES) this.setPaused(false);
    return prefix[0] === 0 ? message : decompress(message, this.encoding, checkSize, ticket);
  }

  /** Waits for the end of a call that takes one message, so that a second is refused before anything is done. */
  async expectEnd(ticket: Ticket): Promise<void> {
    while (this.unreadBytes === 0 && !this.isHalfClosed) await this.moreBytes(ticket);
    if (this.unreadBytes > 0) throw new ProtocolError(status.UNIMPLEMENTED, 'this RPC takes one message, not more');
  }

  /** Sends a message with its prefix. Its bytes count as held until the client has taken them, and are then reused. */
  send(framed: Buffer, ticket: Ticket, onSent?: () => void): void {
    this.throwIfAborted();
    // The deadline has passed, and the status waits behind what the client has yet to read.
    if (this.stream.writableEnded || this.stream.closed) throw cancelled();
    if (!this.hasResponded) this.respond();
    const { length } = framed;
    ticket.hold(length);
    this.stream.write(framed, (error) => {
      if (error || this.isClosed) return;
      ticket.hold(-length);
      ticket.stopWaiting();
      bufferPool.giveBack(framed);
      onSent?.();
      this.wake();
    });
    ticket.awaitDownload(this.stream.writableLength, () => this.close());
  }

  /** Resolves once the status has been sent, or the client has gone. */
  async end(outcome: Status, ticket: Ticket): Promise<void> {
    this.stopReading();
    this.sendStatus(outcome);
    while (!this.isClosed) {
      ticket.awaitDownload(this.stream.writableLength, () => this.close());
      await this.nextEvent();
    }
  }

  /** Checks `isMet` again after each event of the call, and after each `wake`. */
  async until(isMet: () => boolean): Promise<void> {
    for (this.throwIfAborted(); !isMet(); this.throwIfAborted()) await this.nextEvent();
  }

  wake(): void {
    this.waiter?.();
  }

  interrupt(reason: GatewayError): void {
    if (!this.isClosed) this.interruption ??= reason;
    this.aborter?.abort(reason);
    this.wake();
  }

  throwIfAborted(): void {
    if (this.interruption || this.isClosed) throw this.abortReason;
  }

  private respond(): void {
    const headers = this.encoding === 'identity' ? RESPONSE_HEADERS : { ...RESPONSE_HEADERS, ...ENCODINGS_HEADER };
    this.stream.respond(headers, RESPONSE_OPTIONS);
    this.hasResponded = true;
  }

  private sendStatus(outcome: Status): void {
    const { stream } = this;
    // A second status means that the deadline has passed, so the client is not waited for.
    if (this.hasStatus || stream.closed || stream.destroyed) {
      this.close();
    } else if (this.hasResponded) {
      stream.on('wantTrailers', () => {
        stream.sendTrailers(outcome);
        this.close();
      });
      stream.end();
    } else {
      stream.respond({ ...RESPONSE_HEADERS, ...outcome }, { endStream: true });
      this.close();
    }
    this.hasStatus = true;
  }

  /** Every call ends with this. */
  private close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    clearTimeout(this.deadline);
    // The stream would otherwise stay open, with whatever the client has yet to read.
    if (this.hasResponded && !this.stream.sentTrailers) this.stream.close(constants.NGHTTP2_CANCEL);
    this.stopReading();
    this.aborter?.abort(this.abortReason);
    this.wake();
  }

  private nextEvent(): Promise<void> {
    return new Promise((resolve) => {
      this.waiter = resolve;
    });
  }

  private onChunk(chunk: Buffer): void {
    if (!this.isReading || chunk.length === 0) return;
    this.unread.push(chunk);
    this.unreadBytes += chunk.length;
    if (this.unreadBytes > DEFAULT_WINDOW_BYTES) this.setPaused(true);
    this.wake();
  }

  /** Whatever else the client sends is thrown away. */
  private stopReading(): void {
    this.isReading = false;
    this.setPaused(false);
    this.stream.resume();
  }

  /** The client of a paused stream can still fill its window, so the window counts as held. */
  private setPaused(isPaused: boolean): void {
    if (isPaused === this.isPaused) return;
    this.isPaused = isPaused;
    this.admission.heldBytes += isPaused ? CALL_WINDOW_BYTES : -CALL_WINDOW_BYTES;
    if (isPaused) this.stream.pause();
    else this.stream.resume();
  }

  /** The next bytes without a copy, if they lie in one chunk. */
  private takeWhole(length: number): Buffer | undefined {
    return this.unread[0] && this.unread[0].length >= length ? this.takeUpTo(length) : undefined;
  }

  /** Copies the next bytes as they arrive, so that their chunks can be freed. */
  private async gather(length: number, ticket: Ticket): Promise<Buffer> {
    let bytes: Buffer = Buffer.alloc(0);
    for (let filled = 0; filled < length; ) {
      while (this.unreadBytes === 0) await this.moreBytes(ticket);
      const chunk = this.takeUpTo(length - filled);
      if (filled + chunk.length > bytes.length) {
        const room = ticket.roomForBody(filled + chunk.length, length);
        await ticket.awaitRoom(room);
        bytes = bufferPool.enlarge(bytes, filled, room);
      }
      filled += chunk.copy(bytes, filled);
    }
    return bytes;
  }

  private takeUpTo(length: number): Buffer {
    const chunk = this.unread[0] as Buffer;
    this.unreadBytes -= Math.min(length, chunk.length);
    if (length >= chunk.length) return this.unread.shift() as Buffer;
    this.unread[0] = chunk.subarray(length);
    return chunk.subarray(0, length);
  }

  private async moreBytes(ticket: Ticket): Promise<void> {
    this.throwIfAborted();
    if (this.isHalfClosed) throw new GatewayError('malformed_request', 'the call ended before a whole message came');
    this.setPaused(false);
    ticket.awaitUpload(() => this.interrupt(stalled()));
    await this.nextEvent();
    ticket.stopWaiting();
    ticket.uploaded(this.unreadBytes);
  }
}

async function decompress(message: Buffer, encoding: string, checkSize: SizeCheck, ticket: Ticket): Promise<Buffer> {
  if (encoding !== 'gzip' && encoding !== 'deflate') {
    // A client that marks a message as compressed and names no compression has broken the protocol.
    const code = encoding === 'identity' ? status.INTERNAL : status.UNIMPLEMENTED;
    throw new ProtocolError(code, `expected a message compressed with gzip or deflate, found ${quote(encoding)}`);
  }
  const parts: Buffer[] = [];
  let size = 0;
  try {
    for await (const part of createUnzip({ chunkSize: DEFAULT_WINDOW_BYTES }).end(message)) {
      size += part.length;
      checkSize(size);
      ticket.reserve(part.length);
      parts.push(part);
    }
  } catch (error) {
    throw error instanceof GatewayError ? error : new ProtocolError(status.INTERNAL, `the message is not ${encoding}`);
  }
  return Buffer.concat(parts);
}

function widenWindows(session: Http2Session | undefined): void {
  if (!session || session.destroyed || widened.has(session)) return;
  widened.add(session);
  session.settings({ initialWindowSize: CALL_WINDOW_BYTES, maxFrameSize: CALL_WINDOW_BYTES / 2 });
  session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
}
