/** A value that did not fit its column lies in the extra field as JSON, and is protected as it would be in the column. */
import { memoized } from '../../base/memoized.js';
import { type PathRules, type PathState, stateInField } from '../../schema/field-paths.js';
import { isKeyless, jsonKeyOf } from '../../schema/json-schema/mapped.js';
import { type RecordType, type Type, withoutNull } from '../../schema/model.js';
import type { JsonPaths } from './json-text.js';

const fieldsByKey = memoized(
  (record: RecordType) =>
    new Map(record.fields.filter((field) => !isKeyless(record, field)).map((field) => [jsonKeyOf(field), field])),
);

/** Paths leave out the level of an array. */
function withoutArrays(type: Type): Type {
  const value = withoutNull(type);
  return value.kind === 'array' ? withoutArrays(value.items) : value;
}

/** The paths at JSON that `type` was meant to hold. They match its keys, and the names of the columns of those. */
export function pathsAlong(type: Type, rules: PathRules, paths: PathState): JsonPaths {
  const holder = withoutArrays(type);
  if (holder.kind !== 'record' && holder.kind !== 'map') return paths;
  return {
    action: paths.action,
    reaches: (action) => paths.reaches(action),
    atKey(key) {
      const byKey = paths.atKey(key);
      if (holder.kind === 'map') {
        const hasRecords = withoutArrays(holder.values).kind === 'record';
        return pathsAlong(holder.values, rules, hasRecords ? byKey.joined(paths) : byKey);
      }
      const field = fieldsByKey(holder).get(key);
      return field ? pathsAlong(field.type, rules, byKey.joined(stateInField(rules, paths, holder, field))) : byKey;
    },
  };
}
