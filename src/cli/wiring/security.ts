import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { readTextFile } from '../../base/text-file.js';
import { type Authenticate, authenticator, type VerifyToken } from '../../gateway/access/credentials.js';
import { isLoopback, OriginPolicy } from '../../gateway/access/origins.js';
import { invalidOption } from '../../gateway/options.js';
import type { Settings } from '../settings/settings.js';

export interface Tls {
  cert: Buffer;
  key: Buffer;
  ca?: Buffer;
}

/** The authentication, origin checks and TLS that the settings ask for. */
export interface Security {
  authenticate: Authenticate;
  /**
   * The policy for ports. Unix sockets have their own, since browsers cannot reach them and their clients send any
   * Host.
   */
  origins: OriginPolicy;
  socketOrigins: OriginPolicy;
  /** Unless the admin address is loopback it accepts any Host, since probes use the pod's address. */
  adminOrigins: OriginPolicy;
  tls?: Tls;
}

/** Refuses settings that would leave the gateway open by accident. */
export async function readSecurity(settings: Settings): Promise<Security> {
  const { host, auth, apiKey = [], corsOrigin: corsOrigins = [], allowedHost: allowedHosts = [] } = settings;
  const tls = readTls(settings);
  const verifyToken = await readTokenRules(settings);
  const hasSecrets = apiKey.length > 0 || verifyToken !== undefined;
  const hasCredentials = hasSecrets || tls?.ca !== undefined;
  const exposed = !isLoopback(host) && !(settings.socket && settings.grpcSocket);

  if (auth === 'none' && hasSecrets) throw invalidOption('--auth none contradicts --api-key and --jwks; drop one side');
  if (auth === 'required' && !hasCredentials)
    throw invalidOption('--auth required needs --api-key, --jwks or --tls-client-ca');
  if (auth === 'auto' && exposed && !hasCredentials) {
    throw invalidOption(
      `on ${host} other machines could use the gateway with no credentials. Set --api-key, --jwks or --tls-client-ca, or --auth none if something in front of it checks callers`,
    );
  }
  const policy = { corsOrigins, allowedHosts, hasCredentials };
  return {
    authenticate: authenticator(apiKey, verifyToken),
    origins: new OriginPolicy({ ...policy, checksHost: isLoopback(host) || allowedHosts.length > 0 }),
    socketOrigins: new OriginPolicy({ ...policy, checksHost: false }),
    adminOrigins: new OriginPolicy({ ...policy, checksHost: isLoopback(settings.adminAddress?.host ?? '') }),
    tls,
  };
}

function readTls({ tlsCert, tlsKey, tlsClientCa }: Settings): Tls | undefined {
  if (!tlsCert && !tlsKey && !tlsClientCa) return undefined;
  if (!tlsCert || !tlsKey) throw invalidOption('TLS needs both --tls-cert and --tls-key');
  const ca = tlsClientCa ? readFileSync(tlsClientCa) : undefined;
  if (ca && !ca.includes('-----BEGIN CERTIFICATE-----')) throw invalidOption(`${tlsClientCa} holds no PEM certificate`);
  const tls = { cert: readFileSync(tlsCert), key: readFileSync(tlsKey), ca };
  try {
    createSecureContext(tls);
  } catch (error) {
    throw invalidOption(`${tlsCert} and ${tlsKey} are not a PEM certificate and its key: ${(error as Error).message}`);
  }
  return tls;
}

async function readTokenRules({ jwks, jwtAudience, jwtIssuer }: Settings): Promise<VerifyToken | undefined> {
  if (!jwks) {
    if (jwtAudience || jwtIssuer) throw invalidOption('--jwt-audience and --jwt-issuer need --jwks');
    return undefined;
  }
  if (!jwtAudience)
    throw invalidOption('--jwks needs --jwt-audience, or a token made for any other service would get in');
  const { tokenVerifier } = await import('../../gateway/access/tokens.js');
  const fileText = /^https?:\/\//i.test(jwks) ? undefined : readTextFile(jwks);
  try {
    const keys = fileText === undefined ? new URL(jwks) : JSON.parse(fileText);
    return tokenVerifier({ jwks: keys, audience: jwtAudience, issuer: jwtIssuer });
  } catch {
    throw invalidOption('--jwks must be a URL, or a file that holds a JSON Web Key Set');
  }
}
