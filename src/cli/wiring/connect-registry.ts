import type { Limits } from '../../base/limits.js';
import { readTextFile } from '../../base/text-file.js';
import type { SchemaLookup } from '../../registry/lookup.js';
import type { UpstreamOptions } from '../../registry/upstream/client.js';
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

/** Looks schemas up at --registry-url. It needs no catalog, and loads and sends nothing until it is used. */
export function connectLookup(settings: RegistryClientSettings, limits: Limits): SchemaLookup {
  let opening: Promise<SchemaLookup> | undefined;
  const open = async (): Promise<SchemaLookup> => {
    const { CachedLookup } = await import('../../registry/cached-lookup.js');
    const { UpstreamRegistry } = await import('../../registry/upstream/upstream.js');
    return new CachedLookup(new UpstreamRegistry(upstreamOptions(settings), limits), limits);
  };
  const lookup = (): Promise<SchemaLookup> => {
    opening ??= open();
    return opening;
  };
  return {
    byId: async (id, subject) => (await lookup()).byId(id, subject),
    byGuid: async (guid) => (await lookup()).byGuid(guid),
    bySubject: async (subject, version) => (await lookup()).bySubject(subject, version),
    isVersionOf: async (id, subject) => (await lookup()).isVersionOf(id, subject),
    byFingerprint: async (fingerprint, subject) => (await lookup()).byFingerprint(fingerprint, subject),
    byMessageName: async (name) => (await lookup()).byMessageName(name),
  };
}
