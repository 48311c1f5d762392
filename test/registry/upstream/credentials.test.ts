import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { CLIENT_SECRET, startOAuthServer } from '../../support/oauth.js';

afterEach(() => vi.useRealTimers());

/** A gateway in front of a registry that takes any token but the revoked ones. */
async function setUp(settings = {}) {
  const issuer = await startOAuthServer(100);
  const seen: IncomingHttpHeaders[] = [];
  const revoked = new Set<unknown>();
  const registry = createServer(({ headers }, response) => {
    seen.push(headers);
    response.writeHead(revoked.has(headers.authorization) ? 401 : 200).end('[]');
  });
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => registry.close().closeAllConnections());
  const gateway = await startGateway({
    registryUrl: `http://127.0.0.1:${(registry.address() as AddressInfo).port}`,
    registryOauthTokenUrl: issuer.tokenUrl,
    registryOauthClientId: 'lake',
    registryOauthClientSecret: CLIENT_SECRET,
    ...settings,
  });
  onTestFinished(() => gateway.stop());
  let calls = 0;
  // Each call has an address of its own, so that no earlier answer stands in for it.
  const call = () => gateway.fetch(`/subjects?subjectPrefix=${calls++}`);
  return { issuer, seen, revoked, gateway, call, lastToken: () => seen.at(-1)?.authorization };
}

test("requests share a token, and carry Confluent Cloud's headers", async () => {
  const cloud = { registryOauthScope: 'schemas', registryLogicalCluster: 'lsrc-1', registryIdentityPoolId: 'pool-2' };
  const { issuer, seen, call } = await setUp(cloud);
  await Promise.all([call(), call(), call()]);
  expect(issuer.scopes).toEqual(['schemas']);
  const headers = {
    authorization: 'Bearer token-1',
    'target-sr-cluster': 'lsrc-1',
    'confluent-identity-pool-id': 'pool-2',
  };
  expect(seen).toMatchObject([headers, headers, headers]);
});

test('a token is replaced before it expires, and serves until then if its issuer is down', async () => {
  const { issuer, call, lastToken } = await setUp();
  vi.useFakeTimers({ toFake: ['Date'] });
  const callAfter = (seconds: number) => {
    vi.setSystemTime(Date.now() + 1000 * seconds);
    return call();
  };
  await call();
  await callAfter(80);
  expect(lastToken()).toBe('Bearer token-2');
  issuer.isDown = true;
  expect([(await callAfter(80)).status, lastToken()]).toEqual([200, 'Bearer token-2']);
  expect(await (await callAfter(21)).text()).toMatch(/needs a token.*\(HTTP 503\)/);
  issuer.isDown = false;
  expect([(await call()).status, lastToken()]).toEqual([200, 'Bearer token-3']);
});

test('a refused token is replaced once', async () => {
  const { issuer, revoked, call } = await setUp();
  revoked.add('Bearer token-1');
  expect((await call()).status).toBe(200);
  revoked.add('Bearer token-2').add('Bearer token-3');
  expect(await (await call()).text()).toContain('refused the credentials');
  expect(issuer.issued).toBe(3);
});

test('a wrong secret is named as the cause, and is in no reply or log', async () => {
  const { gateway, call } = await setUp({ registryOauthClientSecret: 'hunter3' });
  const reply = await (await call()).text();
  expect(reply).toContain('HTTP 401, invalid_client');
  expect(reply + JSON.stringify(gateway.logs)).not.toContain('hunter3');
});

test.each([
  [{ registryOauthClientSecret: undefined }, 'registryOauthClientSecret'],
  [{ registryOauthTokenUrl: 'http://lake:hunter2@127.0.0.1/token' }, 'no user or password'],
  [{ registryToken: 'hunter2' }, 'only one of'],
  [{ registryLogicalCluster: 'a\r\nb' }, 'logical cluster holds'],
  [{ registryCert: 'package.json' }, 'an https:// URL'],
])('%j is refused at the start', async (settings, text) => {
  const { message } = await setUp(settings).catch((error) => error);
  expect(message).toContain(text);
  expect(message).not.toContain('hunter2');
});
