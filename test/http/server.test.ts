import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { GatewayError } from '../../src/base/errors.js';
import { listen } from '../../src/cli/wiring/listen.js';
import { Admission } from '../../src/gateway/access/admission.js';
import { authenticator } from '../../src/gateway/access/credentials.js';
import { OriginPolicy } from '../../src/gateway/access/origins.js';
import { Traffic } from '../../src/gateway/access/traffic.js';
import { optionParser } from '../../src/gateway/options.js';
import { parseJsonBody } from '../../src/http/json-body.js';
import { jsonReply, type Route } from '../../src/http/route.js';
import { createHttpServer } from '../../src/http/server.js';
import { startGateway, type TestGateway } from '../support/gateway.js';
import { openSocket, postHead, send } from '../support/raw-http.js';

let server: TestGateway;
beforeAll(async () => {
  server = await startGateway({ maxSchemaBytes: 1000, maxRequestBytes: 2_000_000 });
});
afterAll(() => server.stop());

/** Serves one handler at /test, and gives its URL with its admission and traffic counts. */
async function serve(handle: Route['handle'], { method = 'POST', timeoutMs = 30_000, maxBytes = 2 ** 28 } = {}) {
  const admission = new Admission(maxBytes, timeoutMs);
  const origins = new OriginPolicy({ corsOrigins: [], allowedHosts: [], checksHost: true, hasCredentials: false });
  const access = { origins, admission, authenticate: authenticator([]), traffic: new Traffic(server.gateway.log) };
  const route = { method, url: '/test', lenient: {}, access: { scope: 'read', resource: 'all' }, handle } as Route;
  const listener = await listen(
    await createHttpServer([route], server.gateway, access),
    { host: '127.0.0.1', port: 0 },
    '',
  );
  onTestFinished(async () => {
    listener.destroy();
    await expect.poll(() => [admission.tickets.size, admission.heldBytes]).toEqual([0, 0]);
    admission.close();
  });
  return { url: `http://${listener.address}/test`, admission };
}

const countBytes: Route['handle'] = async (call) => {
  const { bytes: body } = await call.body();
  let bytes = 0;
  for await (const chunk of Buffer.isBuffer(body) ? [body] : body) bytes += chunk.length;
  return jsonReply(bytes);
};

describe('what is not a route', () => {
  test('a misspelt path gets the nearest one', async () => {
    const problem = await (await server.fetch('/v1/to-avro', { json: 1 })).json();
    expect(problem).toMatchObject({ status: 404, code: 'route_not_found' });
    expect(problem.detail).toContain('did you mean `/v1/to_avro`?');
  });

  test('another method gets 405 and those that are allowed', async () => {
    const { status, headers } = await server.fetch('/v1/to_avro');
    expect([status, headers.get('allow')]).toEqual([405, 'POST']);
  });

  test.each([
    ['a bad escape', 'GET /%zz HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n', 400, 'malformed_request'],
    ['a space in the URL', 'GET /a b HTTP/1.1\r\nhost: localhost\r\n\r\n', 400, 'malformed_request'],
    ['a bad chunk', `${postHead('/v1/convert', 'transfer-encoding: chunked')}zz\r\n`, 400, 'malformed_request'],
    ['a huge URL', `GET /${'a'.repeat(2 ** 18)} HTTP/1.1\r\n`, 413, 'limit_exceeded'],
    ['an odd method', 'QUERY /healthz HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n', 4, ''],
  ])('%s gets a problem', async (_what, request, status, code) => {
    const { socket, closed } = await openSocket(server.url);
    socket.write(request);
    expect(await closed).toMatch(new RegExp(`^HTTP/1.1 ${status}.*application/problem\\+json.*"code":"${code}`, 's'));
  });
});

describe('bodies', () => {
  const parse = optionParser({ name: { type: 'keyword', values: ['a'], description: '' } });
  const GZIP = { 'content-encoding': 'gzip' };

  test.each([
    ['\ufeff{"name":"a"}', {}, 200, '{"name":"a"}'],
    [gzipSync('{"name":"a"}'), GZIP, 200, '{"name":"a"}'],
    ['', {}, 400, 'it is empty'],
    ['{"name":1}', {}, 400, 'name must be one of a'],
    ['{"nmae":"a"}', {}, 400, 'did you mean `name`?'],
    [Buffer.from([0x22, 0xff, 0x22]), {}, 400, 'malformed_json'],
    ['{}', GZIP, 400, 'not gzip'],
    [gzipSync('{"name":"a"}').subarray(0, -4), GZIP, 400, 'truncated_input'],
    [Buffer.concat([gzipSync('{"name":"a"}'), Buffer.alloc(8), gzipSync('{}')]), GZIP, 400, 'trailing_bytes'],
    ['{}', { 'content-encoding': 'br' }, 400, 'expected gzip'],
    [' '.repeat(70_000), {}, 413, 'maxSchemaBytes'],
    [' '.repeat(70_000), { 'transfer-encoding': 'chunked' }, 413, 'maxSchemaBytes'],
    [gzipSync(' '.repeat(70_000)), GZIP, 413, 'maxSchemaBytes'],
  ])('JSON body %#', async (body, headers, status, text) => {
    const { url } = await serve(async (call) => jsonReply(parse(parseJsonBody(await call.bytes()) as object)));
    const reply = await send(url, { method: 'POST', headers: { ...headers, connection: 'keep-alive' } }, body);
    expect([reply.status, reply.body]).toEqual([status, expect.stringContaining(text)]);
  });

  test('one that is declared too large is refused before it is sent', async () => {
    const { url } = await serve(countBytes);
    const { socket, received } = await openSocket(url);
    socket.write(postHead('/test', 'content-length: 2000001', 'expect: 100-continue'));
    await expect.poll(received).toMatch(/^HTTP\/1.1 413.*raise maxRequestBytes/s);
  });

  test('a connection serves on after a body that was not read, and in order when requests are pipelined', async () => {
    const { url } = await serve(countBytes);
    const { socket, received } = await openSocket(url);
    const post = (path, bytes) => postHead(path, `content-length: ${bytes}`) + 'x'.repeat(bytes);
    socket.write(post('/nope', 500_000) + [1, 0, 1_500_000, 70_000, 2].map((bytes) => post('/test', bytes)).join(''));
    const bodies = () => received().match(/(?<=\r\n\r\n)\d+/g);
    await expect.poll(bodies, { timeout: 10_000 }).toEqual(['1', '0', '1500000', '70000', '2']);
  });

  test('of a batch that finds the queue full nothing is copied, and its connection serves on', async () => {
    const copied: number[] = [];
    const handle: Route['handle'] = (call, ...rest) =>
      Promise.resolve(countBytes(call, ...rest)).catch((error) => {
        if (error.detail.includes('too busy')) copied.push(call.request.readableLength);
        throw error;
      });
    const { url } = await serve(handle, { maxBytes: 2 ** 22 });
    const clients = await Promise.all(Array.from({ length: 30 }, () => openSocket(url)));
    const post = (bytes) => postHead('/test', `content-length: ${bytes}`) + 'x'.repeat(bytes);
    for (const { socket } of clients) socket.write(post(1_500_000) + post(7));
    for (const { received } of clients) {
      await expect.poll(received, { timeout: 10_000 }).toMatch(/^HTTP\/1.1 (200|503).*HTTP\/1.1 200.*\r\n7$/s);
    }
    expect(new Set(copied)).toEqual(new Set([0]));
  });

  test.each([
    ['content-length: 1000000', 'x'.repeat(1_000_000)],
    ['transfer-encoding: chunked', `f4240\r\n${'x'.repeat(1_000_000)}\r\n0\r\n\r\n`],
  ])('a refused one with %s is passed over without being copied', async (header, body) => {
    let copiedBytes = 0;
    const { url } = await serve((call, ...rest) => {
      if (!call.headers.refuse) return countBytes(call, ...rest);
      const push = call.request.push.bind(call.request);
      call.request.push = (chunk) => {
        copiedBytes += chunk?.length ?? 0;
        return push(chunk);
      };
      throw new GatewayError('overloaded', 'busy');
    });
    const { socket, received } = await openSocket(url);
    socket.write(postHead('/test', header, 'refuse: yes'));
    await expect.poll(received).toMatch(/^HTTP\/1.1 503/);
    socket.write(`${body}${postHead('/test', 'content-length: 3')}abc`);
    await expect.poll(received).toMatch(/\r\n\r\n3$/);
    expect(copiedBytes).toBe(0);
  });

  test('a client that leaves in a refused body does not cost the next connection its body', async () => {
    const { url } = await serve(countBytes);
    const { socket, received, closed } = await openSocket(url);
    socket.write(`${postHead('/nope', 'content-length: 1000000')}abc`);
    await expect.poll(received).toMatch(/^HTTP\/1.1 404/);
    socket.end();
    await closed;
    const next = await openSocket(url);
    next.socket.write(`${postHead('/test', 'content-length: 3')}abc`);
    await expect.poll(next.received).toMatch(/\r\n\r\n3$/);
  });
});

test('a body with no length comes out whole, however it is cut', async () => {
  const { url } = await serve(async (call) => ({ body: (await call.body()).bytes }));
  const parts = [1, 20_000, 3, 300_000, 900_000].map((length, index) => String(index).repeat(length));
  const body = Readable.from(parts, { objectMode: false });
  expect((await (await fetch(url, { method: 'POST', body, duplex: 'half' })).text()) === parts.join('')).toBe(true);
});

test('over HTTP/1.0, which cannot show a cut, a streamed reply has its length or is an error', async () => {
  async function* chunks(fails) {
    yield Buffer.from('part');
    if (fails) throw new GatewayError('storage_unavailable', 'the store is gone');
    yield Buffer.from(' and rest');
  }
  const { url } = await serve((call) => ({ body: chunks('fail' in call.query) }), { method: 'GET' });
  const replies = ['', '?fail'].map(async (query) => {
    const { socket, closed } = await openSocket(url);
    socket.write(`GET /test${query} HTTP/1.0\r\n\r\n`);
    return closed;
  });
  expect(await replies[0]).toMatch(/^HTTP\/1.1 200.*content-length: 13\r\n.*\r\npart and rest$/s);
  expect(await replies[1]).toMatch(/^HTTP\/1.1 503.*storage_unavailable/s);
});

describe('slow and vanishing clients', () => {
  test.each([
    ['headers', 'POST /test HTTP/1.1\r\nhost: loc'],
    ['a small body', `${postHead('/test', 'content-length: 10')}12345`],
    ['a large body', `${postHead('/test', 'content-length: 1500000')}12345`],
  ])('stalling in %s gets 408', async (_where, start) => {
    const { socket, closed } = await openSocket((await serve(countBytes, { timeoutMs: 100 })).url);
    socket.write(start);
    expect(await closed).toMatch(/^HTTP\/1.1 408.*request_timeout/s);
  });

  test('a trickle does not keep a request alive', async () => {
    const { socket, closed } = await openSocket((await serve(countBytes, { timeoutMs: 100 })).url);
    socket.write(postHead('/test', 'content-length: 100000'));
    const trickle = setInterval(() => socket.write('x'), 20);
    expect(await closed.finally(() => clearInterval(trickle))).not.toContain('200 OK');
  });

  test('a handler may take longer than the timeout', async () => {
    const slow = (call) => new Promise((resolve) => setTimeout(resolve, 300)).then(() => countBytes(call));
    const { url } = await serve(slow, { timeoutMs: 100 });
    expect((await send(url, { method: 'POST' }, 'x'.repeat(200_000))).body).toBe('200000');
  });

  test('going away fires the signal', async () => {
    let signal: AbortSignal | undefined;
    let check = () => {};
    const { url } = await serve((call) => {
      ({ signal } = call);
      check = () => call.throwIfAborted();
      return countBytes(call);
    });
    const { socket } = await openSocket(url);
    socket.write(postHead('/test', 'content-length: 10'));
    await expect.poll(() => signal?.aborted).toBe(false);
    check();
    socket.destroy();
    await expect.poll(() => signal?.reason?.code).toBe('cancelled');
    expect(check).toThrow('went away');
  });

  test.each(['stops reading', 'goes away'])('an endless reply is closed when its reader %s', async (how) => {
    let state = 'idle';
    async function* endless() {
      state = 'sending';
      try {
        for (;;) yield Buffer.alloc(16_384);
      } finally {
        state = 'closed';
      }
    }
    const timeoutMs = how === 'goes away' ? 30_000 : 100;
    const { url } = await serve(() => ({ body: endless() }), { method: 'GET', timeoutMs });
    const { socket } = await openSocket(url);
    socket.pause().write('GET /test HTTP/1.1\r\nhost: localhost\r\n\r\n');
    await expect.poll(() => state).not.toBe('idle');
    if (how === 'goes away') socket.destroy();
    await expect.poll(() => state, { timeout: 10_000 }).toBe('closed');
  });
});

describe('faults of our own', () => {
  async function* failing(chunks: string[]) {
    yield* chunks.map((chunk) => Buffer.from(chunk));
    throw Object.assign(new Error('cannot reach postgres://app:hunter2@db/x'), { row: 'private row' });
  }

  test('the cause goes to the log without secrets, and not to the reply', async () => {
    const { url } = await serve(() => ({ body: failing([]) }));
    const { status, headers, body } = await send(url, { method: 'POST' });
    expect([status, body.includes('postgres')]).toEqual([500, false]);
    const line = JSON.stringify(server.logs.find(({ requestId }) => requestId === headers['x-request-id']));
    expect(line).toContain('cannot reach postgres://***@db/x');
    expect(line).not.toMatch(/hunter2|private row/);
  });

  test('a reply that fails half way is cut, so it cannot pass for whole', async () => {
    const { url } = await serve(() => ({ body: failing(['{}\n']) }));
    await expect(send(url, { method: 'POST' })).rejects.toThrow();
  });
});
