import type { Logger } from 'pino';
import { invalidOption } from '../../gateway/options.js';
import { openRegistry, type Registry } from '../../registry/open.js';
import type { Catalog } from '../../store/catalog/catalog.js';
import { limitsOf, type Settings } from '../settings/settings.js';
import { glueOptions, upstreamOptions } from './connect-registry.js';

const THIS_MACHINE = /^(?:https?:\/\/)?(?:[^/]*@)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):(\d+)\/*$/i;

export function openConfiguredRegistry(settings: Settings, catalog: Catalog, log: Logger): Promise<Registry> {
  const { registryUrl, registryWrite: write, registryCacheTtl: cacheTtlMs, schemas } = settings;
  // This happens when SERDEGATE_REGISTRY_URL is exported for other commands. Each request would be forwarded for ever.
  if (THIS_MACHINE.exec(registryUrl ?? '')?.[1] === String(settings.port)) {
    throw invalidOption("--registry-url is this gateway's own address; unset it, or choose another --port");
  }
  const upstream =
    registryUrl === undefined ? undefined : { ...upstreamOptions({ ...settings, registryUrl }), write, cacheTtlMs };
  return openRegistry({
    catalog,
    limits: limitsOf(settings),
    schemas,
    upstream,
    glue: glueOptions(settings),
    warn: (message) => log.warn(message),
  });
}
