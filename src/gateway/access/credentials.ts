import { hash } from 'node:crypto';
import { Caller, type Grant, UNRESTRICTED } from '../../base/access.js';
import { GatewayError } from '../../base/errors.js';

export interface ApiKey {
  key: string;
  grants: Grant[];
}

/** Finds the caller for an Authorization header. It returns a promise only for a token that is not cached. */
export type Authenticate = (authorization: string | undefined) => Caller | Promise<Caller>;

export type VerifyToken = (token: string) => Caller | Promise<Caller>;

/** Secrets are looked up by digest, so the time that a lookup takes says nothing about them. */
export const digestOf = (secret: string): string => hash('sha256', secret, 'base64');

/** With no keys and no tokens, everybody is let in. */
export function authenticator(apiKeys: readonly ApiKey[], verifyToken?: VerifyToken): Authenticate {
  if (apiKeys.length === 0 && !verifyToken) return () => UNRESTRICTED;
  const callers = new Map<string, Caller>();
  for (const { key } of apiKeys) {
    callers.set(digestOf(key), new Caller(apiKeys.flatMap((each) => (each.key === key ? each.grants : []))));
  }
  return (authorization) => {
    const secret = secretOf(authorization);
    const caller = callers.get(digestOf(secret));
    if (caller) return caller;
    if (verifyToken && secret.split('.').length === 3) return verifyToken(secret);
    throw new GatewayError('unauthenticated', 'the API key is not known');
  };
}

function secretOf(authorization = ''): string {
  const [, scheme, value = ''] = /^(bearer|basic) +(\S+)$/i.exec(authorization) ?? [];
  if (!scheme) {
    throw new GatewayError('unauthenticated', 'send `Authorization: Bearer KEY`, or the key as the Basic password');
  }
  if (scheme.toLowerCase() === 'bearer') return value;
  const userAndPassword = Buffer.from(value, 'base64').toString();
  return userAndPassword.slice(userAndPassword.indexOf(':') + 1);
}
