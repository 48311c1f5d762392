import { isUtf8 } from 'node:buffer';
import { FieldDescriptorProto_Type as FieldType } from '@bufbuild/protobuf/wkt';
import { didYouMean } from '../../../base/hints.js';
import { shortestFloat } from '../../float.js';
import { SCALARS_BY_TYPE } from '../scalars.js';
import { invalidSchema, MAX_INT32, type ProtoLiteral, type SourceFile } from '../source-file.js';
import { escapeBytes, unescapeBytes } from '../text/strings.js';
import type { Enum, ProtoField, ScalarValue } from './declarations.js';
import { isClosed, isRepeated } from './features.js';

/** The text format, used inside braces, allows more spellings than the rest of a file. */
export type LiteralNotation = 'proto' | 'text format';

const BOOLEANS: Record<LiteralNotation, Record<string, boolean>> = {
  proto: { true: true, false: false },
  'text format': { true: true, True: true, t: true, 1: true, false: false, False: false, f: false, 0: false },
};

/** The value that a literal gives a field that is no message. */
export function scalarValue(
  file: SourceFile,
  field: ProtoField,
  literal: ProtoLiteral,
  notation: LiteralNotation,
): ScalarValue {
  const refuse = (what: string): never => {
    throw invalidSchema(file, literal.at, `the value of ${field.fullName} must be ${what}`);
  };
  if (field.type?.kind === 'enum') {
    const hint = literal.kind === 'identifier' ? didYouMean(literal.text, field.type.numbers.keys()) : '';
    return enumValue(field.type, literal, notation) ?? refuse(`a value of the enum ${field.type.fullName}${hint}`);
  }
  const { name, range } = SCALARS_BY_TYPE.get(field.proto.type) ?? refuse('a message in braces');
  if (range) return integerValue(literal, ...range) ?? refuse(`an integer from ${range[0]} to ${range[1]}`);
  if (name === 'float' || name === 'double') return floatValue(literal, notation) ?? refuse('a number');
  if (name === 'bool') return booleanValue(literal, notation) ?? refuse('true or false');
  if (literal.kind !== 'string') return refuse('a string in quotes');
  return name === 'bytes' || isUtf8(literal.bytes) ? literal.bytes : refuse('valid UTF-8');
}

function integerValue(literal: ProtoLiteral, min: bigint, max: bigint): bigint | undefined {
  if (literal.kind !== 'integer' || (literal.negative && min === 0n)) return undefined;
  const value = literal.negative ? -literal.magnitude : literal.magnitude;
  return value >= min && value <= max ? value : undefined;
}

function floatValue(literal: ProtoLiteral, notation: LiteralNotation): number | undefined {
  if (literal.kind === 'float') return literal.value;
  if (literal.kind !== 'integer' && literal.kind !== 'identifier') return undefined;
  const sign = literal.negative ? -1 : 1;
  if (literal.kind === 'integer') {
    return literal.decimal || notation === 'proto' ? sign * Number(literal.magnitude) : undefined;
  }
  const word = notation === 'proto' ? literal.text : literal.text.toLowerCase().replace(/^infinity$/, 'inf');
  if (word === 'inf') return sign * Number.POSITIVE_INFINITY;
  return word === 'nan' ? Number.NaN : undefined;
}

function booleanValue(literal: ProtoLiteral, notation: LiteralNotation): boolean | undefined {
  if ((literal.kind !== 'identifier' && literal.kind !== 'integer') || literal.negative) return undefined;
  const word = literal.kind === 'identifier' ? literal.text : String(literal.magnitude);
  return Object.hasOwn(BOOLEANS[notation], word) ? BOOLEANS[notation][word] : undefined;
}

function enumValue(type: Enum, literal: ProtoLiteral, notation: LiteralNotation): bigint | undefined {
  if (literal.kind === 'identifier') {
    const number = literal.negative ? undefined : type.numbers.get(literal.text);
    return number === undefined ? undefined : BigInt(number);
  }
  const number = notation === 'proto' ? undefined : integerValue(literal, BigInt(-MAX_INT32 - 1), BigInt(MAX_INT32));
  return isClosed(type) && !type.names.has(Number(number)) ? undefined : number;
}

/** A floating-point number as both `.proto` text and descriptors spell it. */
export function printFloat(number: number, { proto }: ProtoField): string {
  const isFloat = proto.type === FieldType.FLOAT;
  const value = isFloat ? Math.fround(number) : number;
  if (Object.is(value, -0)) return '-0';
  return String(isFloat ? shortestFloat(value) : value)
    .replace('Infinity', 'inf')
    .replace('NaN', 'nan');
}

/** Checks a field's default, if it has one, and leaves it in the descriptor in one spelling for each value. */
export function settleDefault(field: ProtoField): void {
  const { file, proto } = field;
  const literal = Object.hasOwn(proto, 'defaultValue') ? descriptorDefault(field) : file.defaults.get(proto);
  if (!literal) return;
  if (file.proto.syntax === 'proto3') throw invalidSchema(file, proto, 'proto3 fields cannot have a default');
  if (isRepeated(field) || field.type?.kind === 'message') {
    throw invalidSchema(file, proto, 'repeated fields and messages cannot have a default');
  }
  const value = scalarValue(file, field, literal, 'proto');
  if (field.type && literal.kind === 'identifier') proto.defaultValue = literal.text;
  else if (typeof value === 'number') proto.defaultValue = printFloat(value, field);
  else if (typeof value === 'object' && proto.type === FieldType.BYTES) {
    proto.defaultValue = escapeBytes(value);
  } else proto.defaultValue = value.toString();
}

function descriptorDefault({ file, proto, fullName }: ProtoField): ProtoLiteral {
  const text = proto.defaultValue;
  const name = SCALARS_BY_TYPE.get(proto.type)?.name;
  if (name === 'string' || name === 'bytes') {
    const bytes = name === 'string' ? Buffer.from(text) : unescapeBytes(text);
    if (!bytes) throw invalidSchema(file, proto, `the default of ${fullName} holds an unknown escape`);
    return { at: 0, kind: 'string', bytes };
  }
  const negative = text.startsWith('-');
  const unsigned = text.slice(negative ? 1 : 0);
  if (/^\d{1,20}$/.test(unsigned))
    return { at: 0, kind: 'integer', magnitude: BigInt(unsigned), negative, decimal: true };
  if (/^[\d.]/.test(unsigned) && !Number.isNaN(Number(text))) return { at: 0, kind: 'float', value: Number(text) };
  return { at: 0, kind: 'identifier', text: unsigned, negative };
}
