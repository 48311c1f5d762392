import { type Field, isNamed, type NamedType, type RecordType, type Type } from '../model.js';
import { isSameType } from './equality.js';
import { claimName } from './names.js';

/**
 * A copy in which each name has one definition, as printing needs. Merging and selecting can change one use of a type
 * and not another: the later one gets a numbered name, and the old one as an alias so that it still resolves.
 * `adjust` may replace each type and field on the way.
 */
export function withUniqueNames(
  root: RecordType,
  adjust = <Part extends Type | Field>(part: Part): Part => part,
): RecordType {
  const copies = new Map<NamedType, NamedType>();
  const firstByName = new Map<string, NamedType>();
  const taken = new Set<string>();

  function copyNamed(type: NamedType): NamedType {
    const namesake = firstByName.get(type.name);
    const known = copies.get(type) ?? (namesake && isSameType(namesake, type) ? copies.get(namesake) : undefined);
    if (known) {
      copies.set(type, known);
      return known;
    }
    if (!namesake) firstByName.set(type.name, type);
    const result = { ...adjust(type), name: claimName(type.name, taken) };
    if (result.name !== type.name) result.aliases = [...(type.aliases ?? []), type.name];
    copies.set(type, result);
    if (result.kind === 'record')
      result.fields = result.fields.map((field) => ({ ...adjust(field), type: copy(field.type) }));
    return result;
  }

  function copy(type: Type): Type {
    if (isNamed(type)) return copyNamed(type);
    if (type.kind === 'union') return { ...type, branches: type.branches.map(copy) };
    if (type.kind === 'array') return { ...type, items: copy(type.items) };
    return type.kind === 'map' ? { ...type, values: copy(type.values) } : adjust(type);
  }

  return copyNamed(root) as RecordType;
}
