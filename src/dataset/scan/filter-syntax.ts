import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { type Condition, EQUAL, GREATER, LESS } from '../../codec/dataset/row-filter.js';
import { type Lexicon, Tokens } from '../../schema/tokens.js';

export interface FilterLiteral {
  /** No text parses to a `digest`, which is a salt and a value's digest with a space between. */
  kind: 'number' | 'text' | 'boolean' | 'hash' | 'digest';
  text: string;
}

export type Comparison = { column: string[] } & (
  | { op: 'null' | 'not-null' }
  | { op: 'compare'; accepts: number; literal: FilterLiteral }
);

export type ParsedFilter = Condition<Comparison>;

const MAX_TOKENS = 5000;
const MAX_NESTING = 50;
const ANY_ORDER = LESS | EQUAL | GREATER;
const OPERATORS = new Map([
  ['=', EQUAL],
  ['==', EQUAL],
  ['!=', LESS | GREATER],
  ['<>', LESS | GREATER],
  ['<', LESS],
  ['<=', LESS | EQUAL],
  ['>', GREATER],
  ['>=', GREATER | EQUAL],
]);
const NUMBER = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?$/i;
const NAME = /^(?:[\p{L}_][\p{L}\p{N}_]*|`.+`)$/su;
const FILTER: Lexicon = {
  blank: /\s+/y,
  token: /(?:'[^']*')+|(?:"[^"]*")+|`[^`]*`|[\p{L}_][\p{L}\p{N}_]*|[-+]?\.?\d[-+:.\w]*|[<>!=]=|<>|\S/uy,
  ignoresCase: true,
};
const QUOTED = /^['"]./s;
const HASH_CALL_OR_TOKEN = new RegExp(
  String.raw`hash\s*\(\s*((?:'[^']*')+|(?:"[^"]*")+)\s*\)|${FILTER.token.source}`,
  'giu',
);
const SHOWN_CONTEXT = 40;

/** Parses the part of SQL's WHERE that compares columns with constants. NOT is worked into what it negates. */
export function parseFilter(text: string): ParsedFilter {
  if (text.split(FILTER.token, MAX_TOKENS + 2).length > MAX_TOKENS + 1)
    throw new GatewayError('invalid_option', `filter has over ${MAX_TOKENS} words`);
  return new FilterParser(text, FILTER, (cause, at) => {
    const before = text.slice(0, at).trim().slice(-SHOWN_CONTEXT);
    return new GatewayError('invalid_option', `filter: ${cause}${before && ` after ${quote(before)}`}`);
  }).parse();
}

/** A filter that parses, with a text in place of each `hash('…')`. `hash` must give no quote. */
export function replaceHashCalls(filter: string, hash: (text: string) => string): string {
  return filter.replace(HASH_CALL_OR_TOKEN, (token, clear?: string) => (clear ? `'${hash(unquoted(clear))}'` : token));
}

function unquoted(token: string): string {
  const mark = token.charAt(0);
  return token.slice(1, -1).replaceAll(mark + mark, mark);
}

class FilterParser extends Tokens {
  parse(): Condition<Comparison> {
    const condition = this.disjunction(false, 0);
    return this.text === '' ? condition : this.expected('AND, OR or the end');
  }

  private disjunction(negated: boolean, depth: number): Condition<Comparison> {
    const conjunction = (): Condition<Comparison> => this.joined('and', negated, () => this.term(negated, depth));
    return this.joined('or', negated, conjunction);
  }

  private joined(word: 'and' | 'or', negated: boolean, term: () => Condition<Comparison>): Condition<Comparison> {
    const terms = [term()];
    while (this.accept(word)) terms.push(term());
    return join(word, negated, terms);
  }

  private term(negated: boolean, depth: number): Condition<Comparison> {
    if (depth > MAX_NESTING) throw new GatewayError('invalid_option', `filter nests deeper than ${MAX_NESTING}`);
    if (this.accept('not')) return this.term(!negated, depth + 1);
    if (!this.accept('(')) return this.comparison(negated);
    const inner = this.disjunction(negated, depth + 1);
    this.expect(')');
    return inner;
  }

  private comparison(outerNegated: boolean): Condition<Comparison> {
    const column = [this.name()];
    while (this.accept('.')) column.push(this.name());
    const is = this.accept('is');
    const negated = this.accept('not') !== outerNegated;
    if (is) {
      this.expect('null');
      return { column, op: negated ? 'not-null' : 'null' };
    }
    const compare = (accepts: number): Comparison => {
      return { column, op: 'compare', accepts: negated ? ANY_ORDER ^ accepts : accepts, literal: this.literal() };
    };
    if (this.accept('between')) {
      const low = compare(GREATER | EQUAL);
      this.expect('and');
      return join('and', negated, [low, compare(LESS | EQUAL)]);
    }
    if (this.accept('in')) {
      this.expect('(');
      const terms = [compare(EQUAL)];
      while (this.accept(',')) terms.push(compare(EQUAL));
      this.expect(')');
      return join('or', negated, terms);
    }
    const accepts = OPERATORS.get(this.text);
    if (accepts === undefined) this.expected('=, !=, <, <=, >, >=, IN, BETWEEN or IS NULL');
    this.next();
    return compare(accepts);
  }

  private name(): string {
    return this.takeMatching(NAME, "a column's name (in backticks if it is unusual)").replaceAll('`', '');
  }

  private literal(): FilterLiteral {
    if (this.accept('hash')) {
      this.expect('(');
      const text = unquoted(this.takeMatching(QUOTED, "text in 'single quotes'"));
      this.expect(')');
      return { kind: 'hash', text };
    }
    // SQL's DATE '2026-03-01': the column's type says as much.
    if (!this.accept('date')) this.accept('timestamp');
    const token = this.text;
    let literal: FilterLiteral;
    if (QUOTED.test(token)) literal = { kind: 'text', text: unquoted(token) };
    else if (NUMBER.test(token)) literal = { kind: 'number', text: token };
    else if (/^(?:true|false)$/i.test(token)) literal = { kind: 'boolean', text: token.toLowerCase() };
    else if (/^null$/i.test(token)) this.expected('a value (for null, write IS NULL or IS NOT NULL)');
    else this.expected("a number, true, false, or text or a date in 'single quotes'");
    this.next();
    return literal;
  }
}

function join(word: 'and' | 'or', negated: boolean, terms: Condition<Comparison>[]): Condition<Comparison> {
  if (terms.length === 1) return terms[0] as Condition<Comparison>;
  return { op: (word === 'and') === negated ? 'or' : 'and', terms };
}
