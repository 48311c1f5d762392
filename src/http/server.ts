import type { Server } from 'node:http';
import type { ServerOptions as TlsOptions } from 'node:https';
import { type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from 'fastify';
import type { AccessControl } from '../gateway/access/access-control.js';
import type { Gateway } from '../gateway/gateway.js';
import { receivedBatches, unreadBatches } from './batch-gate.js';
import { PREFLIGHT_ROUTE } from './cors.js';
import { type Endpoint, Exchange } from './exchange.js';
import { parameterReader } from './parameters.js';
import type { Route } from './route.js';
import { BAD_URL_ROUTE, MAX_HEAD_BYTES, notFoundRoute, refuseUnreadable } from './unrouted.js';

type Handler = (request: FastifyRequest, reply: FastifyReply) => void;

/**
 * Fastify routes each request and an Exchange serves it. Bodies are bytes for the codec, so fastify's parsers,
 * validators and serializers are left out: they cost more than converting a record does.
 */
export async function createHttpServer(
  routes: readonly Route[],
  gateway: Gateway,
  access: AccessControl,
  tls?: TlsOptions,
): Promise<Server> {
  function handlerOf(route: Route, operation = `${route.method} ${route.url}`): Handler {
    const tally = access.traffic.tally('http', operation);
    const endpoint: Endpoint = { route, readParameters: parameterReader(route), tally, access, gateway };
    return (request, reply) => {
      void new Exchange(endpoint, request.raw, reply.raw).run(request.params as Record<string, string>);
    };
  }

  const { clientTimeoutMs } = access.admission;
  const serverOptions = { maxHeaderSize: MAX_HEAD_BYTES, connectionsCheckingInterval: Math.min(1000, clientTimeoutMs) };
  const badUrl = handlerOf(BAD_URL_ROUTE, 'unreadable');
  const app = fastify({
    ...(tls
      ? { https: { ...serverOptions, ...tls, requestCert: Boolean(tls.ca), handshakeTimeout: clientTimeoutMs } }
      : { http: serverOptions }),
    routerOptions: { maxParamLength: MAX_HEAD_BYTES, ignoreTrailingSlash: true, querystringParser: () => ({}) },
    frameworkErrors: (_error: Error, request: FastifyRequest, reply: FastifyReply) => badUrl(request, reply),
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
    clientErrorHandler: refuseUnreadable,
  }) as unknown as FastifyInstance;

  for (const method of app.supportedMethods) app.addHttpMethod(method, { hasBody: false, overrideExisting: true });
  for (const route of [...routes, PREFLIGHT_ROUTE]) {
    app.route({ method: route.method, url: route.url, handler: handlerOf(route) });
  }
  app.setNotFoundHandler(handlerOf(notFoundRoute(app, routes), 'unknown'));

  const server: Server = app.server;
  server.on('connection', () => {
    unreadBatches.noteConnection();
    receivedBatches.noteConnection();
  });
  server.headersTimeout = clientTimeoutMs;
  // `100 Continue` is sent only when a handler asks for the body, so a refused request is never uploaded.
  server.on('checkContinue', (request, response) => server.emit('request', request, response));
  await app.ready();
  return server;
}

/** Stands in for the compilers that fastify would otherwise load. */
function noSchemas(): never {
  throw new Error('routes give fastify no schemas');
}
