import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { resolveSettings, variableOf } from '../src/cli/settings/resolve.js';
import { SETTINGS } from '../src/cli/settings/settings.js';

const read = (path: string) => readFileSync(path, 'utf8');
const manifest = (name: string) => parseAllDocuments(read(`deploy/kubernetes/${name}.yaml`))[0]!.toJS();

const IMAGE_ENV = Object.fromEntries(
  [...read('Dockerfile').matchAll(/^ +(SERDEGATE_\w+)=(\S+)/gm)].map((match) => match.slice(1)),
);
const SECRETS = { catalog: 'postgres://serdegate@db/serdegate', 'api-key': 'a-key-that-is-long-enough-0123456789' };

/** What Kubernetes adds to every pod in the namespace of a Service named serdegate. */
const INJECTED = {
  SERDEGATE_PORT: 'tcp://10.0.0.7:8081',
  SERDEGATE_PORT_8081_TCP: 'tcp://10.0.0.7:8081',
  SERDEGATE_SERVICE_HOST: '10.0.0.7',
  SERDEGATE_SERVICE_PORT: '8081',
  SERDEGATE_SERVICE_PORT_GRPC: '50051',
};

test.each([
  'Dockerfile',
  'deploy/compose.yaml',
  'deploy/kubernetes/config.yaml',
  'deploy/kubernetes/service.yaml',
  'deploy/kubernetes/sidecar.yaml',
])('every variable in %s is a setting', (path) => {
  const variables = [...new Set(read(path).match(/SERDEGATE_\w+/g))];
  expect(variables).not.toEqual([]);
  expect(Object.keys(SETTINGS).map(variableOf)).toEqual(expect.arrayContaining(variables));
});

describe.each([
  { name: 'service', host: '0.0.0.0' },
  { name: 'sidecar', host: '127.0.0.1' },
])('the $name manifest', ({ name, host }) => {
  const pod = manifest(name).spec.template.spec;
  const container = [...pod.containers, ...(pod.initContainers ?? [])].find((each) => each.name === 'serdegate');
  const own = container.env.map((each) => [each.name, each.value ?? SECRETS[each.valueFrom.secretKeyRef.key]]);
  const env = { ...IMAGE_ENV, ...INJECTED, ...manifest('config').data, ...Object.fromEntries(own) };

  test("keeps nothing on the pod's disk, whatever Kubernetes injects", async () => {
    expect(await resolveSettings(SETTINGS, {}, env)).toMatchObject({
      host,
      port: 8081,
      catalog: SECRETS.catalog,
      storage: expect.stringMatching(/^s3:\/\//),
    });
  });

  test('is probed on the admin address, and has time to drain', async () => {
    const { adminAddress, shutdownDelay, shutdownTimeout } = await resolveSettings(SETTINGS, {}, env);
    for (const probe of [container.startupProbe, container.livenessProbe]) {
      expect(adminAddress).toEqual({ host: '0.0.0.0', port: probe.httpGet.port });
    }
    expect(pod.terminationGracePeriodSeconds * 1000).toBeGreaterThan(shutdownDelay + shutdownTimeout);
  });
});
