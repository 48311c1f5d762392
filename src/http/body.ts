import type { IncomingMessage, ServerResponse } from 'node:http';
import { GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import { type Limits, limitExceeded } from '../base/limits.js';
import { scaledToMemory } from '../base/memory-bounds.js';
import { cancelled, stalled } from '../gateway/access/admission.js';
import { endOfTurn, MAX_GATHERED_BYTES } from '../gateway/access/end-of-turn.js';
import { LARGE_REQUEST_BYTES, type Ticket } from '../gateway/access/ticket.js';
import { bufferPool } from '../pipeline/buffer-pool.js';
import { gunzip, isGzip } from '../pipeline/split/body.js';
import { ByteSource } from '../pipeline/split/byte-source.js';
import { receivedBatches, unreadBatches } from './batch-gate.js';
import { skipBody } from './skip-body.js';

const NO_BYTES = Buffer.alloc(0);
const MIB = 1024 * 1024;
const MAX_BUFFERED_BYTES = 2 * MIB;
/** A body that is converted as it comes holds about this much, however long it is. */
const STREAMED_BODY_BYTES = 16 * MIB;
/** Room for what stands around a schema in a request: its references, and the escapes of a JSON string. */
const ENVELOPE = { factor: 2, bytes: 64 * 1024 };

const heldOf = (bodyBytes: number): number => Math.min(bodyBytes, scaledToMemory(STREAMED_BODY_BYTES));

/** Reads one request's body, within the request's share of memory and time. */
export class BodyReader {
  receivedBytes = 0;
  /** NaN when the body is chunked. */
  private readonly declaredBytes: number;
  private wake: (() => void) | undefined = undefined;

  constructor(
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    private readonly ticket: Ticket,
    private readonly limits: Limits,
  ) {
    const { headers } = request;
    this.declaredBytes = headers['transfer-encoding'] ? Number.NaN : Number(headers['content-length'] ?? 0);
  }

  get finished(): boolean {
    const { request } = this;
    return this.receivedBytes === this.declaredBytes || (request.complete && request.readableLength === 0);
  }

  /** One buffer when the body is small, else its chunks as they come. */
  async read(): Promise<Buffer | AsyncIterable<Buffer>> {
    if (this.declaredBytes > this.limits.maxRequestBytes) throw this.tooLarge();
    // A client that asks first is refused before it uploads.
    if (this.request.headers.expect) this.ticket.requireRoom(heldOf(this.declaredBytes || 0));
    if (this.declaredBytes > MAX_BUFFERED_BYTES) return this.stream();
    // A large batch waits before it is read, so that little has been spent on it if it is refused.
    const waitsUnread = this.declaredBytes > LARGE_REQUEST_BYTES;
    if (waitsUnread) await this.awaitTurn(this.queueUnread());
    const bytes = await this.collect(Number.isNaN(this.declaredBytes) ? MAX_BUFFERED_BYTES : Infinity);
    if (!waitsUnread && bytes.length > MAX_GATHERED_BYTES) await this.awaitTurn(receivedBatches.pass(bytes.length));
    if (!this.finished) return this.stream(bytes);
    // Gzip ends with the size that it inflates to.
    if (bytes.length > 4 && isGzip(bytes)) await this.awaitRoom(heldOf(bytes.readUInt32LE(bytes.length - 4)));
    return bytes;
  }

  /** The whole body, with its Content-Encoding undone. */
  async readWhole(): Promise<Buffer> {
    const maxBytes = this.limits.maxSchemaBytes * ENVELOPE.factor + ENVELOPE.bytes;
    const tooLarge = (): GatewayError => limitExceeded('the body', 'maxSchemaBytes', this.limits);
    if (this.declaredBytes > maxBytes) throw tooLarge();
    const bytes = await this.collect(maxBytes);
    if (!this.finished) throw tooLarge();

    const encoding = this.request.headers['content-encoding']?.toLowerCase() ?? 'identity';
    if (encoding === 'identity') return bytes;
    if (encoding !== 'gzip') throw new GatewayError('malformed_request', `expected gzip, found ${quote(encoding)}`);
    this.ticket.reserve(maxBytes);
    if (!isGzip(bytes)) throw new GatewayError('malformed_request', 'the body is not gzip');
    const inflated = new ByteSource(gunzip(new ByteSource(bytes)));
    await inflated.fill(maxBytes + 1);
    if (!inflated.ended) throw tooLarge();
    return inflated.bytes;
  }

  /**
   * Throws away what the client still sends after an early reply, for a while. Closing at once would reset the
   * connection, and most clients would lose the reply.
   */
  discardRest(graceMs: number): void {
    const { request } = this;
    request.removeAllListeners('readable').resume();
    const { socket } = request;
    if (request.complete || socket.destroyed) return;
    skipBody(request);
    const timer = setTimeout(() => request.complete || socket.destroy(), graceMs).unref();
    request.once('end', () => clearTimeout(timer));
  }

  private queueUnread(): Promise<void> | undefined {
    try {
      return unreadBatches.pass(this.declaredBytes, this.ticket.maxUnreadRequests);
    } catch (refusal) {
      // By the time the refusal is sent, the parser would have copied the first chunk and paused the socket.
      skipBody(this.request);
      throw refusal;
    }
  }

  private async awaitTurn(turn: Promise<void> | undefined): Promise<void> {
    await turn;
    if (this.request.socket.destroyed) throw cancelled();
  }

  /** Chunks are copied as they come. Kept to the end, they would outlive the nursery and set off full collections. */
  private async collect(maxBytes: number): Promise<Buffer> {
    let bytes: Buffer = NO_BYTES;
    // A small body is there by then, with no listener needed.
    if (this.declaredBytes <= MAX_GATHERED_BYTES) await endOfTurn();
    while (!this.finished && this.receivedBytes <= maxBytes) {
      const start = this.receivedBytes;
      const chunk = this.take();
      if (chunk === null) {
        await this.moreData();
        continue;
      }
      if (start === 0 && this.finished && chunk.length <= MAX_GATHERED_BYTES) {
        this.reserveUpTo(chunk.length);
        return chunk;
      }
      if (this.receivedBytes > bytes.length) {
        const room = this.ticket.roomForBody(this.receivedBytes, this.declaredBytes);
        await this.awaitRoom(room);
        bytes = bufferPool.enlarge(bytes, start, room);
      }
      bytes.set(chunk, start);
    }
    return bytes.subarray(0, this.receivedBytes);
  }

  async *stream(first: Buffer = NO_BYTES): AsyncGenerator<Buffer> {
    if (first.length > 0) yield first;
    while (!this.finished) {
      const chunk = this.take();
      if (chunk === null) {
        await this.moreData();
      } else {
        await this.awaitRoom(heldOf(this.ticket.roomForBody(this.receivedBytes, this.declaredBytes)));
        yield chunk;
      }
    }
  }

  private take(): Buffer | null {
    const chunk: Buffer | null = this.request.read();
    if (chunk === null) return null;
    this.receivedBytes += chunk.length;
    if (this.receivedBytes > this.limits.maxRequestBytes) throw this.tooLarge();
    this.ticket.uploaded(chunk.length);
    return chunk;
  }

  private moreData(): Promise<void> {
    const { request, ticket } = this;
    if (request.destroyed) throw cancelled();
    if (!this.wake) {
      if (request.headers.expect && !this.response.headersSent) this.response.writeContinue();
      const wake = (): void => this.wake?.();
      request.on('readable', wake).on('close', wake);
    }
    return new Promise((resolve, reject) => {
      ticket.awaitUpload(() => reject(stalled()));
      this.wake = (): void => {
        if (!this.response.headersSent) ticket.stopWaiting();
        resolve();
      };
    });
  }

  awaitRoom(bytes: number): Promise<void> | undefined {
    return this.response.headersSent ? undefined : this.ticket.awaitRoom(bytes);
  }

  reserveUpTo(bytes: number): void {
    if (!this.response.headersSent) this.ticket.reserveUpTo(bytes);
  }

  private tooLarge(): GatewayError {
    return limitExceeded('the body', 'maxRequestBytes', this.limits);
  }
}
