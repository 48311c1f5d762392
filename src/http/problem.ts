import { type IncomingHttpHeaders, STATUS_CODES } from 'node:http';
import type { ErrorCategory, GatewayError } from '../base/errors.js';
import { jsonReply, type Reply, type Route } from './route.js';

export const PROBLEM_TYPE = 'application/problem+json';

export const STATUS_OF_CATEGORY: Readonly<Record<ErrorCategory, number>> = {
  usage: 400,
  malformed: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  timeout: 408,
  conflict: 409,
  precondition: 412,
  'too-large': 413,
  invalid: 422,
  internal: 500,
  overloaded: 503,
  unavailable: 503,
};

export function problemReply(error: GatewayError, status: number): Reply {
  return jsonReply({ title: STATUS_CODES[status], status, ...error.toProblem() }, status, PROBLEM_TYPE);
}

export function errorReply(error: GatewayError, route?: Route, requestHeaders?: IncomingHttpHeaders): Reply {
  const status = STATUS_OF_CATEGORY[error.category];
  const reply = route?.errorReply?.(error, status) ?? problemReply(error, status);
  const headers = { ...reply.headers };
  if (status === 503) headers['retry-after'] = 1;
  if (status === 408) headers.connection = 'close';
  if (status === 401) {
    // Basic makes a browser ask for the key, which suits a page that is opened but not a script's request.
    const scheme = requestHeaders?.accept?.includes('text/html') ? 'Basic' : 'Bearer';
    headers['www-authenticate'] = `${scheme} realm="serdegate"`;
  }
  return { ...reply, headers };
}
