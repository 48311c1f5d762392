import type { WorkBudget } from '../avro/work-budget.js';
import { characterClass, endOfGroup, opensGroup, patternTokens, repeatsOf } from './pattern-program.js';

const CHARACTERS = [
  ...'aA1bcdefghijklmnopqrstuvwxyzBCDEFGHIJKLMNOPQRSTUVWXYZ023456789 -_.,:;/@#$%&*+=!?()[]{}<>|^~"\'`\\é\t\n',
];

/** Text that is likely to match: the first alternative of each group, repeated as little as `minLength` allows. */
export function sampleMatching(pattern: string, minLength: number, budget: WorkBudget): string {
  function sample(all: string[], spare: number): string {
    budget.spend(all.length);
    const tokens = all.slice(0, endOfGroup(all, -1, '|'));
    let text = '';
    let left = spare;
    for (let index = 0; index < tokens.length; index++) {
      const token = tokens[index] as string;
      const end = opensGroup(token) ? endOfGroup(tokens, index) : index;
      const isLookAround = /^\(\?<?[=!]/.test(token);
      const atom = end > index && !isLookAround ? sample(tokens.slice(index + 1, end), 0) : characterFor(token);
      const repeats = repeatsOf(tokens[end + 1]);
      const { least, most } = repeats ?? { least: 1, most: 1 };
      const more = Math.max(0, Math.min(left, most - least));
      budget.spend((least + more) * atom.length);
      text += atom.repeat(least + more);
      left -= more * atom.length;
      index = repeats ? end + 1 : end;
    }
    return text;
  }
  const tokens = patternTokens(pattern);
  return sample(tokens, minLength - sample(tokens, 0).length);
}

function characterFor(token: string): string {
  if (/^(?:[$^(]|\\[bB])/.test(token)) return '';
  if (!/^[.[\\]/.test(token)) return token;
  const member = characterClass(token);
  return CHARACTERS.find((character) => member.test(character)) ?? '';
}
