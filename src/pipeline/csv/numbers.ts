import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { Fault } from '../../codec/fault.js';

export type DecimalMark = '.' | ',';

/** A JSON number whose point cannot be a thousands separator. */
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.(?:\d\d?|\d{4,}))?$/;

/** Digits in groups of three, or of two before the last three as in India. */
const spelling = (groupMark: string, decimalMark: string): RegExp =>
  new RegExp(
    `^([-+\u2212]?)(\\d*|[1-9]\\d{0,2}([${groupMark} '\u2019\u00a0\u202f])(?:(?:\\d{3}\\3)*|(?:\\d\\d\\3)+)\\d{3})` +
      `(?:[${decimalMark}](\\d*))?([eE][-+]?\\d+)?$`,
  );
const SPELLINGS: Record<DecimalMark, RegExp> = { '.': spelling(',', '.'), ',': spelling('.', ',') };
/** Past the longest decimal of any use. It keeps the patterns' backtracking shallow. */
const MAX_SPELLING_LENGTH = 2000;

/** Reads numbers as people write them, and gives them as JSON writes them, digit for digit. */
export class NumberReader {
  /** The locale's, or a point once an ambiguous cell has been settled that way. */
  decimalMark: DecimalMark | undefined;
  private readonly localeMark: DecimalMark | undefined;

  /** `shownMarks` is called only if a cell is ambiguous. */
  constructor(
    locale: string | undefined,
    private readonly separator: string,
    private readonly shownMarks: () => DecimalMark[],
  ) {
    if (locale !== undefined) this.localeMark = markOf(locale);
    this.decimalMark = this.localeMark;
  }

  /** Returns nothing for text that is no number. */
  read(text: string, wholeExpected: boolean): string | undefined {
    if (this.localeMark !== ',' && PLAIN_NUMBER.test(text)) return text;
    if (this.localeMark !== undefined) return readWith(this.localeMark, text);
    const withPoint = readWith('.', text);
    const withComma = readWith(',', text);
    if (withPoint === undefined || withComma === undefined || withPoint === withComma) return withPoint ?? withComma;

    const marks = this.shownMarks();
    if (marks.length === 1 && marks[0] === ',') return withComma;
    // Semicolons are what spreadsheets use where the decimal mark is a comma. Elsewhere a point is a point.
    if (marks.length === 1 || (marks.length === 0 && this.separator !== ';' && !wholeExpected && text.includes('.'))) {
      this.decimalMark = '.';
      return withPoint;
    }
    throw new Fault(
      'ambiguous_value',
      `${quote(text)} is ${withPoint} with locale=en-US and ${withComma} with locale=de-DE; set locale to say which`,
    );
  }
}

function markOf(locale: string): DecimalMark {
  try {
    if (Intl.NumberFormat.supportedLocalesOf(locale).length > 0)
      return /,/.test((1.5).toLocaleString(locale)) ? ',' : '.';
  } catch {
    // A malformed tag gets the same advice as an unknown one.
  }
  throw new GatewayError('invalid_option', `locale ${quote(locale)} is no language tag like en-US or de-DE`);
}

/** The marks that some cell can only be read by. */
export function marksShownBy(cells: string[]): DecimalMark[] {
  const marked = cells.filter((cell) => /[.,]/.test(cell)).map((cell) => cell.trim());
  const isShown = (mark: DecimalMark, other: DecimalMark): boolean =>
    marked.some((cell) => readWith(mark, cell) !== undefined && readWith(other, cell) === undefined);
  return (['.', ','] as const).filter((mark) => isShown(mark, mark === '.' ? ',' : '.'));
}

function readWith(mark: DecimalMark, text: string): string | undefined {
  const match = text.length > MAX_SPELLING_LENGTH ? null : SPELLINGS[mark].exec(text);
  if (match === null) return undefined;
  const [, sign, whole = '', , fraction = '', exponent = ''] = match;
  if (whole === '' && fraction === '') return undefined;
  const digits = whole.replace(/\D/g, '').replace(/^0+/, '') || '0';
  return `${sign === '' || sign === '+' ? '' : '-'}${digits}${fraction === '' ? '' : '.'}${fraction}${exponent}`;
}
