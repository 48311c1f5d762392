import type { IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import { authorize, type Caller, NOBODY } from '../base/access.js';
import { GatewayError, toGatewayError } from '../base/errors.js';
import { sumOf } from '../base/lists.js';
import type { AccessControl } from '../gateway/access/access-control.js';
import { endOfTurn } from '../gateway/access/end-of-turn.js';
import type { Ticket } from '../gateway/access/ticket.js';
import type { Tally } from '../gateway/access/traffic.js';
import type { Gateway } from '../gateway/gateway.js';
import { bufferPool } from '../pipeline/buffer-pool.js';
import { MIN_SHARED_BYTES } from '../pipeline/threads/placement.js';
import { hasFreeThread } from '../pipeline/threads/pool.js';
import { Call, type SizeCheck } from './call.js';
import { PREFIX_BYTES } from './payload-field.js';
import type { Rpc, RpcCall, Wire } from './rpc.js';
import { OK, toStatus } from './status.js';

const MAX_OVERLAPPING_REQUESTS = 32;
/** The share of `maxInFlightBytes` that a stream reads ahead. It is small, since responses can be many times larger. */
const OVERLAPPING_SHARE = 1 / 64;

/** An RPC as it is mounted on the server. */
export interface RpcEndpoint {
  rpc: Rpc;
  /** The .proto files are read at the first call, which keeps them out of the start-up time. */
  loadWire(): Promise<Wire>;
  checkSize: SizeCheck;
  tally: Tally;
  access: AccessControl;
  gateway: Gateway;
}

/** One request message, from its first byte to the last byte of its response. */
class Request implements RpcCall {
  readonly startedAt = performance.now();
  caller: Caller = NOBODY;
  /** The size of its message and its response together. */
  bytes = 0;
  message: Buffer | undefined = undefined;

  constructor(
    private readonly call: Call,
    readonly ticket: Ticket,
    readonly tally: Tally,
  ) {}

  get signal(): AbortSignal {
    return this.call.signal;
  }

  throwIfAborted(): void {
    this.call.throwIfAborted();
  }

  reserveUpTo(bytes: number): void {
    this.ticket.reserveUpTo(bytes);
  }

  awaitRoom(bytes: number): Promise<void> | undefined {
    return this.ticket.awaitRoom(bytes);
  }
}

/** Serves one call. Each of its request messages is authorized, admitted and counted as a request of its own. */
export class RpcExchange {
  place = -1;
  /** The requests that are under way, oldest first. */
  private readonly requests: Request[] = [];
  private readonly call: Call;
  private draining = false;

  constructor(
    private readonly endpoint: RpcEndpoint,
    stream: ServerHttp2Stream,
    headers: IncomingHttpHeaders,
  ) {
    this.call = new Call(stream, headers, endpoint.access.admission);
  }

  /** Ends the call if it is one that would never end by itself: a stream between messages, or a health watch. */
  drain(): void {
    this.draining = true;
    if (this.endpoint.rpc.access === 'public') this.call.interrupt(shuttingDown());
    else this.call.wake();
  }

  async run(): Promise<void> {
    const { call, requests } = this;
    const { access, loadWire } = this.endpoint;
    let error: GatewayError | undefined;
    let wire: Wire | undefined;
    try {
      call.watchDeadline();
      access.origins.check(call.headers[':authority'] ?? call.headers.host, call.headers);
      const caller = await this.authenticate();
      wire = await loadWire();
      call.startReading();
      await (wire.requestStream ? this.serveStream(wire) : this.serveOne(wire, caller));
    } catch (thrown) {
      error = call.abortReason ?? toGatewayError(thrown);
    }
    // Sending a stream's status has a timeout as a request does, but counts as a request only when it is an error.
    const last = wire?.requestStream || requests.length === 0 ? this.open() : (requests[0] as Request);
    const requestId = error && access.traffic.requestId(call.headers, true);
    await call.end(error ? toStatus(error, requestId) : OK, last.ticket);
    if (error || !wire?.requestStream) this.finish(requestId, error);
    for (const { ticket } of requests) ticket.release();
  }

  private async serveOne(wire: Wire, caller: Caller): Promise<void> {
    const { call } = this;
    const { rpc, gateway, checkSize } = this.endpoint;
    const request = this.open();
    request.caller = caller;
    if (rpc.access !== 'public') request.ticket.admit();
    // By the end of this turn a small message has arrived, and can be read without waiting.
    await endOfTurn();
    const message = this.decode(request, await call.receive(request.ticket, checkSize), wire);
    if (!call.isExhausted) await call.expectEnd(request.ticket);
    const result = rpc.handle(message, request, gateway);
    // Not waiting for the response to be sent lets it share a packet with the status.
    if (result instanceof Promise) return this.send(request, wire.encode(await result));
    for await (const response of result) {
      let isSent = false;
      this.send(request, wire.encode(response), () => (isSent = true));
      await call.until(() => isSent);
    }
  }

  private async serveStream(wire: Wire): Promise<void> {
    const { call, requests } = this;
    const { rpc, gateway, access, checkSize } = this.endpoint;
    const maxBytes = access.admission.maxBytes * OVERLAPPING_SHARE;
    const mayRead = (length: number): boolean => length <= maxBytes || requests.length === 1;
    let answered: Promise<unknown> = Promise.resolve();
    try {
      for (;;) {
        await call.until(() => this.draining || call.isExhausted || (call.unreadBytes > 0 && this.hasRoom(maxBytes)));
        if (call.isExhausted) break;
        if (this.draining) throw shuttingDown();
        const request = this.open();
        // A token may expire while its stream goes on.
        request.caller = await this.authenticate();
        request.ticket.admit();
        const message = this.decode(request, await call.receive(request.ticket, checkSize, mayRead), wire);
        const mayOverlap = rpc.mayOverlap?.(message);
        if (!mayOverlap) await call.until(() => requests.length === 1);
        const result = rpc.handle(message, request, gateway) as Promise<object>;
        // A failure is handled below, once the earlier requests have been answered.
        result.catch(() => {});
        answered = answered
          .then(async () => this.send(request, wire.encode(await result), () => this.finish()))
          .catch((error) => call.interrupt(toGatewayError(error)));
        if (!mayOverlap) await answered;
      }
    } finally {
      await answered;
    }
    await call.until(() => requests.length === 0);
  }

  /** Small requests overlap so that their responses share a packet, and larger ones so that no thread idles. */
  private hasRoom(maxBytes: number): boolean {
    const { requests } = this;
    if (requests.length === 0) return true;
    if (requests.length >= MAX_OVERLAPPING_REQUESTS || !this.endpoint.access.admission.hasRoomToSpare) return false;
    const bytes = sumOf(requests, (request) => request.bytes);
    return bytes < MIN_SHARED_BYTES || (bytes < maxBytes && hasFreeThread());
  }

  private authenticate(): Caller | Promise<Caller> {
    if (this.endpoint.rpc.access === 'public') return NOBODY;
    return this.endpoint.access.authenticate(this.call.headers.authorization);
  }

  private open(): Request {
    const request = new Request(this.call, this.endpoint.access.admission.open(), this.endpoint.tally);
    this.requests.push(request);
    return request;
  }

  private decode(request: Request, bytes: Buffer, wire: Wire): never {
    const { rpc, tally } = this.endpoint;
    tally.receivedBytes += bytes.length;
    request.bytes += bytes.length;
    request.message = bytes;
    let message: never;
    try {
      message = wire.decode(bytes) as never;
    } catch (cause) {
      if (cause instanceof GatewayError) throw cause;
      throw new GatewayError('malformed_request', 'the request is not a valid message of its type');
    }
    if (rpc.access !== 'public') authorize(request.caller, rpc.access, message);
    return message;
  }

  private send(request: Request, framed: Buffer, onSent?: () => void): void {
    request.tally.sentBytes += framed.length - PREFIX_BYTES;
    request.bytes += framed.length;
    this.call.send(framed, request.ticket, onSent);
  }

  /** Records the metrics of the oldest request, and frees its memory. */
  private finish(requestId?: string, error?: GatewayError): void {
    const { ticket, tally, startedAt, message } = this.requests.shift() as Request;
    this.endpoint.access.traffic.finish(tally, startedAt, this.call.headers, requestId, error);
    ticket.release();
    // Work that failed may still be reading the message.
    if (message && !error) bufferPool.giveBack(message);
  }
}

function shuttingDown(): GatewayError {
  return new GatewayError('shutting_down', 'the gateway is shutting down; connect again');
}
