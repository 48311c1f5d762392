/** `hash('…')` in filters. */

import { GatewayError } from '../../base/errors.js';
import type { Condition } from '../../codec/dataset/row-filter.js';
import { hashedUnder } from '../../schema/avro/identity.js';
import { fieldNamed } from '../../schema/avro/select.js';
import { stateAt } from '../../schema/field-paths.js';
import { type Field, type RecordType, withoutNull } from '../../schema/model.js';
import { type Comparison, parseFilter, replaceHashCalls } from '../scan/filter-syntax.js';
import { hashOf, requireHashKey, requireSameKey } from './hash-key.js';

export function fieldOfColumn(schema: RecordType, column: readonly string[]): Field | undefined {
  return column.reduce<Field | undefined>(
    (outer, name) => {
      const type = outer && withoutNull(outer.type);
      return type?.kind === 'record' ? fieldNamed(type, name) : undefined;
    },
    { name: '', type: schema },
  );
}

function hashedColumnsIn(condition: Condition<Comparison>): string[][] {
  if ('terms' in condition) return condition.terms.flatMap(hashedColumnsIn);
  return condition.op === 'compare' && condition.literal.kind === 'hash' ? [condition.column] : [];
}

/** `check` tells whether a column is hashed. It may also refuse the key. */
function withHashes(filter: string, hashKey: string | undefined, check: (column: string[]) => boolean): string {
  const columns = hashedColumnsIn(parseFilter(filter));
  if (columns.length === 0) return filter;
  const clear = columns.find((column) => !check(column));
  if (clear) {
    const detail = `filter: \`${clear.join('.')}\` is not a hashed column, so compare it with the value itself`;
    throw new GatewayError('invalid_option', detail);
  }
  return replaceHashCalls(filter, (text) => hashOf(requireHashKey(hashKey), text));
}

/** A filter over stored records, with the hash of each `hash('…')` in its place. */
export function filterWithHashes(filter: string, schema: RecordType, hashKey: string | undefined): string {
  return withHashes(filter, hashKey, (column) => {
    const field = fieldOfColumn(schema, column);
    const keyId = field && hashedUnder(field);
    requireSameKey(keyId, hashKey);
    // A column that does not exist has a better error when the filter is bound.
    return keyId !== undefined || field === undefined;
  });
}

/** The same for a `where`, so that no declaration holds a clear value. */
export function whereWithHashes(where: string, hash: string[], hashKey: string | undefined): string {
  return withHashes(where, hashKey, (column) => stateAt({ drop: [], hash }, column).action === 'hash');
}
