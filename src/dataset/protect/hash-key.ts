import { createHmac } from 'node:crypto';
import { GatewayError } from '../../base/errors.js';

const KEY_ID_DIGITS = 16;

/** What `hash` stores for a text. */
export function hashOf(hashKey: string, text: string): string {
  return createHmac('sha256', hashKey).update(text).digest('hex');
}

/** Tells keys apart, and gives away no more of one than any stored hash does. */
export function keyIdOf(hashKey: string): string {
  return hashOf(hashKey, 'the id of a serdegate hashKey').slice(0, KEY_ID_DIGITS);
}

export function requireHashKey(hashKey: string | undefined): string {
  if (hashKey !== undefined) return hashKey;
  throw new GatewayError('invalid_option', 'hash needs the setting hashKey; give it as SERDEGATE_HASH_KEY');
}

/** `keyId` is that of the key that stored values were hashed under, if any were. */
export function requireSameKey(keyId: string | undefined, hashKey: string | undefined): void {
  if (keyId === undefined || keyId === keyIdOf(requireHashKey(hashKey))) return;
  const cure = 'set the earlier key again, or write to another dataset';
  throw new GatewayError('invalid_option', `hashKey is not the key that the stored values were hashed under; ${cure}`);
}
