import { invalidSchema, MAX_INT32 } from '../source-file.js';
import { type Enum, type EnumValue, membersOf } from './declarations.js';
import { isClosed } from './features.js';
import { checkReserved, type NumberRange, sortRanges } from './ranges.js';

export function checkEnum(type: Enum): void {
  const { file, proto, fullName } = type;
  const [first] = proto.value;
  if (!first) throw invalidSchema(file, proto, `the enum ${fullName} needs at least one value`);
  if (first.number !== 0 && !isClosed(type)) {
    throw invalidSchema(file, first, `the first value of the enum ${fullName} must be 0`);
  }
  if (!file.tolerant) checkAliases(type);
  checkReserved(type, reservedRanges(type), membersOf<EnumValue>(type.scope, proto.value));
  const isLegacy = file.proto.syntax === '' && proto.options?.deprecatedLegacyJsonFieldConflicts;
  if (!file.tolerant && !isLegacy) checkStrippedNames(type);
}

function checkAliases({ file, proto, fullName, names }: Enum): void {
  const alias = proto.value.find(({ name, number }) => names.get(number) !== name);
  if (alias && !proto.options?.allowAlias) {
    const cause = `${alias.name} has the number of ${names.get(alias.number)}; if that is meant, set option allow_alias = true;`;
    throw invalidSchema(file, alias, cause);
  }
  if (!alias && proto.options && Object.hasOwn(proto.options, 'allowAlias')) {
    throw invalidSchema(file, proto, `the enum ${fullName} has no aliases; remove its option allow_alias`);
  }
}

export function reservedRanges({ file, proto }: Enum): NumberRange[] {
  const ranges = proto.reservedRange.map(
    (range): NumberRange => ({ first: range.start, last: range.end, use: 'reserved', proto: range }),
  );
  return sortRanges(file, ranges, -MAX_INT32 - 1);
}

/** Some languages drop the enum's name from the start of its values and change their case. */
function checkStrippedNames({ file, proto }: Enum): void {
  const prefix = proto.name.replaceAll('_', '').toLowerCase();
  const seen = new Map<string, { name: string; number: number }>();
  for (const value of proto.value) {
    const stripped = withoutPrefix(value.name.toLowerCase(), prefix).replace(/(?:^_*|_+)(.?)/g, (_, next: string) =>
      next.toUpperCase(),
    );
    const earlier = seen.get(stripped) ?? value;
    if (earlier.number !== value.number) {
      const cause = `${value.name} and ${earlier.name} differ only in letter case or in the enum's name as a prefix`;
      throw invalidSchema(file, value, cause);
    }
    seen.set(stripped, earlier);
  }
}

function withoutPrefix(name: string, prefix: string): string {
  let end = 0;
  for (const letter of prefix) {
    while (name[end] === '_') end++;
    if (name[end++] !== letter) return name;
  }
  return name.slice(end).replace(/^_+/, '') || name;
}
