import { type Lexicon, quoted, refuserOf, Tokens } from '../tokens.js';

const DDL: Lexicon = {
  blank: /\s+|--.*|\/\*[\s\S]*?(?:\*\/|$)/y,
  // A name ends at an odd number of backticks.
  token: new RegExp(
    [/`[\s\S]*?(?<!`)(?:``)*`(?!`)/.source, quoted("'"), quoted('"'), /[\p{L}\p{N}_]+|./u.source].join('|'),
    'suy',
  ),
  ignoresCase: true,
};

const CLOSED_STRING = /^(["']).*?(?<!\\)(?:\\\\)*\1$/s;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|U(000[\da-fA-F]{5}|0010[\da-fA-F]{4})|([01][0-7]{2})|(.))/gs;
/** After any other character the backslash just goes. Before `%` and `_` it stays, for LIKE. */
const ESCAPES: Record<string, string> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

export function tokensOf(text: string): Tokens {
  return new Tokens(text, DDL, refuserOf('Spark DDL', text));
}

/** A string literal. One that follows it with no space between is its rest, after a doubled quote. */
export function readString(tokens: Tokens): string {
  const mark = tokens.text.charAt(0);
  const parts: string[] = [];
  do parts.push(tokens.takeMatching(CLOSED_STRING, 'text between two quotes').slice(1, -1));
  while (tokens.at === tokens.previousEnd && tokens.text.startsWith(mark));
  return parts.join(mark).replace(ESCAPE, (_, unit?: string, point?: string, octal?: string, single = '') => {
    if (single !== '') return ESCAPES[single] ?? single;
    return String.fromCodePoint(octal ? Number.parseInt(octal, 8) : Number.parseInt(unit ?? point ?? '', 16));
  });
}
