import { setTimeout } from 'node:timers/promises';
import { ANY_READER } from '../../base/access.js';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Gateway } from '../../gateway/gateway.js';
import { failingChecks } from '../../gateway/readiness.js';
import { fullNameOf, type Rpc, type Service } from '../rpc.js';
import type { Reflector } from './reflection.js';

const WATCH_INTERVAL_MS = 2000;

/** Health and reflection for the given services. They are RPCs like the others, so they have the same access checks. */
export function standardServices(services: readonly Service[]): Service[] {
  const health = healthService(services.map(fullNameOf));
  return [health, ...reflectionServices([...services, health])];
}

function healthService(names: string[]): Service {
  async function statusOf(gateway: Gateway, service = ''): Promise<string> {
    if (service !== '' && !names.includes(service)) return 'SERVICE_UNKNOWN';
    return (await failingChecks(gateway)).length === 0 ? 'SERVING' : 'NOT_SERVING';
  }

  const Check: Rpc<{ service?: string }> = {
    access: 'public',
    async handle({ service = '' }, _call, gateway) {
      const status = await statusOf(gateway, service);
      if (status === 'SERVICE_UNKNOWN') throw new GatewayError('route_not_found', `no service is ${quote(service)}`);
      return { status };
    },
  };
  const List: Rpc<object> = {
    access: 'public',
    async handle(_request, _call, gateway) {
      const status = await statusOf(gateway);
      return { statuses: Object.fromEntries(['', ...names].map((name) => [name, { status }])) };
    },
  };
  const Watch: Rpc<{ service?: string }> = {
    access: 'public',
    async *handle({ service }, { signal }, gateway) {
      for (let last: string | undefined; ; await setTimeout(WATCH_INTERVAL_MS, undefined, { signal })) {
        const status = await statusOf(gateway, service);
        if (status !== last) yield { status };
        last = status;
      }
    },
  };
  return { package: 'grpc.health.v1', name: 'Health', file: 'health.proto', rpcs: { Check, List, Watch } };
}

function reflectionServices(services: readonly Service[]): Service[] {
  let reflect: Reflector | undefined;
  const ServerReflectionInfo: Rpc<object> = {
    access: ANY_READER,
    async handle(request) {
      const { createReflection } = await import('./reflection.js');
      reflect ??= createReflection(services);
      return reflect(request);
    },
  };
  // The two versions differ only in their package.
  return ['v1', 'v1alpha'].map((version) => ({
    package: `grpc.reflection.${version}`,
    name: 'ServerReflection',
    file: 'reflection.proto',
    rpcs: { ServerReflectionInfo },
  }));
}
