import { fromBase64 } from '../format.js';

export type PastedNotation = 'json' | 'hex' | 'base64';

export interface Pasted {
  notation: PastedNotation;
  bytes: Uint8Array<ArrayBuffer>;
  /** Each line is a message, and `bytes` are still the text. */
  isLines: boolean;
}

const DUMP_LINE = /^[\da-f]{7,8}(?:: (.*?)(?: {2}.*)?| {2}(.*?) +\|.*\|)$/i;
/** Plain `hexdump` and `od -x` print words of two bytes, the second first. */
const SWAPPED_DUMP_LINE = /^0[\da-f]{6}(?: +[\da-f]{4})+$/i;
const FRAMED = { hex: /^(00|c301)/i, base64: /^(A[A-P]|ww[E-H])/ };
/** Where tools wrap one long message. */
const WRAP_WIDTHS = [32, 60, 64, 76];

/** Hex as `xxd`, `hexdump -C`, debuggers and databases print it, a line each. Refuses what would give wrong bytes. */
function hexLines(lines: string[]): string[] | undefined {
  const dumped = lines.flatMap((line) => DUMP_LINE.exec(line)?.slice(1).join('') ?? []);
  if (lines.some((line) => SWAPPED_DUMP_LINE.test(line)) || (dumped.length > 0 && lines.includes('*'))) {
    throw new Error('This dump swaps bytes or leaves out repeated ones. Make it with xxd, or hexdump -Cv.');
  }
  const lengthLines = /^[\da-f]{7,8}$/i.test(lines.at(-1) ?? '') ? 1 : 0;
  const isDump = dumped.length > 0 && dumped.length + lengthLines === lines.length;
  const words = (isDump ? [dumped.join(' ')] : lines).map((line) =>
    line
      .replace(/\b0x([\da-f])\b/gi, '0$1')
      .replace(/0x|\\x/gi, '')
      .split(/[\s:,]+/),
  );
  if (!/^[\da-f]+$/i.test(words.flat().join(''))) return undefined;
  if (words.some((line) => line.length > 1 && line.some((word) => word.length % 2 === 1))) {
    throw new Error('Hex needs two digits for each byte. These may be decimal numbers, or a digit is missing.');
  }
  return words.map((line) => line.join(''));
}

function base64Lines(lines: string[]): string[] | undefined {
  const plain = lines.map((line) =>
    line
      .replace(/^"(.*)"$/, '$1')
      .replaceAll('-', '+')
      .replaceAll('_', '/'),
  );
  return plain.every((line) => /^[A-Za-z\d+/]+={0,2}$/.test(line)) ? plain : undefined;
}

function notationOf(lines: string[]): PastedNotation {
  const first = lines[0] ?? '';
  // Confluent's framing in base64 can consist of hex digits alone.
  if (/^"?AAA/.test(first) && base64Lines(lines)) return 'base64';
  if (hexLines(lines)) return 'hex';
  if (base64Lines(lines) && (!first.startsWith('"') || FRAMED.base64.test(first.slice(1)))) return 'base64';
  if (/^[[{"]/.test(first)) return 'json';
  throw new Error('This is not JSON, hex or base64. To read a CSV or a binary file, drop it on the page.');
}

/** Reads what was pasted, in the given notation or in the one that it looks like. */
export function readPasted(text: string, given?: PastedNotation): Pasted {
  const lines = text.split('\n').flatMap((line) => line.trim() || []);
  const notation = given ?? notationOf(lines);
  const encoder = new TextEncoder();
  if (notation === 'json') return { notation, bytes: encoder.encode(text), isLines: false };

  const clean = (notation === 'hex' ? hexLines : base64Lines)(lines);
  if (clean === undefined) throw new Error(`This is not ${notation}.`);
  const width = clean[0]?.length ?? 0;
  const isWrapped = WRAP_WIDTHS.includes(width) && (clean.at(-1)?.length ?? 0) < width;
  const isPadded = clean.slice(0, -1).some((line) => line.endsWith('='));
  if (clean.length > 1 && (isPadded || (!isWrapped && clean.every((line) => FRAMED[notation].test(line))))) {
    return { notation, bytes: encoder.encode(clean.join('\n')), isLines: true };
  }
  const joined = clean.join('').replace(/=+$/, '');
  if (joined.length % (notation === 'hex' ? 2 : 4) === 1) {
    throw new Error(`This ${notation} ends in the middle of a byte. A character may be missing.`);
  }
  const fromHex = (): Uint8Array<ArrayBuffer> =>
    Uint8Array.from(joined.match(/../g) ?? [], (pair) => Number(`0x${pair}`));
  return { notation, bytes: notation === 'hex' ? fromHex() : fromBase64(joined), isLines: false };
}
