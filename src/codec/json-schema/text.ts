import { bytes, checkOutput, putWord, wordAt } from '../arena.js';
import { Char } from '../json/tokens.js';

/** Copies JSON text to `out` with spaces for its line breaks, which can only be white space. */
export function copyOnOneLine(start: number, end: number, out: number): number {
  const length = end - start;
  checkOutput(out + length);
  for (let done = 0; done < length; done += 4) {
    const word = wordAt(start + done);
    putWord(out + done, word);
    if (((word - 0x0e0e0e0e) & ~word & 0x80808080) === 0) continue;
    for (let at = out + done; at < out + done + 4; at++)
      if (bytes[at] === Char.Newline || bytes[at] === Char.Return) bytes[at] = Char.Space;
  }
  return out + length;
}
