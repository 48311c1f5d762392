/** Decides which field of a newer record is which column of an older one, and what each column is then called. */
import { branchesOf, type Field, type RecordType, type Type } from '../model.js';
import { columnKey, hasIdentity, keyOf, type ProtobufIdentity, protobufIdentityOf } from './identity.js';
import { claimName } from './names.js';
import { digitsOf, familyOf, isScalar, widerType } from './widen.js';

/** One way for two items to be the same: they share a label, and `allows` has no objection. */
export interface Way<Item> {
  older(item: Item): string[];
  newer?(item: Item): string[];
  allows?(older: Item, newer: Item): boolean;
}

export interface Matches<Item> {
  /** The item among the newer for each of the older that has one. */
  partners: Map<Item, Item>;
  /** Those of the newer that are left. */
  added: Item[];
}

/** Pairs items by each way in order, so the strongest comes first. */
export function matchItems<Item>(older: Item[], newer: Item[], ways: Way<Item>[]): Matches<Item> {
  const partners = new Map<Item, Item>();
  const free = new Set(newer);
  for (const { older: labelsOf, newer: newerLabelsOf = labelsOf, allows } of ways) {
    const byLabel = new Map([...free].flatMap((item) => newerLabelsOf(item).map((label) => [label, item] as const)));
    for (const item of byLabel.size === 0 ? [] : older) {
      if (partners.has(item)) continue;
      const partner = labelsOf(item)
        .map((label) => byLabel.get(label))
        .find((candidate) => candidate !== undefined && allows?.(item, candidate) !== false && free.delete(candidate));
      if (partner) partners.set(item, partner);
    }
  }
  return { partners, added: [...free] };
}

export function namesOf({ name, aliases = [] }: { name: string; aliases?: string[] }): string[] {
  return [name, ...aliases];
}

const lowerCase = (name: string): string => name.toLowerCase();

/** The hyphen of `day -1` is a sign, and that of `day-1` is not. */
const BETWEEN_WORDS = /(?<=\p{L})[\s_-]+(?:(?=\p{L})|(?<![\s_]-)(?=\d))/gu;
const BEFORE_SYMBOL = /(?<=\p{L})\s+(?![\s_-])/gu;

/** `Check-in`, `check in` and `checkIn` are one header. A sign, a symbol or a separator of digits tells two apart. */
function looseKey(key: string): string {
  return lowerCase(key.trim().replace(BETWEEN_WORDS, '').replace(BEFORE_SYMBOL, ''));
}

function keyWays(older: Field[], newer: Field[]): Way<Field>[] {
  const ownKey = (field: Field): string[] => [keyOf(field) ?? []].flat();
  // Where a schema records no key, a header that is no legal name is among the aliases.
  const spellings = (field: Field): string[] => (keyOf(field) === undefined ? namesOf(field) : ownKey(field));
  const byName: Way<Field> = { older: ({ name }) => [name], newer: ownKey };
  const [names, known] = [new Set(older.map(({ name }) => name)), new Set(older.flatMap(spellings))];
  const keys = newer.flatMap(ownKey);
  // An export has the columns' names for its keys, even where one column's name is another's key.
  const isExport = keys.every((key) => names.has(key)) && keys.some((key) => !known.has(key));

  /** A spelling that two columns share, or two keys, names neither. */
  function vaguely(simplify: (key: string) => string): Way<Field> {
    const unshared = (fields: Field[], spell: (field: Field) => string[]): ((field: Field) => string[]) => {
      const owners = new Map<string, Field | undefined>();
      for (const field of fields) {
        for (const label of new Set(spell(field).map(simplify)))
          owners.set(label, owners.has(label) ? undefined : field);
      }
      return (field) =>
        spell(field)
          .map(simplify)
          .filter((label) => owners.get(label) === field);
    };
    return { older: unshared(older, spellings), newer: unshared(newer, ownKey) };
  }

  return [
    ...(isExport ? [byName] : []),
    { older: ({ name }) => [name], allows: (column, field) => columnKey(column) === keyOf(field) },
    { older: ownKey },
    { older: (field) => (keyOf(field) === undefined ? [field.name] : []), newer: ownKey },
    { older: ({ aliases = [] }) => aliases, newer: ownKey },
    byName,
    vaguely(lowerCase),
    vaguely(looseKey),
  ];
}

/** Protobuf reads a field's bytes as another type only within one of these. */
function wireGroupOf(field: Field): string {
  const groupOf = (type: Type): string => {
    const [value = type] = branchesOf(type).filter(({ kind }) => kind !== 'null');
    if (value.kind === 'array') return groupOf(value.items);
    return value.kind === 'boolean' || digitsOf(value) ? 'integer' : familyOf(value);
  };
  return protobufIdentityOf(field)?.isEnum ? 'integer' : groupOf(field.type);
}

/** Whether both are Protobuf fields, of which either can read what the other wrote. */
export function isWireCompatible(older: Field, newer: Field): boolean {
  return [older, newer].every(protobufIdentityOf) && wireGroupOf(older) === wireGroupOf(newer);
}

/** The message and the number that a column had last. */
export function numberOf({ fields }: ProtobufIdentity): string {
  return `${fields.at(-1)?.message} ${fields.at(-1)?.number}`;
}

export function messageOf(field: Field): string | undefined {
  return protobufIdentityOf(field)?.fields.at(-1)?.message;
}

export function protobufLabel({ message, number, name }: ProtobufIdentity['fields'][number]): string {
  return `${message} ${number} ${name}`;
}

function protobufLabels(field: Field): string[] {
  return protobufIdentityOf(field)?.fields.map(protobufLabel) ?? [];
}

function protobufNames(field: Field): string[] {
  return protobufIdentityOf(field)?.fields.map(({ name }) => name) ?? [];
}

function isInOneMessage(older: Field, newer: Field): boolean {
  return messageOf(older) !== undefined && messageOf(older) === messageOf(newer);
}

/** A field that takes a new number in order to change its type is a new column, whatever its name. */
function mayShareName(older: Field, newer: Field): boolean {
  if (!isInOneMessage(older, newer)) return true;
  const [olderNumber, newerNumber] = [older, newer].map((field) =>
    numberOf(protobufIdentityOf(field) as ProtobufIdentity),
  );
  const [first, second] = [older, newer].map(
    ({ type }) => branchesOf(type).find(({ kind }) => kind !== 'null') ?? type,
  );
  return olderNumber === newerNumber || isAlike(first as Type, second as Type);
}

function isAlike(older: Type, newer: Type): boolean {
  if (older.kind === 'array' && newer.kind === 'array') return isAlike(older.items, newer.items);
  if (older.kind === 'map' && newer.kind === 'map') return isAlike(older.values, newer.values);
  if (older.kind === 'record' || older.kind === 'boolean') return older.kind === newer.kind;
  return isScalar(older) && widerType(older, newer) !== undefined;
}

const SAME_PROTOBUF_FIELD: Way<Field>[] = [
  {
    // Columns that were stored apart, before their numbers were recorded, stay apart.
    older: ({ name }) => [name],
    newer: (field) => (protobufIdentityOf(field) ? [field.name] : []),
    allows: (older, newer) =>
      !protobufIdentityOf(older) || protobufLabels(older).some((label) => protobufLabels(newer).includes(label)),
  },
  { older: protobufLabels },
];

/** These come after the names, so a field whose name has moved to another number has gone with its name. */
const RENAMED_PROTOBUF_FIELD: Way<Field>[] = [
  { older: (field) => (protobufIdentityOf(field) ? [] : [field.name]), newer: protobufNames },
  {
    older: (field) => [protobufIdentityOf(field) ?? []].flat().flatMap((one) => (one.isRetired ? [] : numberOf(one))),
    newer: (field) => [protobufIdentityOf(field) ?? []].flat().flatMap((one) => (one.isReused ? [] : numberOf(one))),
    allows: isWireCompatible,
  },
];

/**
 * `isStamped` says that the newer record is known to be the newer. A field that it renames then takes its column along,
 * even if another field has the old name.
 */
export function matchFields(
  { fields: older }: RecordType,
  { fields: newer }: RecordType,
  isStamped: boolean,
): Matches<Field> {
  // The name of an inferred field is made up, so it says nothing.
  const declared = (labelsOf: (field: Field) => string[]) => (field: Field) =>
    keyOf(field) === undefined ? labelsOf(field) : [];
  const way = (labelsOf: (field: Field) => string[], allows = mayShareName): Way<Field> => ({
    older: labelsOf,
    newer: declared(labelsOf),
    allows,
  });
  const taken = new Set(older.map(({ name }) => name));
  const renaming: Way<Field> = {
    older: ({ name }) => [name],
    newer: (field) => (isStamped && !hasIdentity(field) && !taken.has(field.name) ? (field.aliases ?? []) : []),
  };
  return matchItems(older, newer, [
    ...(newer.some((field) => keyOf(field) !== undefined) ? keyWays(older, newer) : []),
    ...SAME_PROTOBUF_FIELD,
    renaming,
    way(({ name }) => [name]),
    ...RENAMED_PROTOBUF_FIELD,
    way(namesOf, (first, second) => !isInOneMessage(first, second)),
    way(({ name }) => [lowerCase(name)]),
  ]);
}

/** Whether the newer of two that are the same declares itself a renaming. */
export function isRenaming(older: { name: string; aliases?: string[] }, newer: typeof older): boolean {
  return newer.aliases?.includes(older.name) === true && !older.aliases?.includes(newer.name);
}

function wantedName(older: Field, newer: Field): string {
  if (keyOf(newer) !== undefined) return older.name;
  const names = protobufNames(newer);
  if (names.length === 0) return isRenaming(older, newer) ? newer.name : older.name;
  const isKnown = namesOf(older).some((name) => lowerCase(name) === lowerCase(newer.name));
  const isEarlierVersion = names.includes(newer.name) && names.lastIndexOf(older.name) > names.lastIndexOf(newer.name);
  return isKnown || isEarlierVersion ? older.name : newer.name;
}

/** The name of each column: those of the older record, and then the added ones. */
export function nameColumns(older: Field[], { partners, added }: Matches<Field>): string[] {
  const wanted = older.map((field) => {
    const partner = partners.get(field);
    return partner ? wantedName(field, partner) : field.name;
  });
  const kept = wanted.filter((name, index) => name === older[index]?.name);
  const [taken, takenInAnyCase] = [new Set(kept), new Set(kept.map(lowerCase))];

  /** Spark cannot tell columns apart by letter case, but a declared Avro name has to stay as it is. */
  function claim(field: Field, name: string): string {
    const free = hasIdentity(field) ? claimName(name, takenInAnyCase, lowerCase) : claimName(name, taken);
    taken.add(free);
    takenInAnyCase.add(lowerCase(free));
    return free;
  }

  const names = older.map((field, index) => {
    const name = wanted[index] as string;
    return name === field.name ? name : claim(partners.get(field) ?? field, taken.has(name) ? field.name : name);
  });
  // A made-up name must never be one that another new field has by right.
  const isOwn = (field: Field): boolean => (keyOf(field) ?? field.name) === field.name;
  const claimed = new Map(added.filter(isOwn).map((field) => [field, claim(field, field.name)]));
  return [...names, ...added.map((field) => claimed.get(field) ?? claim(field, field.name))];
}
