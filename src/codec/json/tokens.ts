import { bytes } from '../arena.js';
import { Kind, Token } from '../node.js';

export const enum Char {
  Tab = 0x09,
  Newline = 0x0a,
  Return = 0x0d,
  Space = 0x20,
  Quote = 0x22,
  Plus = 0x2b,
  Comma = 0x2c,
  Minus = 0x2d,
  Point = 0x2e,
  Zero = 0x30,
  Colon = 0x3a,
  UpperT = 0x54,
  UpperZ = 0x5a,
  OpenBracket = 0x5b,
  Backslash = 0x5c,
  CloseBracket = 0x5d,
  LowerE = 0x65,
  LowerF = 0x66,
  LowerN = 0x6e,
  LowerS = 0x73,
  LowerT = 0x74,
  LowerU = 0x75,
  OpenBrace = 0x7b,
  CloseBrace = 0x7d,
}

/** The bit that tells a lower-case letter from its capital. */
export const CASE_BIT = 0x20;

export const TOKENS = [Token.Invalid, Token.Null, Token.Boolean, Token.Number, Token.String, Token.Array, Token.Object];

const FIRST_CHARACTERS = ['', 'n', 'tf', '-0123456789', '"', '[', '{'];
const TOKEN_BY_BYTE = new Uint8Array(256);
for (const token of TOKENS) for (const byte of Buffer.from(FIRST_CHARACTERS[token]!)) TOKEN_BY_BYTE[byte] = token;

export function tokenAt(position: number): Token {
  'use inline';
  return TOKEN_BY_BYTE[bytes[position]!]!;
}

/** The kind of JSON value that an Avro value of this form normally prints as. */
export function printedToken(form: Kind): Token {
  switch (form) {
    case Kind.Null:
      return Token.Null;
    case Kind.Boolean:
      return Token.Boolean;
    case Kind.Int:
    case Kind.Long:
    case Kind.Float:
    case Kind.Double:
      return Token.Number;
    case Kind.Array:
      return Token.Array;
    case Kind.Record:
    case Kind.Map:
    case Kind.Union:
    case Kind.Duration:
      return Token.Object;
    default:
      return Token.String;
  }
}

/** A bit for each kind of JSON value that may stand for an Avro value of this form. */
export function acceptedTokens(form: Kind): number {
  switch (form) {
    case Kind.Long:
    case Kind.Float:
    case Kind.Double:
    case Kind.Date:
    case Kind.Time:
    case Kind.Timestamp:
    case Kind.LocalTimestamp:
    case Kind.Decimal:
    case Kind.BigDecimal:
      return (1 << Token.Number) | (1 << Token.String);
    default:
      return 1 << printedToken(form);
  }
}
