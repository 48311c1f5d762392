import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { templateOf } from '../../src/http/route.js';
import { ROUTES } from '../../src/http/routes/all.js';
import { startGateway, type TestGateway } from '../support/gateway.js';

const REVIEW = '{"review_id":"r","rating":5}\n';
const DATASET = '/v1/datasets/reviews';
const watched = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
let gateway: TestGateway;

/** Unlike fetch, it sends a body with any method, and the path as it is. */
function send(method: string, path: string, body?: string, headers: Record<string, string> = {}) {
  const length = body === undefined || headers['transfer-encoding'] ? {} : { 'content-length': body.length };
  return new Promise<{ status?: number; text: string }>((resolve, reject) => {
    request(gateway.url, { method, path, headers: { ...length, ...headers } }, async (reply) =>
      resolve({ status: reply.statusCode, text: (await reply.toArray()).join('') }),
    )
      .on('error', reject)
      .end(body);
  });
}

async function state() {
  const paths = ['/v1/datasets', DATASET, `${DATASET}/records`, `${DATASET}/dead-letters`];
  const { state } = await (await gateway.fetch('/v1/streams/reviews')).json();
  return [state === 'paused', ...(await Promise.all(paths.map((path) => send('GET', path))))];
}

async function expectRefusal(cause: string, ...sent: Parameters<typeof send>) {
  const before = await state();
  const { status, text } = await send(...sent);
  // REST Proxy's errors call the detail a message.
  const { message, detail = message } = JSON.parse(text || '{}');
  expect({ status, detail }, sent.join(' ').slice(0, 200)).toMatchObject({
    status: 400,
    detail: expect.stringContaining(cause),
  });
  expect(await state()).toEqual(before);
}

beforeAll(async () => {
  mkdirSync(join(watched, 'in'));
  const streams = { reviews: { files: { path: join(watched, 'in') }, subject: 'review' } };
  gateway = await startGateway({ schemas: 'examples/schemas', streams, sealAfter: '1h' });
  const { text } = await send('POST', `${DATASET}/records?subject=review&mode=PERMISSIVE`, `${REVIEW}{}\n`);
  expect(JSON.parse(text)).toMatchObject({ written: 1, rejected: 1 });
});
afterAll(async () => {
  await gateway.stop();
  rmSync(watched, { recursive: true });
});

test("only probes, pages and Confluent's routes are lenient", async () => {
  const others = ROUTES.filter(({ lenient, errorReply }) => lenient && !errorReply);
  for (const { method, url } of others) {
    expect(`${method} ${url}`).toMatch(/^GET \/(healthz|readyz|metrics|openapi\.json|docs|ui)\b/);
    expect((await send(method, `${url}?cachebuster=1`)).status).toBe(200);
  }
  expect((await send('GET', '/subjects?addedLater=true')).status).toBe(200);
});

describe.each(ROUTES.filter(({ lenient }) => !lenient))('$method $url', ({ method, url, ...route }) => {
  const path = templateOf(url).replace(/\{\w+\}/g, 'reviews');
  const body = route.body && (route.hasOptionsInBody ? '{"subject":"review"}' : REVIEW);

  test('refuses a query parameter that it does not take', async () => {
    await expectRefusal('"surprise"', method, `${path}?surprise=1`, body);
    await expectRefusal('"surprise"', method, `${path}/?surprise`, body);
    await expectRefusal('"surprise"', method, `${path}?${'&'.repeat(1001)}surprise=1`, body);
    await expectRefusal('no option ""', method, `${path}?=1`, body);
    await expectRefusal('"__proto__"', method, `${path}?__proto__=1`, body);
    const [single] = Object.entries(route.query ?? {}).find(([, of]) => of.type === 'text' && !of.commas) ?? [];
    if (single === undefined) return;
    await expectRefusal('more than once', method, `${path}?${single}=a&${single}=b`, body);
    await expectRefusal('more than once', method, `${path}?${single}=a&${single.toUpperCase()}=b`, body);
    await expectRefusal('UTF-8', method, `${path}?${single}=caf%E9`, body);
  });

  if (!route.body || route.hasOptionsInBody) {
    test('refuses a body that it does not take', async () => {
      const cause = route.body ? '"surprise"' : 'takes no body';
      await expectRefusal(cause, method, path, '{"surprise":1}');
      await expectRefusal(cause, method, path, '{"surprise":null}', { 'transfer-encoding': 'chunked' });
    });
  }

  if (method !== 'GET') {
    test('refuses a condition that it does not honour', async () => {
      const conditions = ['If-Match', 'If-None-Match', 'If-Unmodified-Since', 'If-Modified-Since', 'Idempotency-Key'];
      for (const header of conditions.filter((name) => !route.headers?.[name])) {
        await expectRefusal(header.toLowerCase(), method, path, body, { [header]: '*' });
      }
    });
  }
});

test('a deletion with a filter deletes nothing', async () => {
  await expectRefusal('"filter"', 'DELETE', `${DATASET}?filter=rating%3D1&dryRun=true`);
});

test('a declaration gives each member once', async () => {
  await expectRefusal('more than once', 'PUT', '/v1/datasets/new?subject=booking', '{"subject":"review"}');
  await expectRefusal('Duplicate key', 'PUT', '/v1/datasets/new', '{"subject":"booking","subject":"review"}');
});

test('an empty query, an empty body in chunks and a conditional read are served', async () => {
  expect((await send('POST', `${DATASET}/flush?`, '', { 'transfer-encoding': 'chunked' })).status).toBe(200);
  expect((await send('GET', DATASET, undefined, { 'if-none-match': '"x"' })).status).toBe(200);
});
