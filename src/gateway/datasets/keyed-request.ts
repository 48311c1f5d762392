import { createHash, type Hash } from 'node:crypto';
import { hashOf } from '../../dataset/protect/hash-key.js';
import { isProtected, type Protection } from '../../dataset/protect/members.js';
import type { ConvertOptions } from '../convert/options.js';
import { invalidOption } from '../options.js';
import type { WriteInput } from './write-input.js';

const MAX_KEY_CHARACTERS = 255;

/** A request with an idempotency key. Its digest covers its options and every byte of its input. */
export class KeyedRequest<Input extends WriteInput> {
  readonly input: Input;
  private readonly hash: Hash = createHash('sha256');

  constructor(
    readonly key: string,
    options: object,
    input: Input,
  ) {
    if (key.length > MAX_KEY_CHARACTERS || !/^\P{Cc}+$/u.test(key)) {
      throw invalidOption(`an idempotency key has 1 to ${MAX_KEY_CHARACTERS} printable characters`);
    }
    this.hash.update(JSON.stringify(options, Object.keys(options).sort()));
    this.input = this.hashed(input) as Input;
  }

  private hashed(input: WriteInput): WriteInput {
    if (!('bytes' in input)) for (const payload of input) this.hash.update(`${payload.length} `).update(payload);
    else if ('bounds' in input) this.hash.update(`${input.bounds} `).update(input.bytes);
    else if (input.bytes instanceof Uint8Array) this.hash.update(input.bytes);
    else return { ...input, bytes: this.hashing(input.bytes) };
    return input;
  }

  /** Once `input` has been read. */
  digest(): string {
    return this.hash.digest('base64');
  }

  async digestUnread(): Promise<string> {
    const input: WriteInput = this.input;
    if ('bytes' in input && !(input.bytes instanceof Uint8Array)) for await (const _ of input.bytes);
    return this.digest();
  }

  private async *hashing(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      this.hash.update(chunk);
      yield chunk;
    }
  }
}

/**
 * What the catalog keeps of a request. Under `drop` or `hash` a plain digest would confirm a guess at a protected value,
 * so it is keyed with `hashKey` and with the request's own key, of which only a hash is kept.
 */
export function storedKeyOf(
  key: string,
  digest: string,
  protection: Protection,
  hashKey = '',
): { key: string; digest: string } {
  if (!isProtected(protection)) return { key, digest };
  return { key: hashOf(hashKey, `key ${key}`), digest: hashOf(`${hashKey} ${key}`, digest) };
}

/** A conversion's options and input. A key counts only when the conversion also stores. */
export function keyedConversion<Input extends WriteInput>(
  options: ConvertOptions,
  input: Input,
  key: string | undefined,
): { options: ConvertOptions; input: Input } {
  if (key === undefined || options.dataset === undefined) return { options, input };
  const keyed = new KeyedRequest(key, options, input);
  return { options: { ...options, keyed }, input: keyed.input };
}
