// Under the config's `validateFields`, a metadata property lists the top-level names that no field may take.
import { quote } from '../../base/hints.js';
import type { Schema } from '../../schema/schema.js';
import { clashText } from '../compatibility.js';
import { topLevelFieldsOf } from '../formats.js';
import type { Metadata } from '../protocol.js';

const RESERVED_PROPERTY = 'confluent:reserved';

function reservedBy(metadata: Metadata | undefined): string[] {
  const names = metadata?.properties?.[RESERVED_PROPERTY]?.split(',') ?? [];
  return names.map((name) => name.trim()).filter(Boolean);
}

export function reservedFieldClashes(schema: Schema, metadata?: Metadata, latest?: Metadata): string[] {
  const reserved = new Set(reservedBy(metadata));
  const freed = reservedBy(latest)
    .filter((name) => !reserved.has(name))
    .map(quote);
  const taken = topLevelFieldsOf(schema)
    .filter((name) => reserved.has(name))
    .map(quote);
  return [
    ...freed.map((name) =>
      clashText('RESERVED_FIELD_REMOVED', `The latest version reserves ${name}`, `keep it in ${RESERVED_PROPERTY}`),
    ),
    ...taken.map((name) =>
      clashText('FIELD_CONFLICTS_WITH_RESERVED_FIELD', `${RESERVED_PROPERTY} lists the field ${name}`, 'rename it'),
    ),
  ];
}
