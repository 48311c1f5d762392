import { isInteger, parse, stringify } from 'lossless-json';

/** Parses JSON. An integer that a number cannot hold exactly becomes a bigint. */
export function parseJson(text: string): unknown {
  return parse(text, null, (digits) => {
    const number = Number(digits);
    return Number.isSafeInteger(number) || !isInteger(digits) ? number : BigInt(digits);
  });
}

const NEGATIVE_ZERO = { test: (value: unknown): boolean => Object.is(value, -0), stringify: (): string => '-0.0' };

/** JavaScript prints zeros for the last digits of a large integer, which a 64-bit field would take as they stand. */
const LARGE_INTEGER = {
  test: (value: unknown): boolean =>
    typeof value === 'number' && Math.abs(value) >= 2 ** 53 && Math.abs(value) <= 2 ** 64,
  stringify: (value: unknown): string => String(BigInt(value as number)),
};

/** Prints a record as the gateway reads it: bigints with every digit, bytes as base64, NaN and infinities by name. */
export function stringifyJson(value: unknown, indent?: number): string {
  return stringify(value, spell, indent, [NEGATIVE_ZERO, LARGE_INTEGER]) ?? 'null';
}

function spell(_key: string, value: unknown): unknown {
  if (value instanceof Uint8Array) return toBase64(value);
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

/** Browsers have no Buffer. */
export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

/** Records as a request body, one a line. */
export function ndjson(records: Iterable<unknown>): Blob {
  const lines = Array.from(records, (record) => `${stringifyJson(record)}\n`);
  return new Blob([lines.join('')], { type: 'application/x-ndjson' });
}

/** The records of an NDJSON reply as they arrive. Leaving the loop early cancels the rest. */
export async function* readNdjson<Item = unknown>(body: Response['body'] | undefined): AsyncGenerator<Item> {
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    let unfinished = '';
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = chunk.value.split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      for (const line of lines) if (line !== '') yield parseJson(line) as Item;
    }
    if (unfinished !== '') yield parseJson(unfinished) as Item;
  } finally {
    await reader.cancel();
  }
}
