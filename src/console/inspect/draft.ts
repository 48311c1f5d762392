import { linkTo } from '../route.js';

/** What the Inspect page's controls hold. An empty text means "find out". */
export interface InspectDraft {
  text: string;
  file?: File;
  notation: string;
  subject: string;
  version: string;
  /** A schema's own text, while that is chosen in place of a subject. */
  schema?: string;
  message: string;
  framing: string;
  batch: string;
}

export const BLANK: InspectDraft = {
  text: '',
  notation: '',
  subject: '',
  version: '',
  message: '',
  framing: '',
  batch: '',
};

/** It outlasts a visit to another page. It is in no URL and no storage, since messages hold people's data. */
export const kept = { draft: BLANK };

export function isProtoText(schema: string): boolean {
  return !/^\s*["[{]/.test(schema) && /\bmessage\s+\w+\s*\{/.test(schema);
}

export function openInInspector(draft: Partial<InspectDraft>): void {
  kept.draft = { ...BLANK, ...draft };
  location.hash = linkTo('inspect');
}
