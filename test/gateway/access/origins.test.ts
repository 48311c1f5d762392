import { afterAll, beforeAll, expect, test } from 'vitest';
import { resolveSettings } from '../../../src/cli/settings/resolve.js';
import { SETTINGS } from '../../../src/cli/settings/settings.js';
import { readSecurity } from '../../../src/cli/wiring/security.js';
import { OriginPolicy } from '../../../src/gateway/access/origins.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';
import { send } from '../../support/raw-http.js';

let server: TestGateway;
beforeAll(async () => {
  server = await startGateway({ corsOrigin: ['https://app.example'], allowedHost: ['gateway.example'] });
});
afterAll(() => server.stop());

const convert = (headers) => send(`${server.url}/v1/to_avro?schema=%22int%22`, { method: 'POST', headers }, '1');

test.each([
  [{}, 200],
  [{ host: 'LOCALHOST:8081' }, 200],
  [{ host: '[::1]:8081' }, 200],
  [{ host: 'gateway.example:443' }, 200],
  [{ host: 'localhost:8081', origin: 'http://localhost:8081' }, 200],
  [{ origin: 'https://app.example' }, 200],
  [{ 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate' }, 200],
  [{ host: 'other.example' }, 403],
  [{ host: 'localhost.other.example' }, 403],
  [{ host: '127.0.0.1.other.example' }, 403],
  [{ host: 'other.example', origin: 'http://other.example' }, 403],
  [{ host: 'localhost:8081', origin: 'http://localhost:3000' }, 403],
  [{ origin: 'https://app.example.other.example' }, 403],
  [{ origin: 'null' }, 403],
  [{ 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'no-cors' }, 403],
])('on loopback %j gets %i', async (headers, status) => {
  const reply = await convert(headers);
  expect(reply.status).toBe(status);
  const listed = headers.origin === 'https://app.example';
  expect(reply.headers['access-control-allow-origin']).toBe(listed ? headers.origin : undefined);
});

test('a preflight is answered for a listed origin alone', async () => {
  const preflight = (origin) => send(`${server.url}/v1/to_avro`, { method: 'OPTIONS', headers: { origin } });
  expect(await preflight('https://app.example')).toMatchObject({
    status: 204,
    headers: { 'access-control-allow-headers': '*, Authorization', vary: 'Origin' },
  });
  expect((await preflight('https://other.example')).status).toBe(403);
});

test('gRPC has the same check', async () => {
  const codec = grpcClient(server.grpcAddress, 'CodecService');
  const call = codec.call('Convert', {}, { origin: 'https://other.example' }).finally(codec.close);
  await expect(call).rejects.toThrow(/PERMISSION_DENIED.*--cors-origin/);
});

test('off loopback any Host will do, except for a page that nothing else would stop', () => {
  const policy = (hasCredentials) =>
    new OriginPolicy({ corsOrigins: [], allowedHosts: [], checksHost: false, hasCredentials });
  const page = { origin: 'http://serdegate.example' };
  expect(policy(false).check('serdegate.example', {})).toBeUndefined();
  expect(policy(true).check('serdegate.example', page)).toBeUndefined();
  expect(policy(false).check('10.0.0.5:8081', { origin: 'http://10.0.0.5:8081' })).toBeUndefined();
  expect(() => policy(false).check('serdegate.example', page)).toThrow('--allowed-host');
});

test('an admin address off loopback answers probes by any Host', async () => {
  const settings = await resolveSettings(SETTINGS, { adminAddress: ':9464', allowedHost: ['gateway.example'] }, {});
  expect((await readSecurity(settings)).adminOrigins.check('10.1.2.3:9464', {})).toBeUndefined();
});
