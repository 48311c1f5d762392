/** What registering a schema would do, as the registry stands now. */
import type { Schemas } from '../../client/index.js';
import { api, dataOf, unlessMissing } from '../api.js';
import { loadVersion, type Version } from '../subjects.js';
import type { ReferenceDraft } from './references.js';

const REASON = /^\{errorType:'[^']*', description:'(.*?)', additionalInfo:'(.*)'\}$/s;
/** The registry's messages also repeat the old schema and the level, which the page shows anyway. */
const ASIDE = /^\{(oldSchema|validateFields|compatibility)/;

export interface SchemaDraft {
  subject: string;
  schemaType: string;
  schema: string;
  references: ReferenceDraft[];
}

export interface CheckedDraft {
  subject: string;
  body: Schemas['SchemaRequest'];
  /** Absent when the subject is new. */
  latest?: Version;
  /** The version that is this schema already. */
  same?: Version;
  isCompatible: boolean;
  reasons: string[];
}

async function pinned({ name, subject, version }: ReferenceDraft): Promise<Schemas['SchemaReference']> {
  if (subject === '') throw new Error(`Choose the subject that holds “${name}”.`);
  return { name, subject, version: (await loadVersion(subject, version || undefined)).version ?? 1 };
}

export async function propose({ schemaType, schema, ...draft }: SchemaDraft): Promise<CheckedDraft> {
  const subject = draft.subject.trim();
  const path = { subject };
  const body = { schemaType, schema, references: await Promise.all(draft.references.map(pinned)) };
  // The latest comes first, so that a version that arrives during the check is noticed on registering.
  const latest = await unlessMissing(loadVersion(subject));
  const params = { path, query: { verbose: true } };
  const verdict = await dataOf(api.POST('/compatibility/subjects/{subject}/versions', { params, body }));
  const same = latest && (await unlessMissing(dataOf(api.POST('/subjects/{subject}', { params: { path }, body }))));
  const reasons = (verdict.messages ?? []).flatMap((text) => (ASIDE.test(text) ? [] : text.replace(REASON, '$1; $2')));
  return { subject, body, latest, same, isCompatible: verdict.is_compatible, reasons };
}

/** Registers nothing, and says so, if the subject has changed since the proposal was made. */
export async function register({ subject, body, latest }: CheckedDraft): Promise<boolean> {
  if ((await unlessMissing(loadVersion(subject)))?.version !== latest?.version) return false;
  await dataOf(api.POST('/subjects/{subject}/versions', { params: { path: { subject } }, body }));
  return true;
}
