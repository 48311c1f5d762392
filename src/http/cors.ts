import { METHODS, type Route } from './route.js';

export function corsHeaders(origin: string): Record<string, string> {
  return { 'access-control-allow-origin': origin, 'access-control-expose-headers': '*', vary: 'Origin' };
}

/** Answers a browser's preflight. Origins that are not listed are refused before it runs. */
export const PREFLIGHT_ROUTE: Route = {
  method: 'OPTIONS',
  url: '*',
  access: 'public',
  lenient: {},
  handle: () => ({
    status: 204,
    headers: {
      'access-control-allow-methods': METHODS.join(', '),
      // The wildcard does not cover Authorization.
      'access-control-allow-headers': '*, Authorization',
      'access-control-max-age': 600,
    },
  }),
};
