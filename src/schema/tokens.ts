import { GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';

/** The line and column at an index of a text, for errors. */
export function describePosition(text: string, index: number): string {
  const before = text.slice(0, index);
  return `line ${before.split('\n').length}, column ${before.length - before.lastIndexOf('\n')}`;
}

/**
 * The pattern of a quoted string with backslash escapes, closed or not. It ends at a quote after an even number of
 * backslashes: the usual pattern, a repeat for each escape, runs out of stack on a string with very many.
 */
export function quoted(mark: string): string {
  return String.raw`${mark}[\s\S]*?(?:(?<!\\)(?:\\\\)*${mark}|$)`;
}

export interface Lexicon {
  /** Sticky. One run of spaces, or one comment. */
  blank: RegExp;
  /** Sticky. One token; it must match any character that is not blank. */
  token: RegExp;
  ignoresCase?: boolean;
  /** What is wrong with a token or a blank, if anything. */
  faultIn?(text: string): string | undefined;
}

export type Refuser = (cause: string, at: number) => GatewayError;

export function refuserOf(language: string, text: string): Refuser {
  return (cause, at) =>
    new GatewayError('invalid_schema', `at ${describePosition(text, at)} of the ${language}: ${cause}`);
}

/** A cursor over the tokens of a small language: Avro IDL, Spark DDL, `.proto` or a filter. */
export class Tokens {
  /** The current token as it is written: empty at the end. */
  text = '';
  /** Its offset. */
  at = 0;
  previousEnd = 0;
  /** The last doc comment between the previous token and this one. */
  docComment: string | undefined;

  constructor(
    private readonly input: string,
    private readonly lexicon: Lexicon,
    private readonly refuse: Refuser,
  ) {
    this.next();
  }

  /** Moves on, and returns the token that it leaves. */
  next(): string {
    const previous = this.text;
    this.at += previous.length;
    this.previousEnd = this.at;
    this.docComment = undefined;
    for (let blank = this.match(this.lexicon.blank); blank !== ''; blank = this.match(this.lexicon.blank)) {
      this.at += blank.length;
      if (blank.length > 4 && blank.startsWith('/**')) this.docComment = blank;
    }
    this.text = this.match(this.lexicon.token);
    return previous;
  }

  /** The text from the current token on. */
  rest(): string {
    return this.input.slice(this.at);
  }

  is(token: string): boolean {
    return (this.lexicon.ignoresCase ? this.text.toLowerCase() : this.text) === token;
  }

  /** Takes the current token when it is this one. */
  accept(token: string): boolean {
    if (!this.is(token)) return false;
    this.next();
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.expected(describeToken(token));
  }

  takeMatching(pattern: RegExp, what: string): string {
    return pattern.test(this.text) ? this.next() : this.expected(what);
  }

  /** Items between commas, up to and with `close`. */
  list<Item>(close: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.accept(close)) {
      items.push(readItem());
      if (!this.is(close) && !this.accept(',')) this.expected(`"," or ${describeToken(close)}`);
    }
    return items;
  }

  fail(cause: string, at: number = this.at): never {
    throw this.refuse(cause, at);
  }

  expected(what: string, hint = ''): never {
    return this.fail(`expected ${what}, found ${describeToken(this.text)}${hint}`);
  }

  private match(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.input)) return '';
    const matched = this.input.slice(this.at, pattern.lastIndex);
    const fault = this.lexicon.faultIn?.(matched);
    return fault === undefined ? matched : this.fail(fault);
  }
}

function describeToken(token: string): string {
  return token === '' ? 'the end of the text' : quote(token);
}
