import type { Problem } from '../base/errors.js';
import type { Counts } from '../gateway/convert/contract.js';
import type { ConvertOptions } from '../gateway/convert/options.js';

/** Proxies commonly refuse a reply whose headers have more than 4 KiB. */
const MAX_PROBLEMS_CHARACTERS = 3000;
const MAX_TEXT_CHARACTERS = 200;

/** The headers that say how many records were rejected or lost something, and why the first were rejected. */
export function countHeaders(
  { rejected, lossy, problems, stored }: Pick<Counts, 'rejected'> & Partial<Counts>,
  { mode }: Pick<ConvertOptions, 'mode'>,
): Record<string, string | number> {
  const headers: Record<string, string | number> = {};
  if (mode === 'PERMISSIVE') headers['Serdegate-Rejected'] = rejected;
  if (lossy) headers['Serdegate-Lossy'] = lossy;
  if (stored?.skipped) headers['Serdegate-Skipped'] = stored.skipped;
  if (stored?.rescued) headers['Serdegate-Rescued'] = stored.rescued;
  if (problems?.length) headers['Serdegate-Problems'] = problemsHeader(problems);
  return headers;
}

/** A JSON array in printable ASCII, since a problem quotes the user's text. */
function problemsHeader(problems: readonly Problem[]): string {
  const cut = (text?: string): string | undefined => text?.slice(0, MAX_TEXT_CHARACTERS).toWellFormed();
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  let list = '';
  for (const { record, code, path, offset, detail } of problems) {
    const item = JSON.stringify({ record, code, path: cut(path), offset, detail: cut(detail) }).replace(
      /[^ -~]/g,
      escaped,
    );
    if (list.length + item.length > MAX_PROBLEMS_CHARACTERS) break;
    list += list === '' ? item : `,${item}`;
  }
  return `[${list}]`;
}
