/** What was typed lasts as long as the browser's tab. It is in no address, since messages hold people's data. */
import { useReducer } from 'preact/hooks';

const drafts = new Map<string, unknown>();

function itemOf(name: string): string {
  return `serdegate-draft ${name}`;
}

export function draftOf<Draft>(name: string): Draft | undefined {
  if (!drafts.has(name)) drafts.set(name, JSON.parse(sessionStorage.getItem(itemOf(name)) ?? 'null') ?? undefined);
  return drafts.get(name) as Draft | undefined;
}

export function keepDraft(name: string, draft: unknown): void {
  drafts.set(name, draft);
  sessionStorage.removeItem(itemOf(name));
  if (draft === undefined || draft instanceof File) return;
  try {
    sessionStorage.setItem(itemOf(name), JSON.stringify(draft));
  } catch {
    // Past the browser's quota a draft lasts only until a reload, as a file does.
  }
}

export function useDraft<Draft>(name: string): [Draft | undefined, (draft: Draft | undefined) => void] {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  function keep(draft: Draft | undefined): void {
    keepDraft(name, draft);
    redraw();
  }
  return [draftOf(name), keep];
}
