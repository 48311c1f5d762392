import type { Schemas } from '../client/index.js';
import { api, dataOf } from './api.js';

export type Version = Schemas['RegisteredSchema'];

export const TYPE_NAMES = { AVRO: 'Avro', PROTOBUF: 'Protobuf', JSON: 'JSON Schema' };

const PAGE_SIZE = 1000;

export function loadSubjectNames(): Promise<string[]> {
  return dataOf(api.GET('/subjects'));
}

/** Each subject with its latest version, if the registry lists that. */
export async function loadSubjects(): Promise<{ name: string; latest?: Version }[]> {
  const names = await loadSubjectNames();
  // A registry without contexts would take this prefix literally.
  const subjectPrefix = names.some((name) => name.startsWith(':.')) ? ':*:' : undefined;
  const latest = new Map<string | undefined, Version>();
  for (let offset = -1; offset < latest.size && latest.size < names.length; ) {
    offset = latest.size;
    const query = { latestOnly: true, subjectPrefix, offset, limit: PAGE_SIZE };
    for (const version of await dataOf(api.GET('/schemas', { params: { query } })))
      latest.set(version.subject, version);
  }
  return names.map((name) => ({ name, latest: latest.get(name) }));
}

export function loadVersion(subject: string, version = 'latest'): Promise<Version> {
  return dataOf(api.GET('/subjects/{subject}/versions/{version}', { params: { path: { subject, version } } }));
}
