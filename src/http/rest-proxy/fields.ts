import { didYouMean, quote } from '../../base/hints.js';
import { Char } from '../../codec/json/tokens.js';
import { bomLength, skipSpace } from '../../pipeline/bytes.js';
import { MAX_NUMBER } from '../../registry/protocol.js';
import { parseJsonBody } from '../json-body.js';
import { ProxyError } from './errors.js';
import { childrenOf } from './json-text.js';

const NULL = Buffer.from('null');

/** The members of one object of a request. A null counts as absent, and an unknown name is refused. */
export class Fields<Name extends string> {
  readonly #texts = new Map<string, Buffer>();

  /** `text` is valid JSON. `what` names the object in errors. */
  constructor(
    text: Buffer,
    names: readonly Name[],
    private readonly what: string,
  ) {
    if (text[skipSpace(text, bomLength(text), text.length)] !== Char.OpenBrace) {
      throw new ProxyError(`expected ${what} to be an object`);
    }
    const children = childrenOf(text);
    for (let index = 0; index < children.length; index += 2) {
      const name = JSON.parse(String(children[index]));
      if (!names.includes(name))
        throw new ProxyError(`${what} has the unknown member ${quote(name)}${didYouMean(name, names)}`);
      if (this.#texts.has(name)) throw new ProxyError(`${what} has ${name} twice`);
      this.#texts.set(name, children[index + 1] as Buffer);
    }
  }

  /** Checks the syntax of a request first. */
  static parse<Name extends string>(text: Buffer, names: readonly Name[], what: string): Fields<Name> {
    parseJsonBody(text);
    return new Fields(text, names, what);
  }

  /** The member's JSON text. */
  json(name: Name): Buffer | undefined {
    const text = this.#texts.get(name);
    return text?.equals(NULL) ? undefined : text;
  }

  string(name: Name): string | undefined {
    const text = this.json(name);
    return text && stringOf(text, `${name} of ${this.what}`);
  }

  keyword<Word extends string>(name: Name, words: readonly Word[]): Word | undefined {
    const given = this.string(name)?.toUpperCase();
    const word = words.find((candidate) => candidate === given);
    if (given === undefined || word !== undefined) return word;
    throw new ProxyError(`expected ${name} of ${this.what} to be one of ${words.join(', ')}, found ${quote(given)}`);
  }

  integer(name: Name): number | undefined {
    const text = this.json(name);
    return text && integerOf(text.toString().replace(/^"(.*)"$/, '$1'), `${name} of ${this.what}`);
  }

  list(name: Name): Buffer[] {
    const text = this.json(name);
    if (text === undefined) return [];
    if (text[0] !== Char.OpenBracket) throw new ProxyError(`expected ${name} of ${this.what} to be an array`);
    return childrenOf(text);
  }
}

export function stringOf(text: Buffer, what: string): string {
  const value = text[0] === Char.Quote ? (JSON.parse(text.toString()) as string) : undefined;
  if (value?.isWellFormed()) return value;
  throw new ProxyError(`expected ${what} to be a string of Unicode text`);
}

export function integerOf(digits: string, what: string): number {
  if (/^\d{1,10}$/.test(digits) && Number(digits) <= MAX_NUMBER) return Number(digits);
  throw new ProxyError(`expected ${what} to be a whole number from 0 to ${MAX_NUMBER}, found ${quote(digits)}`);
}

export function base64Of(text: Buffer, what: string): Buffer {
  const digits = stringOf(text, what);
  const bytes = Buffer.from(digits, 'base64');
  // Node passes over whatever is not base64, which would publish other bytes than were meant.
  const unpadded = digits.replace(/={1,2}$/, '');
  if (/^[\w+/-]*$/.test(unpadded) && unpadded.length % 4 !== 1) return bytes;
  throw new ProxyError(`expected ${what} to be base64, found ${quote(digits)}`);
}
