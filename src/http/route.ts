import type { Access, Scope } from '../base/access.js';
import type { ErrorCode, GatewayError } from '../base/errors.js';
import type { Gateway } from '../gateway/gateway.js';
import type { HttpCall } from './call.js';

export type OpenApiSchema = { readonly description?: string } & Readonly<Record<string, unknown>>;

/** A body as the OpenAPI document shows it, by media type. A schema with a `title` becomes a named component. */
export type MediaContent = Record<string, { schema: OpenApiSchema; example?: unknown }>;

/** One HTTP operation: how it is served, who may call it, and its entry in the OpenAPI document. */
export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE' | 'OPTIONS';
  /** With `:name` for each path parameter. */
  url: string;
  access: Access<HttpCall> | 'public';
  /** Routes without it are left out of the OpenAPI document. */
  doc?: RouteDoc;
  handle(call: HttpCall, gateway: Gateway): Reply | Promise<Reply>;
  /** Replaces problem+json, for an API with errors of its own. `status` is the one that we would have sent. */
  errorReply?(error: GatewayError, status: number): Reply;
}

export interface RouteDoc {
  operationId: string;
  tag: string;
  summary: string;
  description: string;
  /** Each parameter's schema carries its `description`. */
  params?: Record<string, OpenApiSchema>;
  query?: Record<string, OpenApiSchema>;
  headers?: Record<string, OpenApiSchema>;
  body?: MediaContent;
  replies: Record<number, { description: string; content?: MediaContent; headers?: Record<string, OpenApiSchema> }>;
  /** The errors particular to this route. Those of access and overload are added to all. */
  errors?: ErrorCode[];
  /** The body of its errors, when the route has an `errorReply`. */
  errorContent?: MediaContent;
}

export interface Reply {
  /** Default 200. */
  status?: number;
  type?: string;
  headers?: Record<string, string | number>;
  /** What to count and log the request as, when it is refused with a reply of the handler's own. */
  error?: GatewayError;
  /**
   * An iterable is sent with backpressure and is always finished or closed. The status goes out with its first chunk,
   * so an error before that is an ordinary error reply; a later one cuts the connection.
   */
  body?: Uint8Array | string | AsyncIterable<Uint8Array>;
  /** Nothing else has a view of the body, so its memory may be used again once it is sent. */
  isDisposable?: boolean;
}

/** For a route whose `:name` is what it acts on. */
export const onName = (scope: Scope): Route['access'] => ({ scope, resource: (call) => call.param('name') });

export function jsonReply(value: unknown, status = 200, type = 'application/json'): Reply {
  return { status, type, body: JSON.stringify(value) };
}

export function isStreamed(body: Reply['body']): body is AsyncIterable<Uint8Array> {
  return typeof body === 'object' && !(body instanceof Uint8Array);
}
