import type { Access, Scope } from '../base/access.js';
import type { ErrorCode, GatewayError } from '../base/errors.js';
import type { Gateway } from '../gateway/gateway.js';
import type { OptionDeclarations, OptionParser, OptionsOf } from '../gateway/options.js';
import type { HttpCall } from './call.js';

export type OpenApiSchema = { readonly description?: string } & Readonly<Record<string, unknown>>;

/** A body as the OpenAPI document shows it, by media type. A schema with a `title` becomes a named component. */
export type MediaContent = Record<string, { schema: OpenApiSchema; example?: unknown }>;

export const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;

/**
 * One HTTP operation. What it declares is parsed for its handler and shown in the OpenAPI document, and whatever else
 * a request brings is refused (`parameters.ts`).
 */
export interface Route<Query extends OptionDeclarations = OptionDeclarations> extends Partial<RouteDoc> {
  method: (typeof METHODS)[number] | 'OPTIONS';
  /** With `:name` for each path parameter, and `::` for a colon. */
  url: string;
  access: Access<HttpCall> | 'public';
  query?: Query;
  /** Replaces the usual parser of `query`, for a route that fixes some options. */
  parseQuery?: OptionParser<Query>;
  /** The conditional and idempotency headers that it honours. */
  headers?: Record<string, OpenApiSchema>;
  body?: MediaContent;
  /** The body is a JSON object, whose members are the same options as those of the query. */
  hasOptionsInBody?: boolean;
  /**
   * Nothing is parsed or refused, since the clients of probes, pages and Confluent's API send more than is needed.
   * `query` is what the handler reads for itself.
   */
  lenient?: { query?: Record<string, OpenApiSchema> };
  handle(call: HttpCall, gateway: Gateway, options: OptionsOf<Query>): Reply | Promise<Reply>;
  /** Replaces problem+json, for an API with errors of its own. `status` is the one that we would have sent. */
  errorReply?(error: GatewayError, status: number): Reply;
}

/** The rest of a route's entry in the OpenAPI document. A route with no `operationId` is left out of it. */
export interface RouteDoc {
  operationId: string;
  tag?: string;
  summary: string;
  description: string;
  /** The path parameters. Each schema carries its `description`. */
  params?: Record<string, OpenApiSchema>;
  replies: Record<number, ReplyDoc>;
  /** The errors particular to this route. Those of parameters, access and overload are added to all. */
  errors?: ErrorCode[];
  /** The body of its errors, when the route has an `errorReply`. */
  errorContent?: MediaContent;
}

export interface ReplyDoc {
  description: string;
  content?: MediaContent;
  headers?: Record<string, OpenApiSchema>;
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
  /** Is called with the body, or with each of its chunks, once the socket has no more need of it. */
  onWritten?: (bytes: Uint8Array) => void;
}

type RouteDefiner = <Query extends OptionDeclarations = Record<never, never>>(
  method: Route['method'],
  url: string,
  access: Route['access'] | Scope,
  rest: Omit<Route<Query>, 'method' | 'url' | 'access'> & RouteDoc,
) => Route;

/** Gives a function that defines routes with `shared` in common. A bare scope is needed on the path's `:name`. */
export function routeGroup(shared: Pick<Route, 'tag' | 'params' | 'errors' | 'lenient'>): RouteDefiner {
  return (method, url, given, rest) => {
    const isScope = typeof given === 'string' && given !== 'public';
    const access: Route['access'] = isScope ? { scope: given, resource: (call) => call.param('name') } : given;
    const errors = [...(shared.errors ?? []), ...(rest.errors ?? [])];
    return { ...shared, ...rest, method, url, access, errors } as Route;
  };
}

/** A route's URL as OpenAPI writes it. */
export function templateOf(url: string): string {
  return url.replace(/\/:(\w+)/g, '/{$1}').replace('::', ':');
}

export function jsonReply(value: unknown, status = 200, type = 'application/json'): Reply {
  return { status, type, body: JSON.stringify(value) };
}

export function isStreamed(body: Reply['body']): body is AsyncIterable<Uint8Array> {
  return typeof body === 'object' && !(body instanceof Uint8Array);
}
