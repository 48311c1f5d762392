import { isDeepStrictEqual } from 'node:util';
import { GatewayError } from '../../base/errors.js';
import {
  branchesOf,
  branchName,
  describeType,
  type EnumType,
  type Field,
  type FixedType,
  isNamed,
  type NamedType,
  nullable,
  type PrimitiveType,
  type RecordType,
  type Type,
} from '../model.js';
import { withinStack } from '../stack.js';
import { isSameType } from './equality.js';
import { PairMap } from './pair-map.js';
import { withUniqueNames } from './unique-names.js';
import { WorkBudget } from './work-budget.js';

type Scalar = PrimitiveType | FixedType;

/** The narrowest type that holds every value of both. A double does not hold every long. */
const WIDER: Record<string, PrimitiveType['kind']> = {
  'int long': 'long',
  'float int': 'double',
  'double int': 'double',
  'double float': 'double',
};

/** Ways for an item of the older schema to be the same as one of the newer, strongest first. */
type Keys<Item> = (item: Item) => string[];
const nameOf = (item: { name: string }): string[] => [item.name];
const namesOf = (item: { name: string; aliases?: string[] }): string[] => [item.name, ...(item.aliases ?? [])];
const FIELD_KEYS: Keys<Field>[] = [nameOf, namesOf, (field) => [field.name.toLowerCase()]];
const BRANCH_KEYS: Keys<Type>[] = [(type) => [branchName(type)], (type) => (isNamed(type) ? namesOf(type) : [])];

/** The partner among `newer` of each of `older` that has one, and those of `newer` that are left. */
function pairUp<Item>(older: Item[], newer: Item[], ways: Keys<Item>[]): { partners: Map<Item, Item>; added: Item[] } {
  const partners = new Map<Item, Item>();
  const free = new Set(newer);
  for (const keysOf of ways) {
    const byKey = new Map([...free].flatMap((item) => keysOf(item).map((key) => [key, item] as const)));
    for (const item of older) {
      if (partners.has(item)) continue;
      const partner = keysOf(item)
        .map((key) => byKey.get(key))
        .find((candidate) => candidate !== undefined && free.delete(candidate));
      if (partner) partners.set(item, partner);
    }
  }
  return { partners, added: [...free] };
}

/** The newer name when it declares itself a renaming, else the older. All other names become aliases. */
function mergeNames(older: NamedType | Field, newer: NamedType | Field): { name: string; aliases?: string[] } {
  const name = newer.aliases?.includes(older.name) && !older.aliases?.includes(newer.name) ? newer.name : older.name;
  const aliases = [...new Set([...namesOf(older), ...namesOf(newer)])].filter((alias) => alias !== name);
  return aliases.length > 0 ? { name, aliases } : { name };
}

function madeOptional(field: Field): Field {
  return field.defaultJson === undefined ? { ...field, type: nullable(field.type), defaultJson: 'null' } : field;
}

function mergeScalars(older: Scalar, newer: Scalar): Type | undefined {
  if (older.kind === newer.kind && isDeepStrictEqual(older.logical, newer.logical)) {
    if (older.kind !== 'fixed' || newer.kind !== 'fixed') return older;
    if (older.size === newer.size) return { ...older, ...mergeNames(older, newer) };
  }
  if (older.logical?.name === 'decimal' && newer.logical?.name === 'decimal') {
    const logical = older.logical.precision > newer.logical.precision ? older.logical : newer.logical;
    return older.logical.scale === newer.logical.scale ? { kind: 'bytes', logical } : undefined;
  }
  const kind = WIDER[[older.kind, newer.kind].sort().join(' ')];
  return kind && !older.logical && !newer.logical ? { kind } : undefined;
}

function isScalar(type: Type): type is Scalar {
  return !['record', 'enum', 'array', 'map', 'union'].includes(type.kind);
}

function refuse(older: Type, newer: Type, path: string): never {
  const clash = `${describeType(older)} in one schema and ${describeType(newer)} in another`;
  const cure = 'no one type holds both exactly, so give the new type a field of its own';
  throw new GatewayError('dataset_conflict', `the schemas cannot merge: this field is ${clash}; ${cure}`, { path });
}

class Merger {
  private readonly budget = new WorkBudget('merging the schemas');
  private readonly records = new PairMap<RecordType>();
  private readonly enums = new PairMap<Type>();

  mergeRecords(older: RecordType, newer: RecordType, path: string): RecordType {
    const known = this.records.get(older, newer);
    if (known) return known;
    const merged = this.records.set(older, newer, { ...older, ...mergeNames(older, newer) });
    this.budget.spend(older.fields.length + newer.fields.length);
    const { partners, added } = pairUp(older.fields, newer.fields, FIELD_KEYS);
    const kept = older.fields.map((field) => {
      const partner = partners.get(field);
      return partner ? this.mergeFields(field, partner, path) : madeOptional(field);
    });
    merged.fields = [...kept, ...added.map(madeOptional)];
    return merged;
  }

  private mergeEnums(older: EnumType, newer: EnumType): Type {
    this.budget.spend(older.symbols.length + newer.symbols.length);
    const symbols = [...new Set([...older.symbols, ...newer.symbols])];
    return this.enums.set(older, newer, { ...older, ...mergeNames(older, newer), symbols });
  }

  private mergeFields(older: Field, newer: Field, path: string): Field {
    const type = this.mergeTypes(older.type, newer.type, path === '' ? newer.name : `${path}.${newer.name}`);
    // The older default comes first, so that stored rows go on reading as they did.
    return { ...newer, ...older, ...mergeNames(older, newer), type };
  }

  private mergeUnions(older: Type[], newer: Type[], path: string): Type {
    const { partners, added } = pairUp(older, newer, BRANCH_KEYS);
    const [olderValue, ...moreOlder] = older.filter((branch) => branch.kind !== 'null');
    const [newerValue, ...moreNewer] = newer.filter((branch) => branch.kind !== 'null');
    // Two merely nullable types stay one column, rather than becoming a union that Spark reads as a struct.
    const isOneColumn = olderValue && newerValue && moreOlder.length + moreNewer.length === 0;
    if (isOneColumn) partners.set(olderValue, newerValue);
    const kept = older.map((branch) => this.mergeTypes(branch, partners.get(branch) ?? branch, path));
    const branches = [...kept, ...added.filter((branch) => !isOneColumn || branch !== newerValue)];
    // A fixed decimal widens to bytes, which the union may hold already.
    const clash = older.find((branch, index) => branch.kind === 'fixed' && kept[index]?.kind === 'bytes');
    if (clash && branches.filter(({ kind }) => kind === 'bytes').length > 1)
      refuse(clash, partners.get(clash) ?? clash, path);
    return { kind: 'union', branches };
  }

  private mergeTypes(older: Type, newer: Type, path: string): Type {
    if (older === newer) return older;
    if (older.kind === 'null' && newer.kind === 'null') return older;
    if ([older.kind, newer.kind].some((kind) => kind === 'union' || kind === 'null')) {
      return this.mergeUnions(branchesOf(older), branchesOf(newer), path);
    }
    if (older.kind === 'record' && newer.kind === 'record') return this.mergeRecords(older, newer, path);
    if (older.kind === 'array' && newer.kind === 'array') {
      return { ...older, items: this.mergeTypes(older.items, newer.items, `${path}[]`) };
    }
    if (older.kind === 'map' && newer.kind === 'map') {
      return { ...older, values: this.mergeTypes(older.values, newer.values, `${path}[]`) };
    }
    if (older.kind === 'enum' && newer.kind === 'enum') {
      return this.enums.get(older, newer) ?? this.mergeEnums(older, newer);
    }
    const merged = isScalar(older) && isScalar(newer) ? mergeScalars(older, newer) : undefined;
    if (merged) return merged;
    const isText = [older, newer].every(({ kind }) => kind === 'string' || kind === 'enum');
    return isText ? { kind: 'string' } : refuse(older, newer, path);
  }
}

/** A record that reads the data of both without losing a column or changing a value: `older` itself when it does. */
export function mergeRecords(older: RecordType, newer: RecordType): RecordType {
  return withinStack(() => {
    if (isSameType(older, newer)) return older;
    const merged = withUniqueNames(new Merger().mergeRecords(older, newer, ''));
    return isSameType(older, merged) ? older : merged;
  });
}
