import { failingChecks } from '../../gateway/readiness.js';
import { OPERATIONS_DOCS } from '../openapi/operations.js';
import { jsonReply, type Route } from '../route.js';

/** These are also served on the admin address. */
export const OPERATIONS_ROUTES: Route[] = [
  {
    method: 'GET',
    url: '/healthz',
    access: 'public',
    doc: OPERATIONS_DOCS.health,
    handle: () => jsonReply({ status: 'ok' }),
  },
  {
    method: 'GET',
    url: '/readyz',
    access: 'public',
    doc: OPERATIONS_DOCS.readiness,
    async handle(_call, gateway) {
      const failing = await failingChecks(gateway);
      return failing.length === 0 ? jsonReply({ status: 'ok' }) : jsonReply({ status: 'unavailable', failing }, 503);
    },
  },
  {
    method: 'GET',
    url: '/metrics',
    access: { scope: 'read', resource: 'all' },
    doc: OPERATIONS_DOCS.metrics,
    async handle(_call, gateway) {
      const { scrape } = await import('./prometheus.js');
      return scrape(gateway);
    },
  },
];
