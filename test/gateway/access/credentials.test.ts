import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { type Listener, listen } from '../../../src/cli/wiring/listen.js';
import { tokenVerifier } from '../../../src/gateway/access/tokens.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';

const [signer, stranger] = await Promise.all([generateKeyPair('ES256'), generateKeyPair('ES256')]);
const jwks = { keys: [await exportJWK(signer.publicKey)] };
const CLAIMS = { aud: 'serdegate', iss: 'https://issuer.example', scope: 'openid read' };
const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;
const sign = (claims = {}, key = signer.privateKey, alg = 'ES256') =>
  new SignJWT({ ...CLAIMS, exp: inSeconds(600), ...claims }).setProtectedHeader({ alg }).sign(key);

let issuer: Listener;
let server: TestGateway;
beforeAll(async () => {
  const keyServer = createServer(({ url }, reply) =>
    reply.writeHead(url === '/keys' ? 200 : 503).end(JSON.stringify(jwks)),
  );
  issuer = await listen(keyServer, { host: '127.0.0.1', port: 0 }, '');
  server = await startGateway({
    schemas: 'examples/schemas',
    apiKey: ['a:key='],
    jwks: `http://${issuer.address}/keys`,
    jwtAudience: CLAIMS.aud,
    jwtIssuer: CLAIMS.iss,
  });
});
afterAll(async () => {
  await server.stop();
  issuer.destroy();
});

const REVIEW = { review_id: 'r1', rating: 5 };
const convert = (authorization: string) =>
  server.fetch('/v1/to_avro?subject=review', { json: REVIEW, headers: { authorization } });

test.each([
  ['Bearer a:key=', 200],
  ['bearer  a:key=', 200],
  [`Basic ${btoa('anyone:a:key=')}`, 200],
  ['a:key=', 401],
  ['Bearer a:key', 401],
  ['Bearer ', 401],
  ['Bearer a.b.c', 401],
  [`Basic ${btoa('anyone:')}`, 401],
  ['Basic !!!', 401],
])('Authorization: %s gets %i', async (authorization, status) => {
  expect((await convert(authorization)).status).toBe(status);
});

test('a browser that opens a page is asked for the key, and a script is not', async () => {
  const challenge = async (accept) =>
    (await server.fetch('/docs', { headers: { accept } })).headers.get('www-authenticate');
  expect([await challenge('text/html'), await challenge('*/*')]).toEqual([
    'Basic realm="serdegate"',
    'Bearer realm="serdegate"',
  ]);
});

test.each([
  ['a good token', () => sign(), 200],
  ['scopes in a list, under our name', () => sign({ scope: undefined, scp: ['serdegate:write:rev'] }), 200],
  ['another prefix', () => sign({ scope: 'admin:booking' }), 403],
  ['no scope of ours', () => sign({ scope: 'openid other:read' }), 403],
  ['another audience', () => sign({ aud: 'other' }), 401],
  ['another issuer', () => sign({ iss: 'https://other.example' }), 401],
  ['an expired token', () => sign({ exp: inSeconds(-60) }), 401],
  ['no expiry', () => sign({ exp: undefined }), 401],
  ['another signer', () => sign({}, stranger.privateKey), 401],
  ['a shared secret', () => sign({}, new Uint8Array(32), 'HS256'), 401],
  ['no signature', () => new UnsecuredJWT({ ...CLAIMS, exp: inSeconds(600) }).encode(), 401],
])('%s gets the same answer on both transports', async (_what, token, status) => {
  const authorization = `Bearer ${await token()}`;
  expect((await convert(authorization)).status).toBe(status);
  const codec = grpcClient(server.grpcAddress, 'CodecService');
  const request = { subject: 'review', payloads: [Buffer.from(JSON.stringify(REVIEW))] };
  const { code = 0 } = await codec.call('ToAvro', request, { authorization }).catch((error) => error);
  codec.close();
  expect(code).toBe({ 200: 0, 401: 16, 403: 7 }[status]);
});

test('a remembered token still expires', async () => {
  const verify = tokenVerifier({ jwks, audience: CLAIMS.aud });
  const token = await sign({ exp: Date.now() / 1000 + 0.3 });
  await verify(token);
  await new Promise((resolve) => setTimeout(resolve, 350));
  vi.setSystemTime(Date.now() + 10_000);
  onTestFinished(() => void vi.useRealTimers());
  await expect(verify(token)).rejects.toMatchObject({ code: 'unauthenticated' });
});

test("an outage of the key set is not the caller's fault", async () => {
  const verify = tokenVerifier({ jwks: new URL(`http://${issuer.address}/down`), audience: CLAIMS.aud });
  await expect(verify(await sign())).rejects.toMatchObject({ code: 'auth_unavailable' });
});
