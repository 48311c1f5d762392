/** A mapped type as the codec walks it, to read JSON into it and to write that JSON again. */

import { memoized } from '../../base/memoized.js';
import { isJsonText, isMappedRoot, jsonKeyOf, roleOf } from '../../schema/json-schema/mapped.js';
import { type MapType, type Type, withoutNull } from '../../schema/model.js';
import { nodeOf } from '../compile.js';
import { printedToken } from '../json/tokens.js';
import { Literal } from '../literal.js';
import { type FieldNode, Kind, type Node, Token } from '../node.js';
import { NameTable } from '../tables.js';
import type { Check } from './check.js';

/** Where a JSON value goes. A field's column is also the text `"key":`. */
export class Column extends Literal {
  /** The type without its null, which branch that is, and which is the null. Both are -1 outside such a union. */
  readonly node: Node;
  readonly branch: number;
  readonly nullBranch: number;
  readonly form: Kind;
  readonly isText: boolean;
  /** Whether it is a root whose one field holds the whole JSON value. */
  readonly holdsValue: boolean;
  readonly offset: number;
  /** A bit for each `Token` whose validity the reader confirms as it reads. Other values are validated first. */
  readonly confirmedTokens: number;
  /** `check`, if the reader confirms the column's own kind of value. Its parts then have their checks too. */
  readonly rules: Check | undefined;
  /** Whether its null stands for a missing property, so that a null in the JSON goes to the extra field. */
  isNullMissing = false;
  /** The key that followed this one last time. */
  next: Column | undefined = undefined;
  /** Both are made on first use, since a mapped schema that somebody has edited may be recursive. */
  members: Members | undefined = undefined;
  items: Column | undefined = undefined;

  /** Equal primitives share a node, so only `type` has the marks of the mapping. */
  constructor(
    readonly type: Type,
    /** Absent when there is nothing to validate, or an enclosing value is validated as a whole. */
    readonly check?: Check,
    readonly field?: FieldNode,
    readonly key = '',
    readonly requiredCount = 0,
  ) {
    super(`${JSON.stringify(key)}:`);
    const declared = nodeOf(type);
    const isOptional = declared.nullBranch >= 0 && declared.branches.length === 2;
    this.nullBranch = isOptional ? declared.nullBranch : -1;
    this.branch = isOptional ? 1 - declared.nullBranch : -1;
    this.node = isOptional ? declared.branches[this.branch]!.node : declared;
    this.form = this.node.form;
    this.isText = this.form === Kind.String && isJsonText(withoutNull(type));
    this.holdsValue = this.node.fields.length === 1 && roleOf(type) === 'value';
    this.offset = field?.offset ?? 0;
    this.rules = check && !check.isComposite && canConfirm(this, check) ? check : undefined;
    // Null has no keywords but `type`, `enum` and `const`.
    const nullToken = check?.valueSets.length === 0 ? 1 << Token.Null : 0;
    const tokens = this.rules ? this.rules.tokens & ((1 << printedToken(this.form)) | nullToken) : 0;
    this.confirmedTokens = check ? tokens : -1;
  }
}

/** Whether reading a value into the column comes past all that `check` has to say of it. */
function canConfirm({ form, node, isText, holdsValue }: Column, check: Check): boolean {
  if (form === Kind.String) return !isText;
  if (form === Kind.Long) return check.schema.draft > 4;
  if (form === Kind.Double) return !check.isInteger;
  if (check.valueSets.length > 0 || holdsValue) return false;
  if (form === Kind.Boolean) return true;
  if (form === Kind.Array) return check.prefixItems.length === 0 && !check.contains && !check.hasUniqueItems;
  if (check.readsKeys || check.hasSetRules) return false;
  if (form === Kind.Map) return check.properties.length === 0;
  const keys = new Set(
    node.fields.filter(({ field }) => roleOf(field) !== 'extra').map(({ field }) => jsonKeyOf(field)),
  );
  const { properties } = check;
  return (
    form === Kind.Record &&
    keys.size === properties.length &&
    properties.every((one) => one.check && keys.has(one.name))
  );
}

export interface Members {
  /** The key that an object began with last time. */
  first: Column | undefined;
  all: Column[];
  byKey: NameTable<Column>;
  /** The field for the members that have no column, or do not fit theirs. */
  extra: Column | undefined;
}

const rootColumnOf = memoized((type: Type) => new Column(type));
const checkedRootColumnOf = memoized((type: Type) => memoized((check: Check) => new Column(type, check)));

/** Nothing for a type that is not the mapping of a JSON Schema. A reader gives the `check` of its records. */
export function mappedColumnOf(type: Type, check?: Check): Column | undefined {
  if (!isMappedRoot(type)) return undefined;
  return check ? checkedRootColumnOf(type)(check) : rootColumnOf(type);
}

export function membersOf(record: Column): Members {
  if (record.members) return record.members;
  const properties = new Map(record.rules?.propertyByName.entries);
  const columns = record.node.fields.map((field) => {
    const key = jsonKeyOf(field.field);
    const property = roleOf(field.field) === 'extra' ? undefined : properties.get(key);
    return new Column(field.field.type, property?.check, field, key, property?.requiredCount);
  });
  const extra = columns.find(({ field, isText, branch }) => roleOf(field!.field) === 'extra' && isText && branch >= 0);
  const all = columns.filter((column) => column !== extra);
  for (const column of all) column.isNullMissing = extra !== undefined && column.field!.defaultText.length > 0;
  record.members = { first: all[0], all, byKey: new NameTable(all.map((column) => [column.key, column])), extra };
  return record.members;
}

export function itemsOf(list: Column): Column {
  if (list.items) return list.items;
  const type = withoutNull(list.type);
  if (type.kind === 'array') list.items = new Column(type.items, list.rules?.items);
  else list.items = new Column((type as MapType).values, list.rules?.additionalProperties);
  return list.items;
}
