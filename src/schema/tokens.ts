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
  /** Names the language in errors. */
  language: string;
  /** Sticky. One run of spaces, or one comment. */
  blank: RegExp;
  /** Sticky. One token; it must match any character that is not blank. */
  token: RegExp;
  ignoresCase?: boolean;
}

/** A cursor over the tokens of a small schema language. */
export class Tokens {
  /** The token that comes next: empty at the end. */
  next = '';
  /** What the last doc comment before that token says. */
  doc: string | undefined;
  private start = 0;

  constructor(
    private readonly text: string,
    private readonly lexicon: Lexicon,
  ) {
    this.take();
  }

  take(): string {
    const taken = this.next;
    this.start += taken.length;
    this.doc = undefined;
    for (let blank = this.match(this.lexicon.blank); blank !== ''; blank = this.match(this.lexicon.blank)) {
      this.start += blank.length;
      if (/^\/\*\*[^/]/.test(blank))
        this.doc = blank
          .slice(3, -2)
          .replace(/^[ \t]*\* ?|\r/gm, '')
          .trim();
    }
    this.next = this.match(this.lexicon.token);
    return taken;
  }

  /** The text from the next token on. */
  rest(): string {
    return this.text.slice(this.start);
  }

  is(token: string): boolean {
    return (this.lexicon.ignoresCase ? this.next.toLowerCase() : this.next) === token;
  }

  /** Takes the next token when it is this one. */
  accept(token: string): boolean {
    if (!this.is(token)) return false;
    this.take();
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.fail(token === '' ? 'the end' : quote(token));
  }

  takeMatching(pattern: RegExp, what: string): string {
    return pattern.test(this.next) ? this.take() : this.fail(what);
  }

  /** Items between commas, up to and with `close`. */
  list<Item>(close: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.accept(close)) {
      items.push(readItem());
      if (!this.is(close) && !this.accept(',')) this.fail(`"," or ${close === '' ? 'the end' : quote(close)}`);
    }
    return items;
  }

  fail(expected: string, hint = ''): never {
    const found = this.next === '' ? 'the end' : quote(this.next);
    const place = `${describePosition(this.text, this.start)} of the ${this.lexicon.language}`;
    throw new GatewayError('invalid_schema', `at ${place}: expected ${expected}, found ${found}${hint}`);
  }

  private match(pattern: RegExp): string {
    pattern.lastIndex = this.start;
    return pattern.exec(this.text)?.[0] ?? '';
  }
}
