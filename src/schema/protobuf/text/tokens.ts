import { isUtf8 } from 'node:buffer';
import { quote } from '../../../base/hints.js';
import { type Lexicon, quoted, Tokens } from '../../tokens.js';
import { invalidSchema, type SourceFile } from '../source-file.js';
import { unescapeBytes } from './strings.js';

const NUMBER = /0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/.source;
const WHOLE_NUMBER = new RegExp(`^(?:${NUMBER})$`);
const INTEGER = /^(?:0[xX][\da-fA-F]+|0[0-7]*|[1-9]\d*)$/;
const CLOSED_STRING = /^(["'])[^\n\0]*?(?<!\\)(?:\\\\)*\1$/;

const PROTO: Lexicon = {
  blank: /[ \t\r\n\v\f]+|^\ufeff|\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/y,
  token: new RegExp(String.raw`[A-Za-z_]\w*|(?:${NUMBER})[\w.]*|${quoted('"')}|${quoted("'")}|.`, 'sy'),
  faultIn(matched) {
    const kind = kindOf(matched);
    if (kind === 'string') return CLOSED_STRING.test(matched) ? undefined : 'this string is not closed on its line';
    if (kind === 'float') {
      if (!WHOLE_NUMBER.test(matched)) return 'a number runs into the text after it';
      return /^0\d/.test(matched) ? 'a number that starts with 0 must be octal' : undefined;
    }
    if (kind !== 'symbol') return undefined;
    const code = matched.charCodeAt(0);
    if (matched.startsWith('/*')) {
      if (!matched.slice(2).endsWith('*/')) return 'this comment is never closed with "*/"';
      return matched.includes('/*', 2) ? 'a block comment cannot hold "/*"' : undefined;
    }
    if ((code >= 0x20 && code < 0x7f) || (code >= 9 && code <= 13) || code === 0xfeff) return undefined;
    const hex = code.toString(16).toUpperCase().padStart(4, '0');
    return `the character ${quote(matched)} (U+${hex}) may stand only in a string or a comment; use plain ASCII`;
  },
};

type Kind = 'identifier' | 'integer' | 'float' | 'string' | 'symbol' | 'end';

/** By character codes, since a pattern for each token makes parsing much slower. */
function kindOf(token: string): Kind {
  if (token === '') return 'end';
  const first = token.charCodeAt(0);
  if (first === 0x5f || ((first | 0x20) >= 0x61 && (first | 0x20) <= 0x7a)) return 'identifier';
  if (first === 0x22 || first === 0x27) return 'string';
  const isNumber = (first >= 0x30 && first <= 0x39) || (first === 0x2e && token.length > 1);
  if (!isNumber) return 'symbol';
  return INTEGER.test(token) ? 'integer' : 'float';
}

/** The tokens of a `.proto` text, and the names and literals that they make. */
export class ProtoTokens extends Tokens {
  readonly file: SourceFile;

  constructor(file: SourceFile) {
    // With lines that end in CR alone, the first comment would swallow the rest of the file.
    const input = file.text.trimEnd().includes('\n') ? file.text : file.text.replaceAll('\r', '\n');
    super(input, PROTO, (cause, at) => invalidSchema(file, at, cause));
    this.file = file;
  }

  get kind(): Kind {
    return kindOf(this.text);
  }

  identifier(what: string): string {
    return this.kind === 'identifier' ? this.next() : this.expected(what);
  }

  dottedName(what: string): string {
    let name = this.identifier(what);
    while (this.accept('.')) name += `.${this.identifier(what)}`;
    return name;
  }

  /** A name that may start from the root, with a dot. */
  reference(what: string): string {
    return (this.accept('.') ? '.' : '') + this.dottedName(what);
  }

  integer(what: string, max: number): number {
    if (this.kind !== 'integer') this.expected(what);
    const value = /^0\d/.test(this.text) ? Number.parseInt(this.text, 8) : Number(this.text);
    if (value > max) this.fail(`${quote(this.text)} is out of range for ${what}`);
    this.next();
    return value;
  }

  /** A string literal, joined with those that follow it. */
  bytes(what: string): Buffer {
    if (this.kind !== 'string') this.expected(what);
    const parts: Buffer[] = [];
    while (this.kind === 'string') {
      parts.push(unescapeBytes(this.text.slice(1, -1)) ?? this.fail('a string holds an unknown escape'));
      this.next();
    }
    return Buffer.concat(parts);
  }

  string(what: string): string {
    const { at } = this;
    const bytes = this.bytes(what);
    return isUtf8(bytes) ? bytes.toString() : this.fail(`${what} must be valid UTF-8`, at);
  }
}
