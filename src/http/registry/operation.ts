import type { Access, Scope } from '../../base/access.js';
import type { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Gateway } from '../../gateway/gateway.js';
import { invalidOption } from '../../gateway/options.js';
import { requireSchema } from '../../registry/access.js';
import { CODES, confluentCodeOf, isNotFound } from '../../registry/errors.js';
import { encodeSegment, type HttpMethod, type UpstreamReply } from '../../registry/upstream/client.js';
import { UpstreamRegistry } from '../../registry/upstream/upstream.js';
import type { HttpCall } from '../call.js';
import { json } from '../openapi/shapes.js';
import { jsonReply, type OpenApiSchema, type Reply, type Route, type RouteDoc } from '../route.js';
import { RegistryCall, scopeOf } from './registry-call.js';
import { ERROR, PATH_PARAMETERS, QUERY_PARAMETERS, type QueryName, SCHEMA_REQUEST, SCHEMA_TEXT } from './shapes.js';

const PREFERRED_TYPE = 'application/vnd.schemaregistry.v1+json';
const DELETION_PARAMETERS = ['permanent', 'recursive'];
const REPLY_TYPES = [PREFERRED_TYPE, 'application/vnd.schemaregistry+json', 'application/json'];

/** One call of Confluent's API. With an upstream registry it is checked here and then passed on. */
export interface Operation {
  method: HttpMethod;
  url: string;
  operationId: string;
  summary: string;
  description?: string;
  /** Anything above `read` changes the registry. */
  scope: Scope;
  /** What the scope must cover: the path's subject, one of the subjects of the path's schema, all names, or any. */
  over: 'subject' | 'schema' | 'all' | 'any';
  query?: QueryName[];
  body?: OpenApiSchema;
  /** The reply's schema. An operation without one answers 204. */
  reply?: OpenApiSchema;
  /** The reply lists subjects, or objects with one, of which a caller sees only those that it may read. */
  listsSubjects?: boolean;
  /** `answer` needs only the backend, so it also serves the files that an upstream registry lacks. */
  servesFiles?: boolean;
  /** Checks access beyond what `scope` and `over` require. */
  authorize?(call: RegistryCall): Promise<void>;
  answer(call: RegistryCall): unknown;
}

export function operation(
  method: HttpMethod,
  url: string,
  scope: Scope,
  over: Operation['over'],
  rest: Omit<Operation, 'method' | 'url' | 'scope' | 'over'>,
): Operation {
  return { method, url, scope, over, ...rest };
}

/** The operation's route and, where it has a context, the same under `/contexts/{context}`. */
export function routesOf(operation: Operation): Route[] {
  const { method, url, scope, over, query = [], body } = operation;
  const resources: Record<Operation['over'], Access<HttpCall>['resource']> = {
    subject: scopeOf,
    schema: 'checked-by-handler',
    any: 'checked-by-handler',
    all: 'all',
  };
  const routeAt = (pattern: string): Route => ({
    method,
    url: pattern,
    access: { scope, resource: resources[over] },
    lenient: { query: Object.fromEntries(query.map((key) => [key, QUERY_PARAMETERS[key]])) },
    body: body && json(body),
    handle(http, gateway) {
      // Clients send many parameters that mean nothing here, but one on a deletion may be meant to confine it.
      const unknown = method === 'DELETE' && Object.keys(http.query).find((key) => !DELETION_PARAMETERS.includes(key));
      if (unknown) throw invalidOption(`a deletion takes no parameter ${quote(unknown)}; nothing was done`);
      return serve(operation, pattern, http, gateway);
    },
    errorReply: registryErrorReply,
  });
  const main = { ...routeAt(url), ...describe(operation) };
  return /^\/(contexts|v1|$)/.test(url) ? [main] : [main, routeAt(`/contexts/:within${url}`)];
}

async function serve(operation: Operation, pattern: string, http: HttpCall, gateway: Gateway): Promise<Reply> {
  const call = new RegistryCall(http, gateway);
  const type = REPLY_TYPES.find((candidate) => http.headers.accept?.includes(candidate)) ?? PREFERRED_TYPE;
  if (operation.over === 'schema') await requireSchema(call.caller, call.backend, () => call.schema());
  await operation.authorize?.(call);

  const { primary, backend } = gateway.registry;
  if (primary instanceof UpstreamRegistry) {
    try {
      const { status, text } = await forward(operation, pattern, call, primary);
      return { status, type, body: text };
    } catch (error) {
      if (!operation.servesFiles || backend === primary || !isNotFound(error)) throw error;
    }
  }
  const value = await operation.answer(call);
  if (!operation.reply) return { status: 204 };
  return operation.reply === SCHEMA_TEXT ? { type, body: String(value) } : jsonReply(value, 200, type);
}

async function forward(
  operation: Operation,
  pattern: string,
  call: RegistryCall,
  upstream: UpstreamRegistry,
): Promise<UpstreamReply> {
  const { method, body: shape } = operation;
  const { query } = call.http;
  const route = pattern.replace(/:(\w+)/g, (_, name) => encodeSegment(call.http.param(name)));
  if (shape) await (shape === SCHEMA_REQUEST ? call.schemaRequest() : call.body(shape));
  const body = await call.bodyText();
  if (operation.scope === 'write' && !upstream.mayWrite) {
    const lookup = route.replace(/\/versions$/, '');
    return upstream.repeatOnly(() => upstream.read(method, lookup, { ...query, deleted: undefined }, body));
  }
  if (operation.scope !== 'read') return upstream.change((client) => client.send(method, route, query, body));
  if (!operation.listsSubjects || call.caller.may('read')) return upstream.read(method, route, query, body);

  const items = await upstream.client.list<string | { subject: string }>(route, {
    ...query,
    offset: undefined,
    limit: undefined,
  });
  const visible = items.filter((item) => call.caller.may('read', typeof item === 'string' ? item : item.subject));
  return { status: 200, text: JSON.stringify(call.page(visible)) };
}

export function registryErrorReply(error: GatewayError, status: number): Reply {
  // Confluent numbers its refusals of access and its server errors from 01.
  const fallback = status === 401 || status === 403 || status >= 500 ? status * 100 + 1 : status;
  const code = confluentCodeOf(error) ?? fallback;
  const needsPrefix = code === CODES.invalidSchema && !error.message.startsWith('Invalid schema');
  const message = needsPrefix ? `Invalid schema: ${error.message}` : error.message;
  return jsonReply({ error_code: code, message }, Number(String(code).slice(0, 3)), PREFERRED_TYPE);
}

function describe({ url, operationId, summary, description, scope, body, reply }: Operation): RouteDoc {
  return {
    operationId,
    tag: 'Schema registry',
    summary,
    description: description ?? `${summary}.`,
    params: PATH_PARAMETERS,
    replies: reply
      ? { 200: { description: 'Done.', content: { [PREFERRED_TYPE]: { schema: reply } } } }
      : { 204: { description: 'Done.' } },
    errors: [
      ...(url.includes(':') ? (['schema_not_found', 'invalid_schema'] as const) : []),
      ...(body ? (['malformed_json', 'invalid_schema'] as const) : []),
      ...(scope === 'write' ? (['incompatible_schema'] as const) : []),
      'registry_unavailable',
    ],
    errorContent: { [PREFERRED_TYPE]: { schema: ERROR } },
  };
}
