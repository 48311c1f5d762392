/** What `retain` and `retainBy` mean. `commit-log/expiry.ts` applies them. */
import { GatewayError, SetupError } from '../base/errors.js';
import { didYouMean, quote } from '../base/hints.js';
import { duration } from '../base/setting-kinds.js';
import { timeZoneOf } from '../codec/text/time-zone.js';
import { fieldNamed } from '../schema/avro/select.js';
import { describeType, type Field, type RecordType, type Type, withoutNull } from '../schema/model.js';
import { parsePartitionBy, partitionColumnsOf } from './partition-by.js';

const DAY_MS = 86_400_000;
const RETAIN = duration(1000 * 365 * DAY_MS);
const TIME_TYPE = /^(?:date|(?:local-)?timestamp-(millis|micros|nanos))$/;
const UNIT_MS: Record<string, number> = { millis: 1, micros: 1e-3, nanos: 1e-6 };

/** A declaration has both or neither. */
export interface Retention {
  retain?: string;
  /** A date or timestamp column, dotted when nested. */
  retainBy?: string;
}

export interface TimeColumn {
  path: string[];
  typeName: string;
  /** The milliseconds in one unit of its values. */
  unitMs: number;
}

/** Checks what can be checked without a schema. */
export function retentionOf({ retain, retainBy }: Retention): Retention {
  if (retain === undefined && retainBy === undefined) return {};
  if (retain === undefined || !retainBy?.trim()) {
    const detail = 'retain, such as 30d, and retainBy, the date or timestamp column that it counts from, go together';
    throw new GatewayError('invalid_option', `${detail}; give both or neither`);
  }
  retainMs(retain);
  return { retain: retain.trim().toLowerCase(), retainBy: retainBy.trim() };
}

export function retainMs(retain: string): number {
  try {
    const ms = RETAIN.parse(retain);
    if (ms > 0) return ms;
  } catch {}
  throw new GatewayError('invalid_option', `retain must be a duration such as 12h or 30d, not ${quote(retain)}`);
}

/** Throws unless `retainBy`, if it is set, is a time among a dataset's fields or partition columns. */
export function checkRetainBy(
  { retainBy, partitionBy }: Retention & { partitionBy: string[] },
  schema: RecordType,
): void {
  if (retainBy === undefined || schema.fields.length === 0) return;
  const derived = partitionColumnsOf(schema, parsePartitionBy(partitionBy));
  timeColumnOf({ ...schema, fields: [...schema.fields, ...derived] }, retainBy);
}

export function timeColumnOf(schema: RecordType, retainBy: string): TimeColumn {
  // No record is to blame, so a stream must stop rather than make dead letters.
  const refuse = (cause: string): GatewayError => new SetupError('invalid_option', `retainBy ${cause}`);
  let type: Type = schema;
  const path: string[] = [];
  for (const name of retainBy.replaceAll('`', '').split('.')) {
    const fields: Field[] = type.kind === 'record' ? type.fields : [];
    const field: Field | undefined = type.kind === 'record' ? fieldNamed(type, name) : undefined;
    if (!field) {
      const names = fields.map((known) => known.name);
      throw refuse(`names ${quote(retainBy)}, but there is no column ${quote(name)}${didYouMean(name, names)}`);
    }
    path.push(field.name);
    type = withoutNull(field.type);
  }
  const [typeName, unit = ''] = TIME_TYPE.exec(describeType(type)) ?? [];
  if (!typeName) throw refuse(`must be a date or a timestamp, but ${quote(retainBy)} is ${describeType(type)}`);
  return { path, typeName, unitMs: UNIT_MS[unit] ?? DAY_MS };
}

/**
 * An instant as a column's values spell it, and as milliseconds on their scale. Dates and local timestamps are those of
 * `timeZone`, and a date counts from its end, so that no record goes early.
 */
export function cutoffIn({ typeName }: TimeColumn, instantMs: number, timeZone: string): { text: string; ms: number } {
  if (typeName.startsWith('timestamp')) return { text: new Date(instantMs).toISOString(), ms: instantMs };
  const localMs = instantMs + 1000 * timeZoneOf(timeZone).offsetAt(Math.floor(instantMs / 1000));
  const text = new Date(localMs).toISOString().slice(0, -1);
  if (typeName !== 'date') return { text, ms: localMs };
  return { text: text.slice(0, text.indexOf('T')), ms: Math.floor(localMs / DAY_MS) * DAY_MS };
}
