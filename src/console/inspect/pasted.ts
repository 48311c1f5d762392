import { fromBase64, fromHex } from '../format.js';
import type { View } from '../route.js';
import { NO_BATCH } from './options.js';

export type PastedNotation = 'json' | 'csv' | 'hex' | 'base64';

/** Something to know about how the input was read, and the settings that read it the other way. */
export interface Note {
  text: string;
  offer?: { label: string; settings: View };
}

export interface Pasted {
  notation: PastedNotation;
  bytes: Uint8Array<ArrayBuffer>;
  /** Each line is a message, and `bytes` are still the text. */
  isLines: boolean;
  notes: Note[];
}

const DUMP_LINE = /^[\da-f]{7,8}(?:: (.*?)(?: {2}.*)?| {2}(.*?) +\|.*\|)$/i;
/** Plain `hexdump` and `od -x` print words of two bytes, the second first. */
const SWAPPED_DUMP_LINE = /^0[\da-f]{6}(?: +[\da-f]{4})+$/i;
const ENCLOSED = /^x?(["'`])(.*)\1,?$|^\[(.*?)\]?$/i;
/** Long enough to be no word, and with no dash as a date has. */
const QUOTED_HEX = /^(?:[\da-fx\\ :,]{10,}|(?:[\da-f]{2}-){4,}[\da-f]*)$/i;
const ELLIPSIS = /(?:…|\.\.\.)(?=["'`\]]?$)/;
/** Confluent's prefix with a positive id, or a single object's. */
const FRAMED = { hex: /^(?!0{10})(?:00[0-7]\w{7}|c301)/i, base64: /^(?!AAAAAA[A-D])(?:A[A-H].{5}|ww[E-H])/ };

function unwrapped(line: string): string {
  return (ENCLOSED.exec(line)?.slice(2).join('') ?? line).trim();
}

/** Hex as `xxd`, `hexdump -C`, debuggers and databases print it, a line each. Refuses what would give wrong bytes. */
function hexLines(lines: string[]): string[] | undefined {
  const dumped = lines.flatMap((line) => DUMP_LINE.exec(line)?.slice(1).join('') ?? []);
  if (lines.some((line) => SWAPPED_DUMP_LINE.test(line)) || (dumped.length > 0 && lines.includes('*'))) {
    throw new Error('This dump swaps bytes or leaves out repeated ones. Make it with xxd, or hexdump -Cv.');
  }
  const lengthLines = /^[\da-f]{7,8}$/i.test(lines.at(-1) ?? '') ? 1 : 0;
  const isDump = dumped.length > 0 && dumped.length + lengthLines === lines.length;
  const words = (isDump ? [dumped.join(' ')] : lines.map(unwrapped)).map((line) =>
    line
      .replace(/\b0x([\da-f])\b/gi, '0$1')
      .replace(/0x|\\x/gi, '')
      // A dash parts single bytes only, since it is a digit of base64 for URLs.
      .split(/^(?:\w\w-)+\w{0,2}$/.test(line) ? '-' : /[\s:,]+/),
  );
  if (!/^[\da-f]+$/i.test(words.flat().join(''))) return undefined;
  const last = words.length - 1;
  const whole = words.map((line, index) => (line.length === 1 ? [] : index === last ? line.slice(0, -1) : line));
  if (whole.flat().some((word) => word.length % 2 === 1)) {
    throw new Error('Hex needs two digits for each byte. These may be decimal numbers, or a digit is missing.');
  }
  return words.map((line) => line.join(''));
}

function base64Lines(lines: string[]): string[] | undefined {
  const plain = lines.map((line) => unwrapped(line).replaceAll('-', '+').replaceAll('_', '/'));
  return plain.every((line) => /^[A-Za-z\d+/]+={0,2}$/.test(line)) ? plain : undefined;
}

/** Bytes in brackets or quotes are told from JSON by what JSON cannot be, or by their framing. */
function looksLikeJson(first: string): boolean {
  const inner = unwrapped(first);
  if (first.startsWith('[')) return !/^(?:0x|0[\da-f]|[\da-f]{2} +[\da-f])/i.test(inner);
  if (first.startsWith('"')) return !(FRAMED.base64.test(inner) || QUOTED_HEX.test(inner));
  return first.startsWith('{');
}

function notationOf(lines: string[]): PastedNotation {
  const [first = ''] = lines;
  const isTable = lines.length > 1 && /^[^[{].*[,;\t|]./.test(first) && !DUMP_LINE.test(first);
  // A header has words, which a list of bytes does not.
  if (isTable && !/^(?:[\s,]*(?:0x[\da-f]{1,2}|[\da-f]{2})\b)+[\s,]*$/i.test(first)) return 'csv';
  if (looksLikeJson(first)) return 'json';
  // Confluent's framing in base64 can consist of hex digits alone.
  if (/^["']?AAA/.test(first) && base64Lines(lines)) return 'base64';
  if (hexLines(lines)) return 'hex';
  if (base64Lines(lines)) return 'base64';
  throw new Error('This is not JSON, CSV, hex or base64. Say which it is under “Input”, or drop a file on the page.');
}

/** Reads what was pasted, in the given notation or in the one that it looks like. `batch` is the chosen option. */
export function readPasted(text: string, given?: PastedNotation, batch?: string): Pasted {
  const whole = text.trimEnd().replace(ELLIPSIS, '');
  const lines = whole.split('\n').flatMap((line) => line.trim() || []);
  const notation = given ?? notationOf(lines);
  const encoder = new TextEncoder();
  if (notation === 'json' || notation === 'csv')
    return { notation, bytes: encoder.encode(text), isLines: false, notes: [] };

  const clean = (notation === 'hex' ? hexLines : base64Lines)(lines);
  if (clean === undefined) throw new Error(`This is not ${notation}.`);
  const isPadded = clean.slice(0, -1).some((line) => line.endsWith('='));
  const areFramed = clean.length > 1 && clean.every((line) => FRAMED[notation].test(line));
  const isLines = batch === undefined ? isPadded || areFramed : batch === notation;
  const notes: Note[] = [];
  if (whole !== text.trimEnd()) notes.push({ text: 'The input ends with an ellipsis, so the rest of it is missing.' });
  if (batch === undefined && clean.length > 1 && !isPadded) notes.push(linesNote(isLines, notation));

  const groups = isLines ? clean : [clean.join('')];
  const last = (groups.at(-1) ?? '').replace(/=+$/, '');
  const isOdd = last.length % (notation === 'hex' ? 2 : 4) === 1;
  if (isOdd)
    notes.push({ text: `This ${notation} ends inside a byte, so its last digit, “${last.at(-1)}”, is left out.` });
  const digits = groups.with(-1, isOdd ? last.slice(0, -1) : last).join('\n');
  if (!isLines && isPadded) throw new Error('Padding ends a text of base64, so these lines are not one message.');
  const decode = isLines ? (lines: string) => encoder.encode(lines) : notation === 'hex' ? fromHex : fromBase64;
  return { notation, bytes: decode(digits), isLines, notes };
}

function linesNote(isLines: boolean, notation: string): Note {
  return isLines
    ? { text: 'Each line is read as a message.', offer: { label: 'Join the lines', settings: { batch: NO_BATCH } } }
    : {
        text: 'The lines are joined into one message.',
        offer: { label: 'Read each line', settings: { batch: notation } },
      };
}
