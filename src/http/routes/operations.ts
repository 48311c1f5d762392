import { failingChecks } from '../../gateway/readiness.js';
import { type Content, jsonReply, type Route } from '../route.js';

const TAG = 'Operations';

const HEALTH_SCHEMA = {
  title: 'Health',
  type: 'object',
  required: ['status'],
  properties: {
    status: { enum: ['ok', 'unavailable'] },
    failing: { type: 'array', items: { type: 'string' }, description: 'The checks that failed. The log says why.' },
  },
};

const health = (example: object): Content => ({ 'application/json': { schema: HEALTH_SCHEMA, example } });

/** These are also served on the admin address. */
export const OPERATIONS_ROUTES: Route[] = [
  {
    method: 'GET',
    url: '/healthz',
    access: 'public',
    doc: {
      operationId: 'getHealth',
      tag: TAG,
      summary: 'Check that the process is alive',
      description: 'For a liveness probe. It depends on nothing outside the process.',
      replies: { 200: { description: 'The process answers.', content: health({ status: 'ok' }) } },
    },
    handle: () => jsonReply({ status: 'ok' }),
  },
  {
    method: 'GET',
    url: '/readyz',
    access: 'public',
    doc: {
      operationId: 'getReadiness',
      tag: TAG,
      summary: 'Check that the gateway can serve',
      description: 'For a readiness probe. It fails while the catalog or the file store does, and during shutdown.',
      replies: {
        200: { description: 'Ready.', content: health({ status: 'ok' }) },
        503: { description: 'Not ready.', content: health({ status: 'unavailable', failing: ['catalog'] }) },
      },
    },
    async handle(_call, gateway) {
      const failing = await failingChecks(gateway);
      return failing.length === 0 ? jsonReply({ status: 'ok' }) : jsonReply({ status: 'unavailable', failing }, 503);
    },
  },
  {
    method: 'GET',
    url: '/metrics',
    access: { scope: 'read', resource: 'all' },
    doc: {
      operationId: 'getMetrics',
      tag: TAG,
      summary: 'Scrape the metrics',
      description: "Requests, records, bytes, latency, pending data and the process's own figures, for Prometheus.",
      replies: {
        200: {
          description: "Prometheus' text format.",
          content: { 'text/plain': { schema: { type: 'string' }, example: 'serdegate_in_flight_requests 1\n' } },
        },
      },
    },
    async handle(_call, gateway) {
      const { scrape } = await import('./prometheus.js');
      return scrape(gateway);
    },
  },
];
