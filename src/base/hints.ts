import { distance } from 'fastest-levenshtein';

const MAX_QUOTED_CHARACTERS = 60;
const MAX_LISTED_NAMES = 10;
const MAX_SUGGESTION_CANDIDATES = 2000;

/** Cuts text that is longer than `maxLength`, so that an error or an explanation stays small. */
export function clip(text: string, maxLength = MAX_QUOTED_CHARACTERS): string {
  return text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}…` : text;
}

/** Users' text as it goes into an error. */
export function quote(text: string): string {
  return JSON.stringify(clip(text));
}

/** The first few names, between commas. */
export function listSome(names: readonly string[]): string {
  return names.slice(0, MAX_LISTED_NAMES).join(', ') + (names.length > MAX_LISTED_NAMES ? ', …' : '');
}

/** `; did you mean `x`?` for the candidate nearest to a misspelt name, or nothing when none is near. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  if (name.length > MAX_QUOTED_CHARACTERS) return '';
  let nearest: string | undefined;
  let nearestDistance = Math.max(2, Math.floor(name.length / 3)) + 1;
  let seen = 0;
  for (const candidate of candidates) {
    if (++seen > MAX_SUGGESTION_CANDIDATES) break;
    if (Math.abs(candidate.length - name.length) >= nearestDistance) continue;
    const candidateDistance = distance(name.toLowerCase(), candidate.toLowerCase());
    if (candidateDistance < nearestDistance && candidateDistance < name.length) {
      nearest = candidate;
      nearestDistance = candidateDistance;
    }
  }
  return nearest === undefined ? '' : `; did you mean \`${nearest}\`?`;
}

/** For JSON that fails where `text` starts: Python and JavaScript print some values as words that JSON lacks. */
export function bareWordCure(text: string): string {
  const [word] = /^-?(?:NaN|Infinity)\b/.exec(text) ?? [];
  return word === undefined ? '' : `; JSON has no bare ${word}, so put it in quotes or write null`;
}

export function counted(count: number | bigint, one: string, many = `${one}s`): string {
  return `${count} ${Number(count) === 1 ? one : many}`;
}
