import type { Schemas } from '../client/index.js';
import { api, dataOf } from './api.js';

export type SchemaTypeName = NonNullable<Schemas['RegisteredSchema']['schemaType']>;

export const TYPE_NAMES: Record<SchemaTypeName, string> = { AVRO: 'Avro', PROTOBUF: 'Protobuf', JSON: 'JSON Schema' };

export interface Subject {
  name: string;
  /** A registry lists only so many schemas at once, so some subjects may come without. */
  latest?: Schemas['RegisteredSchema'];
}

export async function loadSubjects(): Promise<Subject[]> {
  const names = await dataOf(api.GET('/subjects'));
  const schemas = await dataOf(api.GET('/schemas', { params: { query: { latestOnly: true } } }));
  const latest = new Map(schemas.map((schema) => [schema.subject, schema]));
  return names.map((name) => ({ name, latest: latest.get(name) }));
}

export function loadVersion(subject: string, version: string): Promise<Schemas['RegisteredSchema']> {
  return dataOf(api.GET('/subjects/{subject}/versions/{version}', { params: { path: { subject, version } } }));
}
