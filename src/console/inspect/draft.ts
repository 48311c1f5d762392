import { draftOf, keepDraft } from '../drafts.js';
import { currentView, go, type View } from '../route.js';
import { optionsIn } from './options.js';

/** What the Inspect page's controls hold. Its settings are in the address, and the rest is a draft. */
export interface InspectDraft {
  text: string;
  file?: File;
  /** `input` for the notation, `subject` or else `schema`, and the options. An empty `schema` is yet to be pasted. */
  settings: View;
}

export function currentDraft(): InspectDraft {
  const view = currentView();
  const { input, subject, pasted } = view;
  const schema = pasted ? (draftOf<string>('inspect schema') ?? '') : undefined;
  const settings = { input, ...(pasted ? { schema } : { subject }), ...optionsIn(view) };
  return { text: draftOf('inspect text') ?? '', file: draftOf('inspect file'), settings };
}

export function showDraft({ text, file, settings: { schema, ...view } }: InspectDraft, how?: 'replaceState'): void {
  keepDraft('inspect text', text);
  keepDraft('inspect file', file);
  keepDraft('inspect schema', schema);
  go('inspect', { ...view, pasted: schema === undefined ? undefined : 'schema' }, how);
}

export function changeDraft({ settings, ...changes }: Partial<InspectDraft>): void {
  const draft = currentDraft();
  showDraft({ ...draft, ...changes, settings: { ...draft.settings, ...settings } }, 'replaceState');
}

export function changeSettings(settings: View): void {
  changeDraft({ settings });
}

export function openInInspector(text: string, settings: View): void {
  showDraft({ text, settings });
}
