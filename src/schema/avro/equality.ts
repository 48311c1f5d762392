import { isDeepStrictEqual } from 'node:util';
import type { Field, Type } from '../model.js';
import { hashedUnder } from './identity.js';
import { PairMap } from './pair-map.js';

/** The types directly inside a type. */
export function childrenOf(type: Type): Type[] {
  switch (type.kind) {
    case 'record':
      return type.fields.map((field) => field.type);
    case 'union':
      return type.branches;
    case 'array':
      return [type.items];
    case 'map':
      return [type.values];
    default:
      return [];
  }
}

const OWN_KEYS = [
  'kind',
  'name',
  'aliases',
  'defaultJson',
  'logical',
  'isImplied',
  'size',
  'symbols',
  'defaultSymbol',
  'conflict',
];

function ownAttributes(owner: Type | Field): unknown[] {
  const own = OWN_KEYS.map((key) => Reflect.get(owner, key));
  return 'fields' in owner ? [...own, ...owner.fields.map(ownAttributes), ...owner.fields.map(hashedUnder)] : own;
}

/** Whether two Avro types are alike in all but docs and custom properties, that of a hashed field apart. */
export function isSameType(first: Type, second: Type, assumed = new PairMap<true>()): boolean {
  if (first === second || assumed.get(first, second)) return true;
  assumed.set(first, second, true);
  const children = childrenOf(first);
  const others = childrenOf(second);
  return (
    children.length === others.length &&
    isDeepStrictEqual(ownAttributes(first), ownAttributes(second)) &&
    children.every((child, index) => isSameType(child, others[index] as Type, assumed))
  );
}
