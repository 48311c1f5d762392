/**
 * What a stored schema records beyond Avro's own attributes, so that its columns can be told apart without a catalog.
 * All of it is custom properties, which other readers ignore.
 */

import { isJsonText } from '../json-schema/mapped.js';
import type { Field, RecordType, Type } from '../model.js';
import { propertyOf } from '../model.js';
import { isJsonObject } from './json.js';

const PREFIX = 'serdegate.';
const KEY = `${PREFIX}key`;
const PROTOBUF = `${PREFIX}protobuf`;
const UNTYPED = `${PREFIX}untyped`;
const STAMP = `${PREFIX}stamp`;
const PROTECTION = `${PREFIX}protection`;
/** These lack the prefix, since readers are to see them. */
const HASHED = 'hashedUnder';
const HASHED_BYTES = 'hashedBytes';

type Properties = Pick<Field, 'properties'>;

export interface ProtobufIdentity {
  /** The Protobuf fields that the column has been, oldest first. */
  fields: { message: string; number: number; name: string }[];
  /** Its text is the symbol of an enum, which is a number on the wire. */
  isEnum?: boolean;
  /** A later version of its message lacks the number, so a field that takes the number after that is another column. */
  isRetired?: boolean;
  /** The number belonged to another column first. */
  isReused?: boolean;
}

/** Where a schema stands among those of its dataset or folder. */
export interface Stamp {
  /** Schemas merge in this order. Those with no stamp come first. */
  order: number;
  /** A digest of the writer's schema that it was made from. */
  source: string;
  /** Where its types clash with earlier ones, the columns held no value yet, so its own types hold. */
  retypes?: boolean;
}

/** What `drop` and `hash` did to the records of a schema. */
export interface ProtectionNote {
  drop: string[];
  hash: string[];
  /** Stands for the key of the hashes. */
  keyId?: string;
  /** The schema before fields were dropped, deflated and in base64. */
  record: string;
}

/** The type of a column that has held only nulls or empty lists. It gives way to any other. */
export const UNTYPED_TEXT: Type = { kind: 'string', properties: new Map([[UNTYPED, 'true']]) };

function withProperty<Owner extends Properties>(owner: Owner, name: string, value: unknown): Owner {
  const properties = new Map(owner.properties);
  if (value === undefined) properties.delete(name);
  else properties.set(name, JSON.stringify(value));
  return { ...owner, properties };
}

/** The CSV header or JSON key that a field was inferred from. */
export function keyOf(field: Field): string | undefined {
  const key = propertyOf(field, KEY);
  return typeof key === 'string' ? key : undefined;
}

/** The key that stands for a column. One that was stored with none has its header as its first alias, or as its name. */
export function columnKey(column: Field): string {
  return keyOf(column) ?? column.aliases?.[0] ?? column.name;
}

export function withKey(field: Field, key: string | undefined): Field {
  return withProperty(field, KEY, key);
}

/** Anybody can write a file, so a property of another shape counts as absent. */
export function protobufIdentityOf(field: Field): ProtobufIdentity | undefined {
  const identity = propertyOf(field, PROTOBUF);
  const isField = (one: unknown): boolean => isJsonObject(one) && typeof one.name === 'string';
  const fields = isJsonObject(identity) && identity.fields;
  return Array.isArray(fields) && fields.length > 0 && fields.every(isField)
    ? (identity as unknown as ProtobufIdentity)
    : undefined;
}

export function withProtobufIdentity(field: Field, identity: ProtobufIdentity | undefined): Field {
  return withProperty(field, PROTOBUF, identity);
}

/** Whether a field is known by more than its Avro name and aliases. */
export function hasIdentity({ properties }: Field): boolean {
  return properties !== undefined && (properties.has(KEY) || properties.has(PROTOBUF));
}

export function isUntyped(type: Type): boolean {
  return type.kind === 'string' && type.properties?.has(UNTYPED) === true;
}

export function stampOf(root: RecordType): Stamp | undefined {
  const stamp = propertyOf(root, STAMP);
  return isJsonObject(stamp) && typeof stamp.order === 'number' ? (stamp as unknown as Stamp) : undefined;
}

export function withStamp(root: RecordType, stamp: Stamp | undefined): RecordType {
  return withProperty(root, STAMP, stamp);
}

export function protectionNoteOf(root: RecordType): ProtectionNote | undefined {
  const note = propertyOf(root, PROTECTION);
  const isNote = isJsonObject(note) && typeof note.record === 'string' && [note.drop, note.hash].every(Array.isArray);
  return isNote ? (note as unknown as ProtectionNote) : undefined;
}

export function withProtectionNote(root: RecordType, note: ProtectionNote | undefined): RecordType {
  return note || root.properties?.has(PROTECTION) ? withProperty(root, PROTECTION, note) : root;
}

/** The id of the key that a field's values are hashed under, if they are. */
export function hashedUnder(field: Properties): string | undefined {
  const keyId = propertyOf(field, HASHED);
  return typeof keyId === 'string' ? keyId : undefined;
}

/** Whether the clear values of a hashed field are bytes, which JSON and CSV spell in base64. */
export function hashesBytes(field: Properties): boolean {
  return propertyOf(field, HASHED_BYTES) === true;
}

export function asHashed(field: Field, keyId: string | undefined, isOfBytes: boolean): Field {
  const hashed = withProperty(field, HASHED, keyId);
  return isOfBytes ? withProperty(hashed, HASHED_BYTES, true) : hashed;
}

/** One type or field without the properties of this module. JSON text keeps its mark, which is part of its type. */
export function withoutIdentity<Owner extends Type | Field>(owner: Owner): Owner {
  if ('kind' in owner && isJsonText(owner)) return owner;
  const properties = 'properties' in owner ? [...(owner.properties ?? [])] : [];
  const others = properties.filter(([name]) => !name.startsWith(PREFIX));
  if (others.length === properties.length) return owner;
  return { ...owner, properties: others.length > 0 ? new Map(others) : undefined };
}
