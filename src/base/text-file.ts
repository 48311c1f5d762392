import { readFileSync } from 'node:fs';
import { GatewayError } from './errors.js';

/** A file that a user named and typed: UTF-8, or UTF-16 with its byte order mark, as Windows PowerShell saves. */
export function readTextFile(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (cause) {
    throw new GatewayError('invalid_option', `cannot read ${path} (${(cause as NodeJS.ErrnoException).code})`);
  }
  return decodeTextFile(bytes, path);
}

export function decodeTextFile(bytes: Buffer, path: string): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new GatewayError('invalid_option', `${path} is not ${encoding.toUpperCase()} text; save it as UTF-8`);
  }
}
