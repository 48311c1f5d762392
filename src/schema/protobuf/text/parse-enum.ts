import {
  type EnumDescriptorProto,
  EnumDescriptorProto_EnumReservedRangeSchema,
  EnumDescriptorProtoSchema,
  EnumValueDescriptorProtoSchema,
} from '@bufbuild/protobuf/wkt';
import { MAX_INT32 } from '../source-file.js';
import { parseBody, parseReserved, startElement } from './parse-block.js';
import { acceptOptionList, parseOption } from './parse-options.js';
import type { ProtoTokens } from './tokens.js';

/** Parses what follows `enum`. */
export function parseEnum(tokens: ProtoTokens): EnumDescriptorProto {
  const proto = startElement(tokens, EnumDescriptorProtoSchema);
  proto.name = tokens.identifier('an enum name');
  parseBody(tokens, proto, () => {
    if (tokens.accept('reserved')) parseReserved(tokens, proto.reservedName, () => parseRange(tokens, proto));
    else parseValue(tokens, proto);
  });
  return proto;
}

function parseValue(tokens: ProtoTokens, proto: EnumDescriptorProto): void {
  const value = startElement(tokens, EnumValueDescriptorProtoSchema);
  value.name = tokens.identifier('the name of an enum value');
  tokens.expect('=');
  value.number = parseNumber(tokens);
  acceptOptionList(tokens, () => parseOption(tokens, value));
  tokens.expect(';');
  proto.value.push(value);
}

function parseRange(tokens: ProtoTokens, proto: EnumDescriptorProto): void {
  const range = startElement(tokens, EnumDescriptorProto_EnumReservedRangeSchema);
  range.start = parseNumber(tokens);
  range.end = range.start;
  if (tokens.accept('to')) range.end = tokens.accept('max') ? MAX_INT32 : parseNumber(tokens);
  proto.reservedRange.push(range);
}

function parseNumber(tokens: ProtoTokens): number {
  const what = 'an enum number';
  return tokens.accept('-') ? 0 - tokens.integer(what, MAX_INT32 + 1) : tokens.integer(what, MAX_INT32);
}
