import { type Field, isNamed, type NamedType, type PrimitiveType, shortName, type Type } from '../model.js';
import { withinStack } from '../stack.js';
import { logicalAttributes } from './logical.js';
import { namespaceOf } from './names.js';

export interface AvroPrintOptions {
  /** Types that are defined elsewhere, and so appear by name alone. */
  referencedNames?: Iterable<string>;
  /**
   * `plain` (the default) is laid out as Java prints it. `normalized` has full names and sorted properties and aliases.
   * `canonical` is the specification's Parsing Canonical Form.
   */
  form?: 'plain' | 'normalized' | 'canonical';
  /** Leaves out what Java's parser forgets, such as a `name` on an int. */
  dropsIgnoredKeys?: boolean;
}

/** Java keeps these keys only on the types that they have a meaning for. */
const RESERVED_KEYS = ['name', 'namespace', 'doc', 'aliases', 'fields', 'symbols', 'size', 'items', 'values'];

function isIgnored(owner: object, [key, json]: [string, string]): boolean {
  return 'kind' in owner ? RESERVED_KEYS.includes(key) : key === 'order' && json.toLowerCase() === '"ascending"';
}

/** A later member of an object, from its value's JSON text. One without a value is left out. */
function member(key: string, json: string | undefined): string {
  return json === undefined ? '' : `,"${key}":${json}`;
}

/** Compact JSON text in which each named type is defined once, where it is first used. */
export function printAvroSchema(
  root: Type,
  { referencedNames, form = 'plain', dropsIgnoredKeys }: AvroPrintOptions = {},
): string {
  const defined = new Set(referencedNames);
  const isCanonical = form === 'canonical';

  function optional(key: string, value: unknown): string {
    return isCanonical || value === undefined ? '' : member(key, JSON.stringify(value));
  }

  function printAnnotations(owner: Pick<PrimitiveType, 'logical' | 'isImplied' | 'properties'>): string {
    if (isCanonical || (!owner.logical && !owner.properties)) return '';
    const kept = [...(owner.properties ?? [])].filter((property) => !dropsIgnoredKeys || !isIgnored(owner, property));
    const members = [...logicalAttributes(owner.isImplied ? undefined : owner.logical), ...kept];
    if (form === 'normalized') members.sort(([a], [b]) => (a < b ? -1 : 1));
    return members.map(([key, json]) => `,${JSON.stringify(key)}:${json}`).join('');
  }

  function printAliases(aliases: string[] | undefined): string {
    return aliases?.length ? optional('aliases', form === 'normalized' ? aliases.toSorted() : aliases) : '';
  }

  function relativeName(fullName: string, namespace: string): string {
    return form === 'plain' && namespaceOf(fullName) === namespace ? shortName(fullName) : fullName;
  }

  function printReference({ name }: NamedType, namespace: string): string {
    const isShadowed = !isCanonical && !name.includes('.') && defined.has(`${namespace}.${name}`);
    return JSON.stringify(isShadowed ? `.${name}` : relativeName(name, namespace));
  }

  function printField(field: Field, namespace: string): string {
    const head = `"name":${JSON.stringify(field.name)},"type":${printType(field.type, namespace)}`;
    const fallback = member('default', isCanonical ? undefined : field.defaultJson);
    return `{${head}${optional('doc', field.doc)}${fallback}${printAliases(field.aliases)}${printAnnotations(field)}}`;
  }

  function printBody(type: NamedType, namespace: string): string {
    switch (type.kind) {
      case 'record':
        return member('fields', `[${type.fields.map((field) => printField(field, namespace)).join(',')}]`);
      case 'enum':
        return member('symbols', JSON.stringify(type.symbols)) + optional('default', type.defaultSymbol);
      case 'fixed':
        return member('size', String(type.size));
    }
  }

  function printDefinition(type: NamedType, enclosing: string): string {
    defined.add(type.name);
    const namespace = namespaceOf(type.name);
    const name = JSON.stringify(relativeName(type.name, namespace));
    const body = printBody(type, namespace);
    if (isCanonical) return `{"name":${name},"type":"${type.kind}"${body}}`;
    const needsNamespace = namespace !== enclosing && (form === 'plain' || namespace === '');
    const place = needsNamespace ? optional('namespace', namespace) : '';
    const head = `"type":"${'isError' in type ? 'error' : type.kind}","name":${name}${place}${optional('doc', type.doc)}`;
    const aliases = type.aliases?.map((alias) =>
      namespace !== '' && !alias.includes('.') ? `.${alias}` : relativeName(alias, namespace),
    );
    return `{${head}${body}${printAnnotations(type)}${printAliases(aliases)}}`;
  }

  function printType(type: Type, namespace: string): string {
    if (isNamed(type)) return (defined.has(type.name) ? printReference : printDefinition)(type, namespace);
    if (type.kind === 'union') return `[${type.branches.map((branch) => printType(branch, namespace)).join(',')}]`;
    let members = printAnnotations(type);
    if (type.kind === 'array') members = member('items', printType(type.items, namespace)) + members;
    if (type.kind === 'map') members = member('values', printType(type.values, namespace)) + members;
    return members === '' ? `"${type.kind}"` : `{"type":"${type.kind}"${members}}`;
  }

  return withinStack(() => printType(root, ''));
}
