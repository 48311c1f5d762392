import type { Limits } from '../../base/limits.js';
import { readTextFile } from '../../base/text-file.js';
import { CachedLookup } from '../../registry/cached-lookup.js';
import type { SchemaLookup } from '../../registry/lookup.js';
import type { UpstreamOptions } from '../../registry/upstream/client.js';
import { UpstreamRegistry } from '../../registry/upstream/upstream.js';
import type { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import type { ValuesOf } from '../settings/settings.js';

export type RegistryClientSettings = ValuesOf<typeof REGISTRY_CLIENT_SETTINGS>;

export function upstreamOptions({
  registryUrl,
  registryAuth,
  registryToken,
  registryCa,
}: RegistryClientSettings): UpstreamOptions {
  return { url: registryUrl, auth: registryAuth, token: registryToken, ca: registryCa && readTextFile(registryCa) };
}

/** Looks schemas up at --registry-url. It needs no catalog, and sends nothing until it is used. */
export function connectLookup(settings: RegistryClientSettings, limits: Limits): SchemaLookup {
  return new CachedLookup(new UpstreamRegistry(upstreamOptions(settings), limits), limits);
}
