import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { authorize } from '../base/access.js';
import { type GatewayError, toGatewayError } from '../base/errors.js';
import type { AccessControl } from '../gateway/access/access-control.js';
import { cancelled } from '../gateway/access/admission.js';
import type { Ticket } from '../gateway/access/ticket.js';
import type { Tally } from '../gateway/access/traffic.js';
import type { Gateway } from '../gateway/gateway.js';
import { BodyReader } from './body.js';
import { HttpCall } from './call.js';
import { corsHeaders } from './cors.js';
import type { ParameterReader } from './parameters.js';
import { errorReply } from './problem.js';
import { isStreamed, type Reply, type Route } from './route.js';
import { withLength } from './spooled-reply.js';

/** A route as it is mounted on one listener. */
export interface Endpoint {
  route: Route;
  readParameters: ParameterReader;
  tally: Tally;
  access: AccessControl;
  gateway: Gateway;
}

/** One request from its headers to the last byte of its reply. It checks access, runs the handler and records metrics. */
export class Exchange {
  private readonly ticket: Ticket;
  private corsOrigin: string | undefined = undefined;
  private requestId: string | undefined = undefined;
  private error: GatewayError | undefined = undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
  ) {
    this.ticket = endpoint.access.admission.open();
  }

  /** Never rejects. */
  async run(params: Record<string, string>): Promise<void> {
    const startedAt = performance.now();
    const { request, response, ticket } = this;
    const { route, readParameters, tally, access, gateway } = this.endpoint;
    const { headers } = request;
    const reader = new BodyReader(request, response, ticket, gateway.limits);
    try {
      const call = new HttpCall(request, response, params, reader, tally);
      this.corsOrigin = access.origins.check(headers.host, headers);
      if (route.access !== 'public') {
        const caller = access.authenticate(headers.authorization);
        call.caller = caller instanceof Promise ? await caller : caller;
        authorize(call.caller, route.access, call);
        ticket.admit();
      }
      const options = readParameters(call);
      let reply = await route.handle(call, gateway, options instanceof Promise ? await options : options);
      if (request.httpVersionMinor === 0) reply = await withLength(reply, call, gateway);
      const { body } = reply;
      this.error = reply.error;
      if (isStreamed(body)) await this.sendChunks(reply, body);
      else this.send(reply, body);
    } catch (thrown) {
      this.error = request.socket.destroyed ? cancelled() : toGatewayError(thrown);
      // A cut connection is the only way left to tell the client that the reply is not whole.
      if (response.headersSent) response.destroy();
      else this.sendError(this.error);
    }
    if (!reader.finished) reader.discardRest(access.admission.clientTimeoutMs);
    if (!response.writableFinished) await this.taken(response.writableLength, 'finish');
    if (!response.writableFinished) this.error ??= cancelled();
    ticket.release();
    tally.receivedBytes += reader.receivedBytes;
    access.traffic.finish(tally, startedAt, headers, this.requestId, this.error);
  }

  private sendError(error: GatewayError): void {
    const reply = errorReply(error, this.endpoint.route, this.request.headers);
    this.send(reply, reply.body as string);
  }

  private send(reply: Reply, body: Uint8Array | string = ''): void {
    const bytes = typeof body === 'string' ? Buffer.byteLength(body) : body.length;
    this.writeHead(reply, reply.status === 204 ? undefined : bytes);
    this.response.end(body, typeof body === 'string' ? undefined : reply.onWritten?.bind(undefined, body));
    this.ticket.hold(bytes);
    this.endpoint.tally.sentBytes += bytes;
  }

  private async sendChunks(reply: Reply, chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const { request, response, ticket } = this;
    for await (const chunk of chunks) {
      if (!response.headersSent) this.writeHead(reply);
      if (request.method === 'HEAD') break;
      this.endpoint.tally.sentBytes += chunk.length;
      ticket.holdUpTo(chunk.length);
      if (!response.write(chunk, reply.onWritten?.bind(undefined, chunk))) await this.taken(chunk.length, 'drain');
      if (request.socket.destroyed) throw cancelled();
    }
    if (!response.headersSent) this.writeHead(reply);
    response.end();
  }

  private writeHead({ status = 200, type, headers: own }: Reply, length?: number): void {
    const { admission, traffic } = this.endpoint.access;
    const headers: OutgoingHttpHeaders = {};
    if (type !== undefined) headers['content-type'] = type;
    if (length !== undefined) headers['content-length'] = length;
    if (own !== undefined) Object.assign(headers, own);
    this.requestId = traffic.requestId(this.request.headers, this.error !== undefined);
    if (this.requestId !== undefined) headers['x-request-id'] = this.requestId;
    if (this.corsOrigin !== undefined) Object.assign(headers, corsHeaders(this.corsOrigin));
    if (admission.draining) headers.connection = 'close';
    this.response.writeHead(status, headers);
  }

  /** Waits until the client has taken the bytes, has gone, or has been cut off for being slow. */
  private taken(bytes: number, event: 'drain' | 'finish'): Promise<void> | undefined {
    const { response, ticket } = this;
    const { socket } = this.request;
    if (socket.destroyed) return undefined;
    return new Promise((resolve) => {
      function settle(): void {
        response.off(event, settle).off('close', settle);
        ticket.stopWaiting();
        resolve();
      }
      response.on(event, settle).on('close', settle);
      ticket.awaitDownload(bytes, () => {
        socket.destroy();
        settle();
      });
    });
  }
}
