import { status } from '@grpc/grpc-js';
import { authorize, type Caller, NOBODY } from '../base/access.js';
import { GatewayError, toGatewayError } from '../base/errors.js';
import { sumOf } from '../base/lists.js';
import type { AccessControl } from '../gateway/access/access-control.js';
import type { Ticket } from '../gateway/access/admission.js';
import { endOfTurn } from '../gateway/access/end-of-turn.js';
import type { IndexedSet } from '../gateway/access/indexed-set.js';
import type { Tally } from '../gateway/access/traffic.js';
import type { Gateway } from '../gateway/gateway.js';
import { recycle } from '../pipeline/memory.js';
import { MIN_SHARED_BYTES } from '../pipeline/threads/placement.js';
import { hasFreeThread } from '../pipeline/threads/pool.js';
import { type BaseCall, Call, type MessageLimit } from './call.js';
import { PREFIX_BYTES } from './messages.js';
import type { Rpc, RpcCall, Wire } from './rpc.js';
import { toStatus } from './status.js';

const MAX_OVERLAPPING_REQUESTS = 32;
/** Of the memory that requests may hold. Answers can be many times larger, and a stream must not shed itself. */
const OVERLAPPING_SHARE = 1 / 64;
const OK = { code: status.OK, details: '' };

export interface RpcMethod {
  requestStream: boolean;
  wire: Wire;
}

/** An RPC as it is mounted on the server. */
export interface RpcEndpoint {
  rpc: Rpc;
  /** Its part of the .proto files, which are read at the first call. */
  method(): RpcMethod | Promise<RpcMethod>;
  limit: MessageLimit;
  tally: Tally;
  access: AccessControl;
  gateway: Gateway;
  /** The calls that are open, shared by all endpoints. */
  exchanges: IndexedSet<RpcExchange>;
}

/** One request message, from its first byte to the last of its answer. */
class Request implements RpcCall {
  readonly startedAt = performance.now();
  caller: Caller = NOBODY;
  /** Of its message and its answer. */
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
}

/** One call. Each request message in it is a request of its own: checked, admitted and counted. */
export class RpcExchange {
  place = -1;
  /** Those under way, oldest first. */
  private readonly requests: Request[] = [];
  private draining = false;
  private call!: Call;

  constructor(
    private readonly endpoint: RpcEndpoint,
    private readonly base: BaseCall,
  ) {}

  /** Called by grpc-js. */
  start(): void {
    this.call = new Call(this.base, this.endpoint.access.admission);
    void this.run();
  }

  /** Ends the call if it is one that would never end by itself: a stream between messages, or a health watch. */
  drain(): void {
    this.draining = true;
    if (this.endpoint.rpc.access === 'public') this.call.interrupt(shuttingDown());
    else this.call.wake();
  }

  private async run(): Promise<void> {
    const { call, requests } = this;
    const { access, exchanges } = this.endpoint;
    exchanges.add(this);
    let error: GatewayError | undefined;
    let isStream = false;
    try {
      access.origins.check(call.host, call.headers);
      const authenticating = this.authenticate();
      const caller = authenticating instanceof Promise ? await authenticating : authenticating;
      const loading = this.endpoint.method();
      const { requestStream, wire } = loading instanceof Promise ? await loading : loading;
      isStream = requestStream;
      call.startReading();
      await (isStream ? this.serveStream(wire) : this.serveOne(wire, caller));
    } catch (thrown) {
      error = call.abortReason ?? toGatewayError(thrown);
    }
    // The end of a stream is waited for like a request, but counts as one only when it is an error.
    const last = isStream || requests.length === 0 ? this.open() : (requests[0] as Request);
    const requestId = error && access.traffic.requestId(call.headers, true);
    await call.end(error ? toStatus(error, requestId) : OK, last.ticket);
    exchanges.delete(this);
    if (error || !isStream) this.finish(requestId, error);
    for (const { ticket } of requests) ticket.release();
  }

  private async serveOne(wire: Wire, caller: Caller): Promise<void> {
    const { call } = this;
    const { rpc, gateway, limit } = this.endpoint;
    const request = this.open();
    request.caller = caller;
    if (limit.reserves) request.ticket.admit();
    // A small message is there by then.
    await endOfTurn();
    const message = this.decode(request, await call.receive(request.ticket, limit), wire);
    call.stopReading();
    const result = rpc.handle(message, request, gateway);
    // Not waiting for it to leave lets the message and the status share a packet.
    if (result instanceof Promise) return this.send(request, wire.encode(await result));
    for await (const response of result) {
      let isSent = false;
      this.send(request, wire.encode(response), () => {
        isSent = true;
      });
      await call.until(() => isSent);
    }
  }

  private async serveStream(wire: Wire): Promise<void> {
    const { call, requests } = this;
    const { rpc, gateway, limit, access } = this.endpoint;
    const maxBytes = access.admission.maxBytes * OVERLAPPING_SHARE;
    const mayRead = (length: number): boolean => length <= maxBytes || requests.length === 1;
    let answered: Promise<unknown> = Promise.resolve();
    try {
      for (;;) {
        await call.until(() => this.draining || call.isExhausted || (call.hasUnreadBytes && this.hasRoom(maxBytes)));
        if (call.isExhausted) break;
        if (this.draining) throw shuttingDown();
        const request = this.open();
        // A token may expire while its stream goes on.
        request.caller = await this.authenticate();
        request.ticket.admit();
        const message = this.decode(request, await call.receive(request.ticket, limit, mayRead), wire);
        const mayOverlap = rpc.mayOverlap?.(message);
        if (!mayOverlap) await call.until(() => requests.length === 1);
        const result = rpc.handle(message, request, gateway) as Promise<unknown>;
        // It is awaited in its turn.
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

  /** Small requests overlap so that their answers share a packet, and larger ones so that no thread idles. */
  private hasRoom(maxBytes: number): boolean {
    const { requests } = this;
    if (requests.length === 0) return true;
    if (requests.length >= MAX_OVERLAPPING_REQUESTS || !this.endpoint.access.admission.hasRoomToSpare) return false;
    const bytes = sumOf(requests, (request) => request.bytes);
    return bytes < MIN_SHARED_BYTES || (bytes < maxBytes && hasFreeThread());
  }

  private authenticate(): Caller | Promise<Caller> {
    const { rpc, access } = this.endpoint;
    return rpc.access === 'public'
      ? NOBODY
      : access.authenticate(this.call.headers.authorization as string | undefined);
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

  /** Closes the books of the oldest request. */
  private finish(requestId?: string, error?: GatewayError): void {
    const { ticket, tally, startedAt, message } = this.requests.shift() as Request;
    this.endpoint.access.traffic.finish(tally, startedAt, this.call.headers, requestId, error);
    ticket.release();
    // Work that failed may still be reading it.
    if (message && !error) recycle(message);
  }
}

function shuttingDown(): GatewayError {
  return new GatewayError('shutting_down', 'the gateway is shutting down; connect again');
}
