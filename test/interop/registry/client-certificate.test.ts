import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { makeCertificate } from '../support/certificate.js';

test('a registry that demands a client certificate gets it', async () => {
  const [server, client] = [await makeCertificate(), await makeCertificate()];
  const [cert, key, ca] = [server.cert, server.key, client.cert].map((path) => readFileSync(path));
  const registry = createServer({ cert, key, ca, requestCert: true }, (_, response) => response.end('["users"]'));
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => registry.close().closeAllConnections());
  const subjectsWith = async (settings: object) => {
    const registryUrl = `https://127.0.0.1:${(registry.address() as AddressInfo).port}`;
    const gateway = await startGateway({ registryUrl, registryCa: server.cert, ...settings });
    return (await gateway.fetch('/subjects')).text().finally(gateway.stop);
  };
  expect(await subjectsWith({ registryCert: client.cert, registryKey: client.key })).toBe('["users"]');
  expect(await subjectsWith({})).toContain('cannot be reached');
  await expect(subjectsWith({ registryCert: client.cert })).rejects.toThrow('both the certificate and its key');
  await expect(subjectsWith({ registryCert: client.cert, registryKey: server.key })).rejects.toThrow(
    'files that match',
  );
});
