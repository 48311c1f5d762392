import {
  branchName,
  type EnumType,
  type FixedType,
  type PrimitiveType,
  type RecordType,
  shortName,
  type Type,
  type UnionType,
} from '../schema/model.js';
import { hasInfinities, isImplied, semanticTypeOf } from '../schema/semantic.js';
import { SLOT_WORDS } from './arena.js';
import { acceptedTokens, printedToken, TOKENS } from './json/tokens.js';
import { Literal } from './literal.js';
import { type Branch, Encoding, FieldNode, Kind, Node, Token, WireType } from './node.js';
import { wellKnownForm } from './protobuf/well-known.js';
import { semanticLayoutOf } from './semantic/layout.js';
import { NameTable, NumberTable } from './tables.js';

const KINDS: Record<Type['kind'], Kind> = {
  null: Kind.Null,
  boolean: Kind.Boolean,
  int: Kind.Int,
  long: Kind.Long,
  uint: Kind.Uint,
  ulong: Kind.Ulong,
  float: Kind.Float,
  double: Kind.Double,
  enum: Kind.Enum,
  bytes: Kind.Bytes,
  string: Kind.String,
  fixed: Kind.Fixed,
  record: Kind.Record,
  array: Kind.Array,
  map: Kind.Map,
  union: Kind.Union,
};

/** The form of each logical type, and its digits after the point. */
const LOGICAL_FORMS: Record<NonNullable<PrimitiveType['logical']>['name'], [Kind, number]> = {
  decimal: [Kind.Decimal, 0],
  'big-decimal': [Kind.BigDecimal, 0],
  uuid: [Kind.Uuid, 0],
  duration: [Kind.Duration, 0],
  date: [Kind.Date, 0],
  'time-millis': [Kind.Time, 3],
  'time-micros': [Kind.Time, 6],
  'time-nanos': [Kind.Time, 9],
  'timestamp-millis': [Kind.Timestamp, 3],
  'timestamp-micros': [Kind.Timestamp, 6],
  'timestamp-nanos': [Kind.Timestamp, 9],
  'local-timestamp-millis': [Kind.LocalTimestamp, 3],
  'local-timestamp-micros': [Kind.LocalTimestamp, 6],
  'local-timestamp-nanos': [Kind.LocalTimestamp, 9],
};

const ENCODINGS: Record<string, [Encoding, WireType]> = {
  boolean: [Encoding.Boolean, WireType.Varint],
  enum: [Encoding.Int32, WireType.Varint],
  int: [Encoding.Int32, WireType.Varint],
  uint: [Encoding.Uint32, WireType.Varint],
  long: [Encoding.Varint, WireType.Varint],
  ulong: [Encoding.Varint, WireType.Varint],
  'zigzag int': [Encoding.Zigzag32, WireType.Varint],
  'zigzag long': [Encoding.Zigzag64, WireType.Varint],
  'fixed int': [Encoding.Sfixed32, WireType.Fixed32],
  'fixed uint': [Encoding.Fixed32, WireType.Fixed32],
  'fixed long': [Encoding.Fixed64, WireType.Fixed64],
  'fixed ulong': [Encoding.Fixed64, WireType.Fixed64],
  float: [Encoding.Float, WireType.Fixed32],
  double: [Encoding.Fixed64, WireType.Fixed64],
  bytes: [Encoding.Bytes, WireType.Length],
  string: [Encoding.String, WireType.Length],
};

const AVRO_SIZES: Partial<Record<Type['kind'], number>> = { boolean: 1, float: 4, double: 8 };

const STRING: Type = { kind: 'string' };

const sharedTypes = new Map<string, Type>();

/** Equal primitive types, and equal unions of two, share one node, which keeps it in the processor's cache. */
function sharedType(type: Type): Type {
  const names = (type.kind === 'union' && type.branches.length === 2 ? type.branches : [type]).map(plainName);
  if (names.includes(undefined)) return type;
  const key = names.join();
  if (!sharedTypes.has(key)) sharedTypes.set(key, type);
  return sharedTypes.get(key)!;
}

function plainName(type: Type): string | undefined {
  const { kind } = type;
  const isMarked = 'logicalFault' in type || 'conflict' in type || semanticTypeOf(type) !== undefined;
  const isPlain = KINDS[kind] <= Kind.String && kind !== 'enum' && logicalName(type) === undefined && !isMarked;
  return isPlain ? encodingName(type) : undefined;
}

function encodingName(type: Type): string {
  return 'encoding' in type && type.encoding ? `${type.encoding} ${type.kind}` : type.kind;
}

const nodes = new WeakMap<Type, Node>();

/** The node of a type, compiled on first use and kept for as long as the type is. */
export function nodeOf(root: Type): Node {
  const known = nodes.get(root);
  if (known) return known;
  // This uses a queue and not recursion, since a chain of types may be longer than the call stack.
  const unlinked: Node[] = [];
  const child = (type: Type): Node => {
    const key = sharedType(type);
    let node = nodes.get(key);
    if (!node) {
      node = createNode(key);
      nodes.set(key, node);
      unlinked.push(node);
    }
    return node;
  };
  const node = child(root);
  for (const pending of unlinked) linkChildren(pending, child);
  return node;
}

function createNode(type: Type): Node {
  const node = new Node(KINDS[type.kind], type);
  [node.encoding, node.wireType] = ENCODINGS[encodingName(type)] ?? [Encoding.Message, WireType.Length];
  node.size = type.kind === 'fixed' ? type.size : (AVRO_SIZES[type.kind] ?? 0);
  if (type.kind === 'enum') addSymbols(node, type);
  node.hasLogicalFault = 'logicalFault' in type;
  if ('logical' in type) addLogicalType(node, type);
  if ('protobuf' in type && type.protobuf)
    node.form = wellKnownForm(type) ?? (type.kind === 'record' ? Kind.Message : Kind.Enum);
  node.accepts = acceptedTokens(node.form);
  if (node.form === Kind.Record && semanticTypeOf(type)) node.accepts |= acceptedTokens(Kind.Decimal);
  return node;
}

function addLogicalType(node: Node, { logical }: PrimitiveType | FixedType): void {
  if (!logical) return;
  [node.form, node.scale] = LOGICAL_FORMS[logical.name];
  node.isImplied = isImplied(node.type);
  node.hasInfinities = logical.name.includes('timestamp') && hasInfinities(node.type);
  if (logical.name === 'decimal') [node.precision, node.scale] = [logical.precision, logical.scale];
}

function addSymbols(node: Node, type: EnumType): void {
  const symbols = type.symbols.map((symbol, index) => [symbol, type.protobuf?.numbers[index] ?? index] as const);
  node.symbolByName = new NameTable(symbols);
  node.symbolText = new NumberTable(symbols.map(([symbol, number]) => [number, new Literal(JSON.stringify(symbol))]));
}

function linkChildren(node: Node, child: (type: Type) => Node): void {
  const { type } = node;
  if (type.kind === 'array') node.items = child(type.items);
  if (type.kind === 'map') [node.keys, node.items] = [child(type.keys ?? STRING), child(type.values)];
  if (type.kind === 'record') linkFields(node, type, child);
  if (type.kind === 'union') linkBranches(node, type, child);
  if (type.kind === 'record') node.parts = node.fields.map((field) => field.node);
  else node.parts = type.kind === 'map' ? [node.keys, node.items] : [node.items];
  node.partCount = node.parts.length;
  node.semantic = semanticLayoutOf(node);
}

function linkFields(node: Node, type: RecordType, child: (type: Type) => Node): void {
  const fields = type.fields.map((field, index) => new FieldNode(child(field.type), index * SLOT_WORDS, field));
  node.fields = fields;
  node.blockWords = fields.length * SLOT_WORDS;
  if (!type.protobuf) return;

  for (const fieldNode of fields) {
    const { type, protobuf } = fieldNode.field;
    fieldNode.wireType = protobuf?.delimited
      ? WireType.StartGroup
      : child(type.kind === 'array' ? type.items : type).wireType;
  }
  node.fieldsInNumberOrder = fields.toSorted((a, b) => a.number - b.number);
  node.fieldByNumber = new NumberTable(fields.map((field) => [field.number, field]));
  node.hasRequiredFields = fields.some(({ field }) => field.protobuf?.presence === 'required');
  node.unknownOffset = node.blockWords;
  const oneofOffsets = new Map<string, number>();
  for (const field of fields) {
    const oneof = field.field.protobuf?.oneof;
    if (oneof === undefined) continue;
    field.oneofOffset = oneofOffsets.get(oneof) ?? node.unknownOffset + (oneofOffsets.size + 1) * SLOT_WORDS;
    oneofOffsets.set(oneof, field.oneofOffset);
  }
  node.blockWords += (oneofOffsets.size + 1) * SLOT_WORDS;
}

function linkBranches(node: Node, type: UnionType, child: (type: Type) => Node): void {
  const members = type.branches.map(child);
  const printers = TOKENS.map((token) => members.filter((member) => printedToken(member.form) === token).length);
  const takers = TOKENS.map((token) => members.filter((member) => member.accepts & (1 << token)).length);
  const taken = new Set<string>();

  node.branches = members.map((member, index): Branch => {
    // Some real schemas repeat a primitive under different logical types.
    const name = (taken.has(branchName(member.type)) && logicalName(member.type)) || branchName(member.type);
    taken.add(name);
    const contested = TOKENS.filter(
      (token) => (token === printedToken(member.form) ? printers[token]! : takers[token]!) > 1,
    ).reduce((bits, token) => bits | (1 << token), 0);
    const isAlwaysWrapped = printers[printedToken(member.form)]! > 1;
    const mayBeWrapped = contested !== 0 || printedToken(member.form) === Token.Object;
    const opening = new Literal(`{${JSON.stringify(name)}:`);
    return { index, name, node: member, opening, isAlwaysWrapped, contested, mayBeWrapped };
  });

  const shortNames = new Map<string, Branch | undefined>();
  for (const branch of node.branches) {
    const name = shortName(branch.name);
    shortNames.set(name, shortNames.has(name) ? undefined : branch);
  }
  node.branchByName = new NameTable([
    ...node.branches.map((branch) => [branch.name, branch] as const),
    ...[...shortNames].flatMap(([name, branch]) => (branch ? [[name, branch] as const] : [])),
  ]);
  node.branchesByToken = TOKENS.map((token) => {
    const printsAsToken = (branch: Branch): number => Number(printedToken(branch.node.form) === token);
    return node.branches
      .filter((branch) => branch.node.accepts & (1 << token))
      .sort((a, b) => printsAsToken(b) - printsAsToken(a));
  });
  // An object may also be a wrapper that names a branch.
  node.soleBranchByToken = node.branchesByToken.map((branches, token) =>
    branches.length === 1 && token !== Token.Object ? branches[0] : undefined,
  );
  node.accepts = members.reduce((bits, member) => bits | member.accepts, node.accepts);
  node.nullBranch = members.findIndex((member) => member.kind === Kind.Null);
}

function logicalName(type: Type): string | undefined {
  return 'logical' in type ? type.logical?.name : undefined;
}
