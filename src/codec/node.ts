/** Types as the codec walks them: objects of one shape, with numbers to switch on and names already encoded. */

import { type Field, isNullable, type Type } from '../schema/model.js';
import { NUMBER_WORDS, SLOT_WORDS } from './arena.js';
import { Literal } from './literal.js';
import type { SemanticLayout } from './semantic/layout.js';
import { NameTable, NumberTable } from './tables.js';

/** How a value lies on the tape (up to `Union`), and how JSON spells it (all of them). */
export const enum Kind {
  Null,
  Boolean,
  Int,
  Long,
  Uint,
  Ulong,
  Float,
  Double,
  Enum,
  Bytes,
  String,
  Fixed,
  Record,
  Array,
  Map,
  Union,
  /** An Avro field that nothing will look at. Its one part is its real type. */
  Skipped,

  Date,
  Time,
  Timestamp,
  LocalTimestamp,
  Decimal,
  BigDecimal,
  Uuid,
  Duration,

  Message,
  /** A message that JSON spells as its only field: the wrappers, `Struct` and `ListValue`. */
  Wrapper,
  Value,
  NullValue,
  Any,
  FieldMask,
  TimestampMessage,
  DurationMessage,
}

/** How Protobuf encodes a value. */
export const enum Encoding {
  Varint,
  Int32,
  Uint32,
  Boolean,
  Zigzag32,
  Zigzag64,
  Fixed32,
  Sfixed32,
  Float,
  Fixed64,
  Bytes,
  String,
  Message,
}

export const enum WireType {
  Varint = 0,
  Fixed64 = 1,
  Length = 2,
  StartGroup = 3,
  EndGroup = 4,
  Fixed32 = 5,
}

/** The kinds of JSON value, as the first byte tells them. */
export const enum Token {
  Invalid,
  Null,
  Boolean,
  Number,
  String,
  Array,
  Object,
}

const NO_NAMES = new NameTable<never>([]);
const NO_NUMBERS = new NumberTable<never>([]);
const NO_TEXT = new Literal('');

/** A compiled type. The fields that every value needs come first, so that they share a line of the processor's cache. */
export class Node {
  /** How JSON spells the value: its logical or well-known type, else its kind. */
  form: Kind = Kind.Null;
  encoding = Encoding.Varint;
  wireType = WireType.Varint;
  /** Tape words for the fields. A message has further slots: one for its unknown fields, and one for each oneof. */
  blockWords = 0;
  unknownOffset = 0;
  /** What follows one another in Avro: a record's fields, an array's item, a map's key and value. */
  parts: Node[] = [];
  partCount = 0;
  hasRequiredFields = false;
  /** For a record or a text that stands for a decimal, a date or a time. */
  semantic: SemanticLayout | undefined = undefined;
  /** The bytes that its length took when it was last written as Protobuf. */
  lengthBytes = 1;
  /** The key that JSON input began with last time. */
  firstMemberIn: Member | undefined = undefined;
  firstJsonMember: Member | undefined = undefined;
  firstDeclaredMember: Member | undefined = undefined;
  fieldsInNumberOrder: FieldNode[] = [];
  fieldByNumber: NumberTable<FieldNode> = NO_NUMBERS;

  /** For skipping: the parts, with the fields of records in their place. Made on first use. */
  flatParts: Node[] | undefined = undefined;
  fields: FieldNode[] = [];
  memberByName: NameTable<Member> | undefined = undefined;

  /** Array: its items. Map: its values. */
  items: Node = this;
  keys: Node = this;
  /** Tape words for one such value in an array. */
  readonly itemWords: number;
  /** A bit for each `Token` that plain JSON may give this value as. */
  accepts = 0;

  /** Its bytes in Avro, for a type whose values all take the same. */
  size = 0;
  /** Decimal: its digits. */
  precision = 0;
  /** Decimal, time, timestamp: digits after the point. */
  scale = 0;
  /** Whether the schema gives it a logical type that is malformed. */
  hasLogicalFault = false;
  /** Whether its logical type is only implied, so that a sender may know just the underlying type. */
  isImplied = false;
  /** Timestamp: whether two of its numbers stand for the infinities. */
  hasInfinities = false;

  /** Enum: the index (Avro) or number (Protobuf) of each symbol, and the reverse as quoted JSON. */
  symbolByName: NameTable<number> = NO_NAMES;
  symbolText: NumberTable<Literal> = NO_NUMBERS;

  branches: Branch[] = [];
  branchByName: NameTable<Branch> = NO_NAMES;
  /** For each `Token`, the branches that may take it bare: first those that print as it. */
  branchesByToken: Branch[][] = [];
  /** For each `Token`, the branch that plain JSON can only mean by it, if there is one. */
  soleBranchByToken: (Branch | undefined)[] = [];
  /** The index of the null branch, or -1. */
  nullBranch = -1;

  constructor(
    readonly kind: Kind,
    readonly type: Type,
  ) {
    this.form = kind;
    this.itemWords = kind <= Kind.Enum ? NUMBER_WORDS : SLOT_WORDS;
  }
}

export class FieldNode {
  readonly number: number;
  /** Of one value, or of one item that is not packed. */
  wireType = WireType.Varint;
  /** Where the slot of the field's oneof lies in the block, or 0. */
  oneofOffset = 0;
  readonly hasPresence: boolean;
  readonly isExtension: boolean;
  readonly isPacked: boolean;

  readonly name: string;
  readonly jsonName: string;
  /** The default's JSON text; empty when there is none. */
  readonly defaultText: Literal;
  /** Whether an Avro field that JSON leaves out is null. */
  readonly defaultsToNull: boolean;

  constructor(
    readonly node: Node,
    /** Where the field's slot lies in its record's block. */
    readonly offset: number,
    readonly field: Field,
  ) {
    const { name, type, protobuf, defaultJson } = field;
    this.number = protobuf?.number ?? 0;
    this.hasPresence = protobuf !== undefined && protobuf.presence !== 'implicit';
    this.isExtension = protobuf !== undefined && name.startsWith('[');
    this.isPacked = protobuf?.packed ?? false;
    this.name = name;
    this.jsonName = protobuf?.jsonName ?? name;
    this.defaultText = defaultJson === undefined ? NO_TEXT : new Literal(defaultJson);
    this.defaultsToNull = isNullable(type) && (defaultJson ?? 'null') === 'null';
  }
}

/** The text `"name":`, with all that a loop over members needs, since each further object costs a miss of the cache. */
export class Member extends Literal {
  readonly node: Node;
  readonly offset: number;
  readonly isInOneof: boolean;
  /**
   * For writing, the next field. For reading, the key that followed this one last time: producers keep their order, so
   * it nearly always does again.
   */
  next: Member | undefined = undefined;

  constructor(
    name: string,
    readonly field: FieldNode,
  ) {
    super(`${JSON.stringify(name)}:`);
    this.node = field.node;
    this.offset = field.offset;
    this.isInOneof = field.oneofOffset !== 0;
  }
}

export interface Branch {
  readonly index: number;
  readonly name: string;
  readonly node: Node;
  /** `{"name":` */
  readonly opening: Literal;
  /** Whether another branch prints as the same kind of JSON value. */
  readonly isAlwaysWrapped: boolean;
  /** A bit for each `Token` that another branch would take, if this one printed it bare. */
  readonly contested: number;
  /** Whether some of its values need wrapping in plain JSON. */
  readonly mayBeWrapped: boolean;
}

/** Whether a value is all in its slot, with no span or list elsewhere. */
export function isInItsSlot({ kind, branches }: Node): boolean {
  return kind === Kind.Union ? branches.every(({ node }) => isInItsSlot(node)) : kind <= Kind.Enum;
}
