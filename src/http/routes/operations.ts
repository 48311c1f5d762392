import { failingChecks } from '../../gateway/readiness.js';
import { json, listOf, object, ok, okJson, plain } from '../openapi/shapes.js';
import { jsonReply, type Route, routeGroup } from '../route.js';

const HEALTH = object('Health', {
  status: { enum: ['ok', 'unavailable'] },
  'failing?': listOf({ type: 'string' }, 'The checks that failed. The log says why.'),
});
const READER_OF_ALL = { scope: 'read', resource: 'all' } as const;

const probe = routeGroup({ tag: 'Operations', lenient: {} });

/** These are also served on the admin address. */
export const OPERATIONS_ROUTES: Route[] = [
  probe('GET', '/healthz', 'public', {
    operationId: 'getHealth',
    summary: 'Check that the process is alive',
    description: 'For a liveness probe. It depends on nothing outside the process.',
    replies: okJson('The process answers.', HEALTH, { status: 'ok' }),
    handle: () => jsonReply({ status: 'ok' }),
  }),
  probe('GET', '/readyz', 'public', {
    operationId: 'getReadiness',
    summary: 'Check that the gateway can serve',
    description: 'For a readiness probe. It fails while the catalog or the file store does, and during shutdown.',
    replies: {
      ...okJson('Ready.', HEALTH, { status: 'ok' }),
      503: { description: 'Not ready.', content: json(HEALTH, { status: 'unavailable', failing: ['catalog'] }) },
    },
    async handle(_call, gateway) {
      const failing = await failingChecks(gateway);
      return failing.length === 0 ? jsonReply({ status: 'ok' }) : jsonReply({ status: 'unavailable', failing }, 503);
    },
  }),
  probe('GET', '/metrics', READER_OF_ALL, {
    operationId: 'getMetrics',
    summary: 'Scrape the metrics',
    description: "Requests, records, bytes, latency, pending data and the process's own figures, for Prometheus.",
    replies: ok("Prometheus' text format.", plain('text/plain', 'serdegate_in_flight_requests 1\n')),
    handle: async (_call, gateway) => (await import('./prometheus.js')).scrape(gateway),
  }),
];
