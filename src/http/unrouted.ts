// The answers to requests that reach no route.
import { STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { ANY_READER } from '../base/access.js';
import { GatewayError } from '../base/errors.js';
import { didYouMean, quote } from '../base/hints.js';
import { stalled } from '../gateway/access/admission.js';
import { errorReply, problemReply } from './problem.js';
import { registryErrorReply } from './registry/operation.js';
import { METHODS, type Route } from './route.js';

/** Room for an inline schema of 64 KiB with every byte percent-encoded. */
export const MAX_HEAD_BYTES = 256 * 1024;

export function notFoundRoute(app: FastifyInstance, routes: readonly Route[]): Route {
  const topOf = (url: string): string | undefined => url.split('/')[1];
  const ownTops = new Set(routes.filter((route) => !route.errorReply).map((route) => topOf(route.url)));
  return {
    method: 'GET',
    url: '*',
    access: ANY_READER,
    lenient: {},
    handle({ request }) {
      const [url = ''] = (request.url ?? '').split('?');
      const allowed = METHODS.filter((method) => app.findRoute({ method, url }));
      // The rest of the root is the registry's, whose clients probe for routes and can read only its errors.
      const replyOf = ownTops.has(topOf(url)) ? problemReply : registryErrorReply;
      if (allowed.length > 0) {
        const allow = allowed.join(', ');
        const error = new GatewayError('route_not_found', `${quote(url)} takes only ${allow}`);
        return { ...replyOf(error, 405), headers: { allow }, error };
      }
      const urls = new Set(routes.map((route) => route.url));
      const others = urls.has('/docs') ? '; /docs lists the routes' : `; this address serves ${[...urls].join(', ')}`;
      const hint = didYouMean(url, urls) || others;
      const error = new GatewayError('route_not_found', `there is nothing at ${quote(url)}${hint}`);
      return { ...replyOf(error, 404), error };
    },
  };
}

export const BAD_URL_ROUTE: Route = {
  method: 'GET',
  url: '*',
  access: 'public',
  lenient: {},
  handle() {
    throw new GatewayError('malformed_request', 'the path is not percent-encoded UTF-8; write a % as %25');
  },
};

/** Answers a connection on which Node's parser failed, so that there is no request to route. */
export function refuseUnreadable({ code }: NodeJS.ErrnoException, socket: Socket): void {
  // If another reply has begun, this one would land in the middle of it.
  const replying = (socket as { _httpMessage?: { headersSent: boolean } })._httpMessage?.headersSent;
  if (socket.writable && !replying) {
    const { status = 400, type, body } = errorReply(unreadableError(code));
    const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\ncontent-type: ${type}\r\nconnection: close`;
    socket.write(`${head}\r\ncontent-length: ${Buffer.byteLength(body as string)}\r\n\r\n${body}`);
  }
  socket.destroy();
}

function unreadableError(code: string | undefined): GatewayError {
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT') return stalled();
  if (code === 'HPE_HEADER_OVERFLOW') {
    return new GatewayError(
      'limit_exceeded',
      `the URL and headers are past ${MAX_HEAD_BYTES} bytes; register the schema`,
    );
  }
  return new GatewayError(
    'malformed_request',
    'the request is not valid HTTP/1.1; spaces and other special characters in a URL must be percent-encoded',
  );
}
