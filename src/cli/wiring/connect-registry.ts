import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { oauthClientOf } from '../../base/oauth.js';
import { readTextFile } from '../../base/text-file.js';
import type { GlueOptions } from '../../registry/glue.js';
import type { SchemaLookup } from '../../registry/lookup.js';
import type { UpstreamOptions } from '../../registry/upstream/client.js';
import type { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import type { ValuesOf } from '../settings/settings.js';

export type RegistryClientSettings = ValuesOf<typeof REGISTRY_CLIENT_SETTINGS>;

export function upstreamOptions(settings: Partial<RegistryClientSettings> & { registryUrl: string }): UpstreamOptions {
  const oauth = {
    tokenUrl: settings.registryOauthTokenUrl,
    clientId: settings.registryOauthClientId,
    clientSecret: settings.registryOauthClientSecret,
    scope: settings.registryOauthScope,
  };
  return {
    url: settings.registryUrl,
    auth: settings.registryAuth,
    token: settings.registryToken,
    oauth: oauthClientOf(oauth, 'registryOauth'),
    logicalCluster: settings.registryLogicalCluster,
    identityPoolId: settings.registryIdentityPoolId,
    ca: settings.registryCa && readTextFile(settings.registryCa),
    cert: settings.registryCert && readTextFile(settings.registryCert),
    key: settings.registryKey && readTextFile(settings.registryKey),
    apicurioId: settings.apicurioId,
  };
}

export function glueOptions({
  glueRegion: region,
  glueEndpoint: endpoint,
}: Pick<RegistryClientSettings, 'glueRegion' | 'glueEndpoint'>): GlueOptions | undefined {
  if (region !== undefined) return { region, endpoint };
  if (endpoint !== undefined) throw new GatewayError('invalid_option', '--glue-endpoint needs --glue-region');
  return undefined;
}

/** Looks schemas up at --registry-url. It needs no catalog, and loads and sends nothing until it is used. */
export function connectLookup(settings: RegistryClientSettings, limits: Limits): SchemaLookup {
  let opening: Promise<SchemaLookup> | undefined;
  const open = async (): Promise<SchemaLookup> => {
    const { remoteLookup } = await import('../../registry/remote.js');
    return remoteLookup(upstreamOptions(settings), limits, glueOptions(settings));
  };
  const lookup = (): Promise<SchemaLookup> => {
    opening ??= open();
    return opening;
  };
  return {
    byId: async (id, subject) => (await lookup()).byId(id, subject),
    byGuid: async (guid) => (await lookup()).byGuid(guid),
    byForeignId: async (id, subject) => (await lookup()).byForeignId(id, subject),
    bySubject: async (subject, version) => (await lookup()).bySubject(subject, version),
    isVersionOf: async (id, subject) => (await lookup()).isVersionOf(id, subject),
    byFingerprint: async (fingerprint, subject) => (await lookup()).byFingerprint(fingerprint, subject),
    byMessageName: async (name) => (await lookup()).byMessageName(name),
  };
}
