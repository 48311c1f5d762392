/** A key repeats fields of its record, under other names or none, so the paths of `drop` and `hash` may miss it. */
import { GatewayError, type Problem, SetupError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import { isProtected, type Protection } from '../dataset/protect/members.js';
import { isUntyped, protectionNoteOf } from '../schema/avro/identity.js';
import { protectedType } from '../schema/avro/protect.js';
import { parseFieldPaths } from '../schema/field-paths.js';
import { type RecordType, type Type, withoutNull } from '../schema/model.js';
import { KEY_COLUMN } from './added-columns.js';

const keyPathsOf = ({ drop = [], hash = [] }: Protection): string[] =>
  [...drop, ...hash].filter((entry) => entry.split('.')[0] === KEY_COLUMN);

const isKnown = (key: Type): boolean => !isUntyped(withoutNull(key));

/** Storing the key could leak a protected value, and leaving it out would lose what a tombstone deletes. */
export function requireKeyChoice(protection: Protection, keepMetadata: string | undefined): void {
  if (!isProtected(protection) || keyPathsOf(protection).length > 0) return;
  if (parseFieldPaths('keepMetadata', keepMetadata).includes(KEY_COLUMN)) return;
  const cure = 'protect it with a path such as _key or _key.email, or set keepMetadata to _key if it holds none';
  throw new SetupError('invalid_option', `a key can repeat the values that drop or hash protect; ${cure}`);
}

/**
 * The problem of each type of key in which a path matches nothing. The set-up is at fault unless some type is known to
 * fit: another of these, or one of the dataset's `stored` schemas.
 */
export function unfitKeyTypes(
  protection: Protection,
  types: ReadonlySet<Type>,
  stored: readonly RecordType[],
): Map<Type, Problem> {
  const paths = keyPathsOf(protection);
  const rules = { drop: paths, hash: [], names: new Map() };
  const known = [...types].filter(isKnown);
  const unfit = new Map<Type, Problem>();
  for (const type of known) {
    const row: RecordType = { kind: 'record', name: 'serdegate.Metadata', fields: [{ name: KEY_COLUMN, type }] };
    const { matched } = protectedType(row, rules, { keepsDropped: true });
    const path = paths.find((entry) => !matched.has(entry));
    if (path === undefined) continue;
    const detail = `${quote(path)} matches no field of the key, and so would protect nothing`;
    unfit.set(type, new GatewayError('schema_mismatch', detail).toProblem());
  }
  function hasFitted(schema: RecordType): boolean {
    const noted = keyPathsOf(protectionNoteOf(schema) ?? {});
    const hasKey = schema.fields.some(({ name, type }) => name === KEY_COLUMN && isKnown(type));
    return hasKey && paths.every((path) => noted.includes(path));
  }
  const [problem] = unfit.values();
  if (problem && unfit.size === known.length && !stored.some(hasFitted))
    throw new SetupError(problem.code, problem.detail);
  return unfit;
}
