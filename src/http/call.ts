import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { parse } from 'node:querystring';
import { type Caller, NOBODY } from '../base/access.js';
import type { Cancellation } from '../base/cancellation.js';
import { cancelled } from '../gateway/access/admission.js';
import type { Tally } from '../gateway/access/traffic.js';
import type { Body } from '../gateway/convert/contract.js';
import type { BodyReader } from './body.js';

export type QueryParameters = Readonly<Record<string, string | string[] | undefined>>;

/** One request, as a route's handler sees it. */
export class HttpCall implements Cancellation {
  caller: Caller = NOBODY;
  private aborter: AbortController | undefined = undefined;
  private parsedQuery: QueryParameters | undefined = undefined;

  constructor(
    readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    private readonly params: Readonly<Record<string, string>>,
    private readonly reader: BodyReader,
    /** Handlers add the records that they take in. */
    readonly tally: Tally,
  ) {}

  get headers(): IncomingHttpHeaders {
    return this.request.headers;
  }

  /** For lenient routes. The others get their options parsed. */
  get query(): QueryParameters {
    const { url = '' } = this.request;
    const mark = url.indexOf('?');
    this.parsedQuery ??= parse(mark < 0 ? '' : url.slice(mark + 1), '&', '=', { maxKeys: 0 });
    return this.parsedQuery;
  }

  /** Fires when the client goes away. Where a Cancellation will do, the call itself is cheaper. */
  get signal(): AbortSignal {
    if (!this.aborter) {
      const aborter = new AbortController();
      const abort = (): unknown => this.response.writableFinished || aborter.abort(cancelled());
      if (this.request.socket.destroyed) abort();
      else this.response.once('close', abort);
      this.aborter = aborter;
    }
    return this.aborter.signal;
  }

  throwIfAborted(): void {
    if (this.request.socket.destroyed) throw cancelled();
  }

  reserveUpTo(bytes: number): void {
    this.reader.reserveUpTo(bytes);
  }

  awaitRoom(bytes: number): Promise<void> | undefined {
    return this.reader.awaitRoom(bytes);
  }

  /** A path parameter, percent-decoded. */
  param(name: string): string {
    return this.params[name] ?? '';
  }

  get idempotencyKey(): string | undefined {
    return this.headers['idempotency-key']?.toString();
  }

  /** Records as they were sent, Content-Encoding and all: one buffer when they are few, else chunks as they come. */
  async body(isDisposable = false): Promise<Body> {
    const { 'content-type': contentType, 'content-encoding': contentEncoding } = this.headers;
    return { bytes: await this.reader.read(), contentType, contentEncoding, isDisposable };
  }

  /** The body as it arrives, for a reply that must begin before the request ends. */
  chunks(): AsyncIterable<Buffer> {
    return this.reader.stream();
  }

  /** The whole body of a request that carries a schema or settings, with its Content-Encoding undone. */
  bytes(): Promise<Buffer> {
    return this.reader.readWhole();
  }
}
