import { putDouble, putWord, wordAt } from './arena.js';

/** The start of a literal is held in fields, since a loop over an array costs more than the stores that it saves. */
const HEAD_BYTES = 16;

/** Text encoded ahead of time, to compare and write several bytes at a time. */
export class Literal {
  readonly length: number;
  /** The bits of a word that belong to the text: all of them, unless it is shorter. */
  readonly mask: number;
  /** The first two words and the last two, which may overlap. */
  readonly firstWord: number;
  readonly secondWord: number;
  readonly priorWord: number;
  readonly lastWord: number;
  /** The first eight bytes and the next, as doubles. UTF-8 never spells a NaN, whose bits could change. */
  readonly firstEight: number;
  readonly secondEight: number;
  /** Filled up with zeros. */
  readonly words: number[];

  constructor(text: string) {
    const length = Buffer.byteLength(text);
    const padded = Buffer.from(text + '\0'.repeat(HEAD_BYTES));
    this.length = length;
    this.mask = maskOf(length);
    this.firstWord = padded.readInt32LE(0);
    this.secondWord = padded.readInt32LE(4);
    this.priorWord = padded.readInt32LE(Math.max(length - 8, 0));
    this.lastWord = padded.readInt32LE(Math.max(length - 4, 0));
    this.firstEight = padded.readDoubleLE(0);
    this.secondEight = padded.readDoubleLE(8);
    this.words = inWords(padded.subarray(0, length)).words;
  }
}

/** A few bytes, to compare and write four at a time. */
export type Words = Pick<Literal, 'words' | 'length'>;

export function inWords(source: Uint8Array): Words {
  const words: number[] = [];
  for (let at = 0; at < source.length; at += 4) words.push(0);
  for (let at = 0; at < source.length; at++) words[at >> 2]! |= source[at]! << (8 * (at & 3));
  return { words, length: source.length };
}

/** The bits of a word's first `byteCount` bytes. */
export function maskOf(byteCount: number): number {
  'use inline';
  return byteCount >= 4 ? -1 : byteCount <= 0 ? 0 : (1 << (byteCount << 3)) - 1;
}

export function startsWith(position: number, literal: Literal): boolean {
  'use inline';
  const { length } = literal;
  return (
    (wordAt(position) & literal.mask) === literal.firstWord &&
    (length <= 4 ||
      (wordAt(position + length - 4) === literal.lastWord &&
        (length <= 8 ||
          (wordAt(position + 4) === literal.secondWord &&
            wordAt(position + length - 8) === literal.priorWord &&
            (length <= HEAD_BYTES || middleMatches(position, literal))))))
  );
}

function middleMatches(position: number, { words, length }: Literal): boolean {
  for (let at = 8; at < length - 8; at += 4) if (wordAt(position + at) !== words[at >> 2]) return false;
  return true;
}

/** May overwrite up to `HEAD_BYTES` past the text. */
export function writeLiteral(literal: Literal, out: number): number {
  'use inline';
  putDouble(out, literal.firstEight);
  putDouble(out + 8, literal.secondEight);
  if (literal.length > HEAD_BYTES) writeRest(literal, out);
  return out + literal.length;
}

function writeRest({ words }: Literal, out: number): void {
  for (let index = HEAD_BYTES / 4; index < words.length; index++) putWord(out + 4 * index, words[index]!);
}
