import { LRUCache } from 'lru-cache';
import type { Limits } from '../../base/limits.js';
import { cachedSize } from '../../base/memory-bounds.js';
import type { LegacyCalendar } from '../../codec/avro/legacy-calendar.js';
import { parseAvroType } from '../../schema/avro/parse.js';
import type { Type } from '../../schema/model.js';
import type { ContainerHeader } from './format.js';

const types = new LRUCache<string, Type>({
  max: 200,
  maxSize: 8 * 1024 * 1024,
  sizeCalculation: (_type, text) => cachedSize(text.length + 1),
});

/** A file's schema, read tolerantly. Files with the same schema text share one Type, and so its compiled plans. */
export function containerType({ schema }: Pick<ContainerHeader, 'schema'>, limits: Limits): Type {
  let type = types.get(schema);
  if (type === undefined) {
    type = parseAvroType(schema, { limits, tolerant: true });
    types.set(schema, type);
  }
  return type;
}

/** Spark 2, and later ones when told to, count old dates in the Julian calendar. This is Spark's own test for that. */
export function legacyCalendarOf({ metadata }: ContainerHeader): LegacyCalendar | undefined {
  const textOf = (key: string): string | undefined => {
    const value = metadata?.get(`org.apache.spark.${key}`);
    return value && Buffer.from(value).toString();
  };
  const version = textOf('version');
  if (version === undefined || (version >= '3.0.0' && textOf('legacyDateTime') === undefined)) return undefined;
  return { timeZone: textOf('timeZone') };
}
