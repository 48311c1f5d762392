import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startGateway, type TestGateway } from '../../support/gateway.js';

let server: TestGateway;
beforeAll(async () => {
  server = await startGateway({ schemas: 'examples/schemas', logLevel: 'debug', apiKey: ['the-key'] });
});
afterAll(() => server.stop());

const headers = { authorization: 'Bearer the-key' };

test('readiness names what fails, and liveness does not depend on it', async () => {
  const { readinessChecks } = server.gateway;
  expect(Object.keys(readinessChecks)).toEqual(['catalog', 'store']);
  expect((await server.fetch('/readyz')).status).toBe(200);
  readinessChecks.disk = () => Promise.reject(new Error('full'));
  onTestFinished(() => void delete readinessChecks.disk);
  const reply = await server.fetch('/readyz');
  expect([reply.status, await reply.json()]).toEqual([503, { status: 'unavailable', failing: ['disk'] }]);
  expect((await server.fetch('/healthz')).status).toBe(200);
});

test('docs/operations.md lists every metric', () => {
  const listed = readFileSync('docs/operations.md', 'utf8').match(/(?<=^\| `serdegate_)\w+/gm);
  expect(listed).toEqual(expect.arrayContaining(server.gateway.metrics.map(({ name }) => name)));
});

test('metrics count requests, records, rejects and bytes, under labels that callers cannot multiply', async () => {
  const body = '[{"review_id":"r1","rating":5},{"review_id":"r2","rating":4},{}]';
  await server.fetch('/v1/to_avro?subject=review&mode=PERMISSIVE&framing=raw', { body, headers });
  await server.fetch('/v1/to_avro?subject=made-up', { body, headers });
  await server.fetch('/made-up', { headers });
  server.gateway.metrics.push({ name: 'broken', help: 'Fails', type: 'gauge', collect: () => Promise.reject() });

  server.gateway.metrics.push({ name: 'stuck', help: 'Hangs', type: 'gauge', collect: () => new Promise(() => {}) });

  const text = await (await server.fetch('/metrics', { headers })).text();
  const labels = 'transport="http",operation="POST /v1/to_avro"';
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      `serdegate_requests_total{${labels},code="ok"} 1`,
      `serdegate_requests_total{${labels},code="subject_not_found"} 1`,
      'serdegate_requests_total{transport="http",operation="unknown",code="route_not_found"} 1',
      `serdegate_records_total{${labels}} 2`,
      `serdegate_rejected_records_total{${labels}} 1`,
      `serdegate_received_bytes_total{${labels}} ${2 * body.length}`,
      '# TYPE serdegate_request_duration_seconds histogram',
      `serdegate_request_duration_seconds_bucket{${labels},le="+Inf"} 2`,
      `serdegate_request_duration_seconds_count{${labels}} 2`,
      '# TYPE process_resident_memory_bytes gauge',
    ]),
  );
  expect(text).not.toContain('made-up');
});

test("a log line has the request's id and trace, and nothing of its payload, URL or key", async () => {
  const traceId = '4bf92f3577b34da6a3ce929d0e0e4736';
  const reply = await server.fetch('/v1/to_avro?subject=review&timeZone=Europe/Oslo', {
    json: { review_id: 'r1', rating: 5, 'private-key': 'private-value' },
    headers: { ...headers, 'x-request-id': 'mine-1', traceparent: `00-${traceId}-00f067aa0ba902b7-01` },
  });
  expect(reply.headers.get('x-request-id')).toBe('mine-1');
  await expect
    .poll(() => server.logs.at(-1))
    .toMatchObject({
      level: 'info',
      requestId: 'mine-1',
      traceId,
      code: 'unknown_field',
      operation: 'POST /v1/to_avro',
    });
  expect(JSON.stringify(server.logs)).not.toMatch(/private|Oslo|the-key/);
});

test('an id that is not fit for a log is replaced', async () => {
  const reply = await server.fetch('/healthz', { headers: { 'x-request-id': '<script> x' } });
  expect(reply.headers.get('x-request-id')).toMatch(/^[\da-f-]{36}$/);
});

test('the API page loads only what the gateway serves', async () => {
  const page = await server.fetch('/docs', { headers });
  expect(page.headers.get('content-security-policy')).toContain("default-src 'self'");
  const links = (await page.text()).match(/(?<=(?:src|href)=")(?!data:)[^"]+/g)!;
  const statuses = await Promise.all(links.map(async (link) => (await server.fetch(link, { headers })).status));
  expect(statuses).toEqual([200, 200, 200]);
});
