import type { RouteDoc } from '../route.js';
import { json, listOf, object } from './shapes.js';

const TAG = 'Operations';

const HEALTH = object(
  'Health',
  {
    status: { enum: ['ok', 'unavailable'] },
    failing: listOf({ type: 'string' }, 'The checks that failed. The log says why.'),
  },
  ['failing'],
);

export const OPERATIONS_DOCS = {
  health: {
    operationId: 'getHealth',
    tag: TAG,
    summary: 'Check that the process is alive',
    description: 'For a liveness probe. It depends on nothing outside the process.',
    replies: { 200: { description: 'The process answers.', content: json(HEALTH, { status: 'ok' }) } },
  },
  readiness: {
    operationId: 'getReadiness',
    tag: TAG,
    summary: 'Check that the gateway can serve',
    description: 'For a readiness probe. It fails while the catalog or the file store does, and during shutdown.',
    replies: {
      200: { description: 'Ready.', content: json(HEALTH, { status: 'ok' }) },
      503: { description: 'Not ready.', content: json(HEALTH, { status: 'unavailable', failing: ['catalog'] }) },
    },
  },
  metrics: {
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
} satisfies Record<string, RouteDoc>;
