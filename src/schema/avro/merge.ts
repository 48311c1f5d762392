import { GatewayError } from '../../base/errors.js';
import { isJsonText } from '../json-schema/mapped.js';
import {
  branchesOf,
  branchName,
  describeType,
  type EnumType,
  type Field,
  isNamed,
  isNullable,
  type NamedType,
  nullable,
  type RecordType,
  type Type,
} from '../model.js';
import {
  asHashed,
  columnKey,
  hashedUnder,
  hashesBytes,
  hasIdentity,
  isUntyped,
  keyOf,
  type ProtobufIdentity,
  protobufIdentityOf,
  type Stamp,
  stampOf,
  withKey,
  withProtobufIdentity,
} from './identity.js';
import {
  isRenaming,
  isWireCompatible,
  matchFields,
  matchItems,
  messageOf,
  nameColumns,
  namesOf,
  protobufLabel,
  type Way,
} from './match-columns.js';
import { widenDefault } from './merge-defaults.js';
import { PairMap } from './pair-map.js';
import { withoutTombstoneMark, withRoomForNull } from './tombstones.js';
import { bareType, familyOf, fitsIn, isSameScalar, isScalar, MAX_DECIMAL_PRECISION, widerType } from './widen.js';
import { WorkBudget } from './work-budget.js';

/** The field that two types belong to. */
interface Place {
  path: string;
  /** An inferred type has no declared size to keep. */
  isInferred?: boolean;
  /** Protobuf lets a field change between a flag, a number and an enum, and between one value and a list. */
  mayBecomeUnion?: boolean;
}

export interface MergedRecords {
  record: RecordType;
  clashes: GatewayError[];
  hasChangedType: boolean;
}

const BY_NAME: Way<Type>[] = [
  { older: (type) => [`${branchName(type)} ${describeType(type)}`] },
  { older: (type) => [branchName(type)] },
  { older: (type) => (isNamed(type) ? namesOf(type) : []) },
];
const BY_FAMILY: Way<Type> = {
  older: (type) => [familyOf(type)],
  allows: (older, newer) => !isScalar(older) || widerType(older, newer) !== undefined,
};

/** The fields that a merge made each of its own from. */
const origins = new WeakMap<Field, Field[]>();

/** A column, and all the fields that were merged into it. */
export function fieldsIn(column: Field): Field[] {
  const fields = [column];
  for (const field of fields) fields.push(...(origins.get(field) ?? []));
  return fields;
}

/** Says that a column has two types, and that no type holds both. */
export function describeClash(older: Type, newer: Type): string {
  const describe = (type: Type): string => (isJsonText(type) ? 'JSON text' : describeType(type));
  const clash = `${describe(older)} in one schema and ${describe(newer)} in another`;
  return `the schemas cannot merge: this field is ${clash}; no one type holds both exactly`;
}

/** The branch of a merged type that the values of one of its sources went to. */
export function branchFor(source: Type, merged: Type): Type | undefined {
  const values = branchesOf(merged).filter(({ kind }) => kind !== 'null');
  if (values.length === 1) return values[0];
  const named = matchItems([source], values, BY_NAME).partners.get(source);
  return named && fitsIn(source, named)
    ? named
    : (values.find((value) => isScalar(value) && fitsIn(source, value)) ?? named);
}

function withNames<Owner extends NamedType | Field>(owner: Owner, name: string, others: string[]): Owner {
  const aliases = [...new Set(others)].filter((alias) => alias !== name);
  return { ...owner, name, aliases: aliases.length > 0 ? aliases : undefined };
}

function mergeNames<Owner extends NamedType>(older: Owner, newer: Owner): Owner {
  return withNames(older, isRenaming(older, newer) ? newer.name : older.name, [...namesOf(older), ...namesOf(newer)]);
}

export function madeOptional(field: Field): Field {
  return field.defaultJson === undefined ? { ...field, type: nullable(field.type), defaultJson: 'null' } : field;
}

/** Notes when a version of a field's own message lacks it. `messages` are those of that version's fields, if it has any. */
function retired(field: Field, messages: Set<string | undefined>): Field {
  const identity = protobufIdentityOf(field);
  return identity && (messages.size === 0 || messages.has(messageOf(field)))
    ? withProtobufIdentity(field, { ...identity, isRetired: true })
    : field;
}

function mergeIdentities(older?: ProtobufIdentity, newer?: ProtobufIdentity): ProtobufIdentity | undefined {
  if (!older || !newer) return older ?? newer;
  const labels = new Set(newer.fields.map(protobufLabel));
  // A list that came from the registry's versions knows their order best.
  const earlier = older.fields.every((field) => labels.has(protobufLabel(field))) ? [] : older.fields;
  const fields = new Map([...earlier, ...newer.fields].map((field) => [protobufLabel(field), field]));
  return { ...newer, fields: [...fields.values()], isReused: older.isReused };
}

class Merger {
  readonly clashes: GatewayError[] = [];
  private readonly budget = new WorkBudget('merging the schemas');
  private readonly records = new PairMap<RecordType>();
  private readonly enums = new PairMap<Type>();
  /** Whether a column's type has become another one, which some of its values might not survive. */
  hasChangedType = false;
  private retypings = 0;

  constructor(
    private readonly stamp: Stamp | undefined,
    private readonly hasTombstones: boolean,
  ) {}

  mergeRecords(older: RecordType, newer: RecordType, path: string): RecordType {
    const known = this.records.get(older, newer);
    if (known) return known;
    const merged = this.records.set(older, newer, mergeNames(withoutTombstoneMark(older), newer));
    this.budget.spend(older.fields.length + newer.fields.length);
    const matches = matchFields(older, newer, this.stamp !== undefined);
    const names = nameColumns(older.fields, matches);
    const messages = new Set(newer.fields.map(messageOf));
    const isFree = this.aliasTest(older, names);
    merged.fields = [...older.fields, ...matches.added].map((field, index) => {
      const isOlder = index < older.fields.length;
      const partner = isOlder ? matches.partners.get(field) : undefined;
      const sources = partner ? [field, partner] : [field];
      const content = partner
        ? this.mergeFields(field, partner, path)
        : madeOptional(isOlder ? retired(field, messages) : field);
      // The name of an inferred field is made up, so only its key is worth keeping.
      const aliases = sources.flatMap((source) => (keyOf(source) === undefined ? namesOf(source) : keyNames(source)));
      const isNullInTombstones = this.hasTombstones && path === '' && !partner;
      const column = withNames(
        isNullInTombstones ? withRoomForNull(content) : content,
        names[index] as string,
        aliases.filter(isFree(field)),
      );
      origins.set(column, sources);
      return column;
    });
    return merged;
  }

  /**
   * An alias that is another column's name would read that column's values. Where schemas without a stamp declare one,
   * that is how Avro resolves them, so it stays.
   */
  private aliasTest(older: RecordType, names: string[]): (field: Field) => (alias: string) => boolean {
    const [taken, takenBefore] = [new Set(names), new Set(older.fields.map(({ name }) => name))];
    const wasBefore = new Set(older.fields);
    return (field) => (alias) =>
      !taken.has(alias) ||
      (this.stamp === undefined && keyOf(field) === undefined && !protobufIdentityOf(field)) ||
      (wasBefore.has(field) && takenBefore.has(alias) && field.aliases?.includes(alias) === true);
  }

  private mergeFields(older: Field, newer: Field, path: string): Field {
    const retypings = this.retypings;
    const type = this.mergeTypes(older.type, newer.type, {
      path: path === '' ? newer.name : `${path}.${newer.name}`,
      isInferred: keyOf(newer) !== undefined,
      mayBecomeUnion: isWireCompatible(older, newer),
    });
    // The older default comes first, so that stored rows go on reading as they did.
    const isOfOtherType = this.retypings > retypings && older.defaultJson !== 'null';
    const { defaultJson, type: declared } = older.defaultJson === undefined || isOfOtherType ? newer : older;
    let field: Field = {
      ...newer,
      ...older,
      type,
      defaultJson: defaultJson && widenDefault(defaultJson, declared, type),
    };
    // Most readers want a default to be of a union's first branch.
    if (defaultJson === 'null' && type.kind === 'union') field.type = nullable(type);
    if (isOfOtherType && older.defaultJson !== undefined) field = madeOptional(field);
    if (hashedUnder(newer) !== undefined) field = asHashed(field, hashedUnder(newer), hashesBytes(newer));
    if (!hasIdentity(newer)) return field;
    const identity = mergeIdentities(protobufIdentityOf(older), protobufIdentityOf(newer));
    return withProtobufIdentity(withKey(field, keyOf(older)), identity);
  }

  private mergeEnums(older: EnumType, newer: EnumType): Type {
    this.budget.spend(older.symbols.length + newer.symbols.length);
    const symbols = [...new Set([...older.symbols, ...newer.symbols])];
    return this.enums.set(older, newer, { ...mergeNames(older, newer), symbols });
  }

  private mergeUnions(olderType: Type, newerType: Type, place: Place): Type {
    const hasType = [olderType, newerType].flatMap(branchesOf).some((one) => one.kind !== 'null' && !isUntyped(one));
    const [older, newer] = [olderType, newerType].map((type) =>
      branchesOf(type).filter((branch) => !hasType || !isUntyped(branch)),
    ) as [Type[], Type[]];
    this.hasChangedType ||= older.length < branchesOf(olderType).length;
    const ways = place.isInferred || place.mayBecomeUnion ? [...BY_NAME, BY_FAMILY] : BY_NAME;
    const { partners, added } = matchItems(older, newer, ways);
    const [olderValue, ...moreOlder] = older.filter((branch) => branch.kind !== 'null');
    const [newerValue, ...moreNewer] = newer.filter((branch) => branch.kind !== 'null');
    // Two merely nullable types stay one column, rather than becoming a union that Spark reads as a struct.
    const isOneColumn = olderValue && newerValue && moreOlder.length + moreNewer.length === 0 && !place.mayBecomeUnion;
    if (isOneColumn) partners.set(olderValue, newerValue);
    const kept = older.map((branch) => this.mergeValues(branch, partners.get(branch) ?? branch, place));
    const branches = [...kept, ...added.filter((branch) => !isOneColumn || branch !== newerValue)];
    // A fixed decimal widens to bytes, which the union may hold already.
    const widened = older.find((branch, index) => branch.kind !== 'bytes' && kept[index]?.kind === 'bytes');
    if (widened && branches.filter(({ kind }) => kind === 'bytes').length > 1) {
      return this.clash(olderType, newerType, place);
    }
    const isBare = branches.length === 1 && olderType.kind !== 'union' && newerType.kind !== 'union';
    return isBare ? (branches[0] as Type) : { kind: 'union', branches };
  }

  private mergeTypes(older: Type, newer: Type, place: Place): Type {
    if (older === newer) return older;
    const isUnion = (type: Type): boolean => type.kind === 'union' || isNullable(type) || isUntyped(type);
    return place.mayBecomeUnion || isUnion(older) || isUnion(newer)
      ? this.mergeUnions(older, newer, place)
      : this.mergeValues(older, newer, place);
  }

  /** Neither is a union. */
  private mergeValues(older: Type, newer: Type, place: Place): Type {
    if (older === newer) return older;
    if (older.kind === 'record' && newer.kind === 'record') return this.mergeRecords(older, newer, place.path);
    const inside = { ...place, path: `${place.path}[]` };
    if (older.kind === 'array' && newer.kind === 'array') {
      return { ...older, items: this.mergeTypes(older.items, newer.items, inside) };
    }
    if (older.kind === 'map' && newer.kind === 'map') {
      return { ...older, values: this.mergeTypes(older.values, newer.values, inside) };
    }
    if (older.kind === 'enum' && newer.kind === 'enum') {
      return this.enums.get(older, newer) ?? this.mergeEnums(older, newer);
    }
    if (isScalar(older) && isScalar(newer) && isSameScalar(older, newer)) {
      return older.kind === 'fixed' && newer.kind === 'fixed' ? mergeNames(older, newer) : older;
    }
    this.hasChangedType = true;
    const maxPrecision = place.isInferred ? MAX_DECIMAL_PRECISION : undefined;
    // Schemas without a stamp were stored side by side already, as the bare types that they declare.
    const wider = widerType(older, newer, maxPrecision) ?? (this.stamp ? undefined : bareType(older, newer));
    return wider ?? this.clash(older, newer, place);
  }

  private clash(older: Type, newer: Type, { path }: Place): Type {
    if (this.stamp?.retypes) {
      this.retypings++;
      return newer;
    }
    const detail = `${describeClash(older, newer)}, so give the new type a field of its own`;
    this.clashes.push(new GatewayError('dataset_conflict', detail, { path }));
    return older;
  }
}

function keyNames(field: Field): string[] {
  return [columnKey(field), ...(field.aliases ?? [])];
}

/**
 * A record with the columns of both. Where their types clash, it has the older one. Two of its types may share a name,
 * so it is not ready to print.
 */
export function mergeRecords(older: RecordType, newer: RecordType, hasTombstones = false): MergedRecords {
  const merger = new Merger(stampOf(newer), hasTombstones);
  const record = merger.mergeRecords(older, newer, '');
  return { record, clashes: merger.clashes, hasChangedType: merger.hasChangedType };
}
