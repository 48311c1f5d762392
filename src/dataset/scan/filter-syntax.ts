import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { type Condition, EQUAL, GREATER, LESS } from '../../codec/dataset/row-filter.js';

export interface FilterLiteral {
  kind: 'number' | 'text' | 'boolean';
  text: string;
}

export type Comparison = { column: string[] } & (
  | { op: 'null' | 'not-null' }
  | { op: 'compare'; accepts: number; literal: FilterLiteral }
);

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
const TOKEN = /(?:'[^']*')+|(?:"[^"]*")+|`[^`]*`|[\p{L}_][\p{L}\p{N}_]*|[-+]?\.?\d[-+:.\w]*|[<>!=]=|<>|\S/gu;

/** Parses the part of SQL's WHERE that compares columns with constants. NOT is worked into what it negates. */
export function parseFilter(text: string): Condition<Comparison> {
  const tokens = text.match(TOKEN) ?? [];
  if (tokens.length > MAX_TOKENS) throw new GatewayError('invalid_option', `filter has over ${MAX_TOKENS} words`);
  return new FilterParser(tokens).parse();
}

class FilterParser {
  private next = 0;

  constructor(private readonly tokens: string[]) {}

  parse(): Condition<Comparison> {
    const condition = this.disjunction(false, 0);
    if (this.next < this.tokens.length) throw this.expected('AND, OR or the end');
    return condition;
  }

  private disjunction(negated: boolean, depth: number): Condition<Comparison> {
    const conjunction = (): Condition<Comparison> => this.list('and', negated, () => this.term(negated, depth));
    return this.list('or', negated, conjunction);
  }

  private list(word: 'and' | 'or', negated: boolean, term: () => Condition<Comparison>): Condition<Comparison> {
    const terms = [term()];
    while (this.take(word)) terms.push(term());
    return join(word, negated, terms);
  }

  private term(negated: boolean, depth: number): Condition<Comparison> {
    if (depth > MAX_NESTING) throw new GatewayError('invalid_option', `filter nests deeper than ${MAX_NESTING}`);
    if (this.take('not')) return this.term(!negated, depth + 1);
    if (!this.take('(')) return this.comparison(negated);
    const inner = this.disjunction(negated, depth + 1);
    this.require(')');
    return inner;
  }

  private comparison(outerNegated: boolean): Condition<Comparison> {
    const column = [this.name()];
    while (this.take('.')) column.push(this.name());
    const is = this.take('is');
    const negated = this.take('not') !== outerNegated;
    if (is) {
      this.require('null');
      return { column, op: negated ? 'not-null' : 'null' };
    }
    const compare = (accepts: number): Comparison => {
      return { column, op: 'compare', accepts: negated ? ANY_ORDER ^ accepts : accepts, literal: this.literal() };
    };
    if (this.take('between')) {
      const low = compare(GREATER | EQUAL);
      this.require('and');
      return join('and', negated, [low, compare(LESS | EQUAL)]);
    }
    if (this.take('in')) {
      this.require('(');
      const terms = [compare(EQUAL)];
      while (this.take(',')) terms.push(compare(EQUAL));
      this.require(')');
      return join('or', negated, terms);
    }
    const accepts = OPERATORS.get(this.peek());
    if (accepts === undefined) throw this.expected('=, !=, <, <=, >, >=, IN, BETWEEN or IS NULL');
    this.next++;
    return compare(accepts);
  }

  private name(): string {
    const token = this.peek();
    if (!NAME.test(token)) throw this.expected("a column's name (in backticks if it is unusual)");
    this.next++;
    return token.replaceAll('`', '');
  }

  private literal(): FilterLiteral {
    // SQL's DATE '2026-03-01': the column's type says as much.
    if (!this.take('date')) this.take('timestamp');
    const token = this.peek();
    const [mark = ''] = token;
    let literal: FilterLiteral;
    if (/^['"]./s.test(token)) literal = { kind: 'text', text: token.slice(1, -1).replaceAll(mark + mark, mark) };
    else if (NUMBER.test(token)) literal = { kind: 'number', text: token };
    else if (/^(?:true|false)$/i.test(token)) literal = { kind: 'boolean', text: token.toLowerCase() };
    else if (/^null$/i.test(token)) throw this.expected('a value (for null, write IS NULL or IS NOT NULL)');
    else throw this.expected("a number, true, false, or text or a date in 'single quotes'");
    this.next++;
    return literal;
  }

  private peek(): string {
    return this.tokens[this.next] ?? '';
  }

  private take(word: string): boolean {
    const found = this.peek().toLowerCase() === word;
    if (found) this.next++;
    return found;
  }

  private require(word: string): void {
    if (!this.take(word)) throw this.expected(word.toUpperCase());
  }

  private expected(what: string): GatewayError {
    const found = this.peek() === '' ? 'the end' : quote(this.peek());
    const place = this.next === 0 ? '' : ` after ${quote(this.tokens.slice(0, this.next).slice(-3).join(' '))}`;
    return new GatewayError('invalid_option', `filter: expected ${what}${place}, found ${found}`);
  }
}

function join(word: 'and' | 'or', negated: boolean, terms: Condition<Comparison>[]): Condition<Comparison> {
  if (terms.length === 1) return terms[0] as Condition<Comparison>;
  return { op: (word === 'and') === negated ? 'or' : 'and', terms };
}
