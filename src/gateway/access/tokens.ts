import { createLocalJWKSet, createRemoteJWKSet, errors, type JSONWebKeySet, type JWTPayload, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import { Caller, parseGrant } from '../../base/access.js';
import { GatewayError } from '../../base/errors.js';
import { digestOf, type VerifyToken } from './credentials.js';

export interface TokenOptions {
  jwks: URL | JSONWebKeySet;
  audience: string;
  issuer?: string;
}

const CLOCK_TOLERANCE_SECONDS = 5;
/** Verified tokens are cached, since checking a signature costs as much as several conversions. */
const REMEMBER_MS = 60_000;
const MAX_REMEMBERED_TOKENS = 10_000;
const KEY_SET_FAULTS: readonly string[] = [errors.JOSEError.code, errors.JWKSTimeout.code, errors.JWKSInvalid.code];

export function tokenVerifier({ jwks, audience, issuer }: TokenOptions): VerifyToken {
  const keys = jwks instanceof URL ? createRemoteJWKSet(jwks) : createLocalJWKSet(jwks);
  const verified = new LRUCache<string, Caller>({ max: MAX_REMEMBERED_TOKENS });
  const rules = { audience, issuer, requiredClaims: ['exp'], clockTolerance: CLOCK_TOLERANCE_SECONDS };

  async function verify(token: string): Promise<Caller> {
    const { payload } = await jwtVerify(token, keys, rules).catch(refuse);
    const caller = callerOf(payload);
    const ttl = Math.floor(Math.min(REMEMBER_MS, Number(payload.exp) * 1000 - Date.now()));
    if (ttl > 0) verified.set(digestOf(token), caller, { ttl });
    return caller;
  }

  return (token) => verified.get(digestOf(token)) ?? verify(token);
}

/** Scopes meant for other services are passed over. */
function callerOf({ scope, scp }: JWTPayload): Caller {
  const words = [scope, scp].flat().flatMap((claim) => (typeof claim === 'string' ? claim.split(' ') : []));
  return new Caller(words.flatMap((word) => parseGrant(word.replace(/^serdegate[:/.]/, '')) ?? []));
}

function refuse(cause: unknown): never {
  if (cause instanceof errors.JOSEError && !KEY_SET_FAULTS.includes(cause.code)) {
    throw new GatewayError('unauthenticated', `the token is not valid: ${cause.message.slice(0, 200)}`);
  }
  throw new GatewayError('auth_unavailable', 'the keys that tokens are checked against cannot be had', { cause });
}
