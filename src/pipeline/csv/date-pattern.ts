import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';

/** The parts of a date or time, as the named groups of a match. */
export type DateParts = Partial<
  Record<'year' | 'month' | 'day' | 'hour' | 'minute' | 'second' | 'fraction' | 'half' | 'offset', string>
>;

export const MONTH_NAME = '\\p{L}{3,}\\.?';
export const OFFSET = '(?<offset>Z|UTC|GMT|(?:UTC|GMT)?[-+]\\d\\d(?::?\\d\\d)?)';
const MAX_PATTERN_LENGTH = 100;

const digits = (name: string, letters: number): string => `(?<${name}>\\d{${letters === 1 ? '1,2' : 2}})`;

const LETTERS: Record<string, (letters: number) => string> = {
  y: (letters) => `(?<year>\\d{${letters === 2 ? 2 : 4}})`,
  M: (letters) => (letters > 2 ? `(?<month>${MONTH_NAME})` : digits('month', letters)),
  d: (letters) => digits('day', letters),
  H: (letters) => digits('hour', letters),
  h: (letters) => digits('hour', letters),
  m: (letters) => digits('minute', letters),
  s: (letters) => digits('second', letters),
  S: () => '(?<fraction>\\d{1,9})',
  a: () => '(?<half>[AP])M',
  E: () => '(?<weekday>\\p{L}+)\\.?',
  X: () => OFFSET,
  x: () => OFFSET,
  Z: () => OFFSET,
};

/** The year, month and day of a pattern, without its weekday or time. Returns nothing if they do not stand together. */
export function datePartOf(pattern: string): string | undefined {
  const part = /[yMd]+(?:[-/., ]*[yMd])+/.exec(pattern.replace(/'[^']*'/g, "'"))?.[0] ?? '';
  return [...'yMd'].every((letter) => part.includes(letter)) ? part : undefined;
}

/** A pattern in Spark's letters, such as `dd/MM/yyyy[ HH:mm]`, as an expression whose groups are `DateParts`. */
export function compileDatePattern(pattern: string, option: string): RegExp {
  const refuse = (cause: string): GatewayError =>
    new GatewayError('invalid_option', `${option} ${quote(pattern)} ${cause}; a pattern is like "dd/MM/yyyy HH:mm:ss"`);
  if (pattern.length > MAX_PATTERN_LENGTH) throw refuse('is too long');
  // Each optional part doubles the ways to match.
  if (pattern.split('[').length > 8) throw refuse('has too many optional parts');

  const source = pattern.replace(/'([^']*)'|([a-zA-Z])\2*|./gs, (token: string, literal?: string, letter?: string) => {
    if (token === '[') return '(?:';
    if (token === ']') return ')?';
    if (letter === undefined) return (literal ?? token).replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');
    const toSource = LETTERS[letter];
    if (toSource === undefined)
      throw refuse(`has the unknown letter ${letter} (known: ${Object.keys(LETTERS).join(' ')})`);
    return toSource(token.length);
  });
  for (const [part, letter] of Object.entries({ year: 'y', month: 'M', day: 'd' })) {
    if (!source.includes(`<${part}>`)) throw refuse(`has no ${part} (${letter})`);
  }
  // Both the hour of a half day without AM or PM, and its 12, would be guesses.
  if (/h/.test(pattern.replace(/'[^']*'/g, '')) && !source.includes('<half>'))
    throw refuse('has h without a (AM or PM)');
  try {
    // Leading zeros are optional wherever a separator ends the number.
    return new RegExp(`^${source.replace(/(?<!\}\))(\(\?<(?!year)\w+>\\d)\{2\}\)(?!\(\?<)/g, '$1{1,2})')}$`, 'iu');
  } catch {
    throw refuse('repeats a part or leaves a bracket open');
  }
}
