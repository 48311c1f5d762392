import { create } from '@bufbuild/protobuf';
import {
  type DescriptorProto,
  DescriptorProto_ExtensionRangeSchema,
  DescriptorProto_ReservedRangeSchema,
  DescriptorProtoSchema,
  Edition,
  type EnumDescriptorProto,
  type FieldDescriptorProto,
  FieldDescriptorProtoSchema,
  FieldDescriptorProto_Type as FieldType,
  FieldDescriptorProto_Label as Label,
  OneofDescriptorProtoSchema,
  SymbolVisibility as Visibility,
} from '@bufbuild/protobuf/wkt';
import { mapEntryName } from '../names.js';
import { SCALARS_BY_NAME } from '../scalars.js';
import { MAX_FIELD_NUMBER, MAX_INT32, MAX_MESSAGE_NESTING } from '../source-file.js';
import { parseBlock, parseBody, parseReserved, startElement } from './parse-block.js';
import { parseEnum } from './parse-enum.js';
import { acceptOptionList, acceptOptionStatement, parseOption, parseScalarLiteral } from './parse-options.js';
import type { ProtoTokens } from './tokens.js';

/** Where a field stands. */
interface Place {
  /** Takes the message that a group or a map declares. */
  messages: DescriptorProto[];
  /** The number of messages around the field. */
  depth: number;
  within: 'message' | 'oneof' | 'extend';
}

type TypeReference = { type: FieldType } | { typeName: string };

/** The descriptor repeats the options for each range. */
const MAX_RANGES_WITH_OPTIONS = 16;

const LABELS: ReadonlyMap<string, Label> = new Map([
  ['optional', Label.OPTIONAL],
  ['required', Label.REQUIRED],
  ['repeated', Label.REPEATED],
]);

const VISIBILITIES: ReadonlyMap<string, Visibility> = new Map([
  ['export', Visibility.VISIBILITY_EXPORT],
  ['local', Visibility.VISIBILITY_LOCAL],
]);

/** Takes a message or an enum if that comes next. */
export function acceptType(
  tokens: ProtoTokens,
  messages: DescriptorProto[],
  enums: EnumDescriptorProto[],
  depth: number,
): boolean {
  const visibility = tokens.file.proto.edition >= Edition.EDITION_2024 ? VISIBILITIES.get(tokens.text) : undefined;
  if (visibility) tokens.next();
  const marks = visibility && { visibility };
  if (tokens.accept('message')) messages.push(Object.assign(parseMessage(tokens, depth), marks));
  else if (tokens.accept('enum')) enums.push(Object.assign(parseEnum(tokens), marks));
  else return visibility ? tokens.expected('"message" or "enum"') : false;
  return true;
}

function parseMessage(tokens: ProtoTokens, depth: number): DescriptorProto {
  const message = startElement(tokens, DescriptorProtoSchema);
  message.name = tokens.identifier('a message name');
  parseMessageBody(tokens, message, depth + 1);
  return message;
}

/** Parses what follows `extend`. */
export function parseExtend(
  tokens: ProtoTokens,
  extensions: FieldDescriptorProto[],
  messages: DescriptorProto[],
  depth: number,
): void {
  const { at } = tokens;
  const extendee = tokens.reference('a message name');
  const before = extensions.length;
  parseBlock(tokens, () => {
    extensions.push(Object.assign(parseField(tokens, { messages, depth, within: 'extend' }), { extendee }));
  });
  if (extensions.length === before) tokens.fail('an "extend" block needs at least one field', at);
}

function parseMessageBody(tokens: ProtoTokens, message: DescriptorProto, depth: number): void {
  if (depth > MAX_MESSAGE_NESTING) tokens.fail(`messages nest deeper than ${MAX_MESSAGE_NESTING}`);
  const messages = message.nestedType;
  parseBody(tokens, message, () => {
    if (acceptType(tokens, messages, message.enumType, depth)) return;
    if (tokens.accept('extend')) parseExtend(tokens, message.extension, messages, depth);
    else if (tokens.accept('oneof')) parseOneof(tokens, message, depth);
    else if (tokens.accept('extensions')) parseExtensionRanges(tokens, message);
    else if (tokens.accept('reserved')) {
      parseReserved(tokens, message.reservedName, () => {
        message.reservedRange.push(parseRange(tokens, startElement(tokens, DescriptorProto_ReservedRangeSchema)));
      });
    } else message.field.push(parseField(tokens, { messages, depth, within: 'message' }));
  });
  addSyntheticOneofs(message);
}

function parseOneof(tokens: ProtoTokens, message: DescriptorProto, depth: number): void {
  const oneof = startElement(tokens, OneofDescriptorProtoSchema);
  oneof.name = tokens.identifier('a oneof name');
  const oneofIndex = message.oneofDecl.push(oneof) - 1;
  parseBlock(tokens, () => {
    if (acceptOptionStatement(tokens, oneof)) return;
    const field = parseField(tokens, { messages: message.nestedType, depth, within: 'oneof' });
    message.field.push(Object.assign(field, { oneofIndex }));
  });
}

/** A descriptor puts each proto3 `optional` field in a oneof of its own. */
function addSyntheticOneofs(message: DescriptorProto): void {
  const optionals = message.field.filter((field) => field.proto3Optional);
  if (optionals.length === 0) return;
  const taken = new Set([...message.field, ...message.oneofDecl].map(({ name }) => name));
  for (const field of optionals) {
    let name = field.name.startsWith('_') ? field.name : `_${field.name}`;
    while (taken.has(name)) name = `X${name}`;
    // A repeated field name is refused later; counting it here would make each repeat search longer.
    if (name.length - field.name.length < 8) taken.add(name);
    field.oneofIndex = message.oneofDecl.push(create(OneofDescriptorProtoSchema, { name })) - 1;
  }
}

function parseExtensionRanges(tokens: ProtoTokens, message: DescriptorProto): void {
  const firstIndex = message.extensionRange.length;
  do message.extensionRange.push(parseRange(tokens, startElement(tokens, DescriptorProto_ExtensionRangeSchema)));
  while (tokens.accept(','));
  const ranges = message.extensionRange.slice(firstIndex);
  acceptOptionList(tokens, () => parseOption(tokens, ranges));
  const statements = tokens.file.options.get(ranges);
  if (statements && ranges.length > MAX_RANGES_WITH_OPTIONS) {
    tokens.fail(`at most ${MAX_RANGES_WITH_OPTIONS} ranges can share options; split the statement`);
  }
  if (statements) for (const range of ranges) tokens.file.options.set(range, statements);
  tokens.expect(';');
}

function parseRange<Range extends { start: number; end: number }>(tokens: ProtoTokens, range: Range): Range {
  const parseNumber = (): number => tokens.integer('a field number', MAX_INT32 - 1);
  range.start = parseNumber();
  range.end = range.start + 1;
  if (tokens.accept('to')) range.end = (tokens.accept('max') ? MAX_FIELD_NUMBER : parseNumber()) + 1;
  return range;
}

function parseField(tokens: ProtoTokens, place: Place): FieldDescriptorProto {
  const field = startElement(tokens, FieldDescriptorProtoSchema, { label: Label.OPTIONAL });
  const { at } = tokens;
  const labelled = acceptLabel(tokens, field, place);
  const isGroup = tokens.accept('group');
  const type = isGroup ? { type: FieldType.GROUP } : parseType(tokens);
  const isMap = 'typeName' in type && type.typeName === 'map' && tokens.accept('<');
  if (isMap && labelled) tokens.fail('a map field takes no "optional", "required" or "repeated"', at);
  if (isMap && place.within !== 'message') tokens.fail(`a map field cannot stand inside "${place.within}"`, at);
  if (!isMap && !labelled && place.within !== 'oneof' && tokens.file.proto.syntax === '') {
    const cure = 'for proto3, start the file with syntax = "proto3";';
    tokens.fail(`a proto2 field needs "optional", "required" or "repeated"; ${cure}`, at);
  }
  const entryFields = isMap ? parseMapTypes(tokens) : undefined;

  const declared = isMap || isGroup ? startElement(tokens, DescriptorProtoSchema) : undefined;
  field.name = tokens.identifier('a field name');
  tokens.expect('=');
  field.number = tokens.integer('a field number', MAX_INT32);
  acceptOptionList(tokens, () => parseFieldOption(tokens, field));

  if (!isMap) Object.assign(field, type);
  if (declared) place.messages.push(declared);
  if (declared && entryFields) declareMapEntry(tokens, field, declared, entryFields);
  if (declared && isGroup) parseGroup(tokens, field, declared, place.depth);
  else tokens.expect(';');
  return field;
}

function acceptLabel(tokens: ProtoTokens, field: FieldDescriptorProto, place: Place): boolean {
  const label = LABELS.get(tokens.text);
  if (label === undefined) return false;
  const { syntax } = tokens.file.proto;
  if (place.within === 'oneof') tokens.fail(`a field of a oneof cannot be "${tokens.text}"`);
  if (syntax === 'editions' && label !== Label.REPEATED) {
    tokens.fail(`editions have no "${tokens.text}"; set features.field_presence instead`);
  }
  field.label = label;
  if (syntax === 'proto3' && label === Label.OPTIONAL) field.proto3Optional = true;
  tokens.next();
  return true;
}

function parseType(tokens: ProtoTokens): TypeReference {
  const scalar = SCALARS_BY_NAME.get(tokens.text);
  if (!scalar) return { typeName: tokens.reference('a type') };
  tokens.next();
  return { type: scalar.type };
}

function parseMapTypes(tokens: ProtoTokens): FieldDescriptorProto[] {
  return [',', '>'].map((closing, index) => {
    const init = { name: index === 0 ? 'key' : 'value', number: index + 1, label: Label.OPTIONAL };
    const field = Object.assign(startElement(tokens, FieldDescriptorProtoSchema, init), parseType(tokens));
    tokens.expect(closing);
    return field;
  });
}

function declareMapEntry(
  { file }: ProtoTokens,
  field: FieldDescriptorProto,
  entry: DescriptorProto,
  entryFields: FieldDescriptorProto[],
): void {
  entry.name = mapEntryName(field.name);
  entry.field = entryFields;
  field.label = Label.REPEATED;
  field.typeName = entry.name;
  file.impliedEntries.add(entry);
  const features = file.options.get(field)?.filter(({ path: [first] }) => first?.text === 'features');
  if (features?.length) for (const entryField of entryFields) file.options.set(entryField, features);
}

function parseGroup(tokens: ProtoTokens, field: FieldDescriptorProto, group: DescriptorProto, depth: number): void {
  if (!/^[A-Z]/.test(field.name)) tokens.fail('the name of a group must start with a capital letter');
  group.name = field.name;
  field.typeName = group.name;
  field.name = group.name.toLowerCase();
  parseMessageBody(tokens, group, depth + 1);
}

/** `default` and `json_name` look like options, but are parts of the field itself. */
function parseFieldOption(tokens: ProtoTokens, field: FieldDescriptorProto): void {
  if (tokens.accept('default')) {
    if (tokens.file.defaults.has(field)) tokens.fail('"default" is set twice');
    tokens.expect('=');
    tokens.file.defaults.set(field, parseScalarLiteral(tokens));
  } else if (tokens.accept('json_name')) {
    if (Object.hasOwn(field, 'jsonName')) tokens.fail('"json_name" is set twice');
    tokens.expect('=');
    field.jsonName = tokens.string('a JSON name in quotes');
  } else parseOption(tokens, field);
}
