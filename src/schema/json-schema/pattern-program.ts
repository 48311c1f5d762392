/**
 * A schema's regular expression as a nondeterministic automaton (Thompson's construction), which matches in time linear
 * in the text. JavaScript's own engine backtracks, so it is asked only whether one character is in a class.
 */
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { invalidAt } from './keywords.js';

export type Assertion = '^' | '$' | '\\b' | '\\B';

/** One with none of `takes`, `asserts` and `next` is the end of a match. */
export interface Instruction {
  id: number;
  takes?: RegExp;
  asserts?: Assertion;
  next: Instruction[];
}

/** Text fits a pattern when each of its conditions holds. */
export interface PatternProgram {
  conditions: { start: Instruction; mustMatch: boolean }[];
  size: number;
}

/** Counts are spelt out, so `a{1,100}` takes about 200 instructions. */
const MAX_INSTRUCTIONS = 50_000;

const TOKEN = new RegExp(
  [
    /\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|[pPu]\{[\w=]*\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|.)/,
    /\[(?:\\.|[^\\\]])*\]/,
    /\(\?(?:<?[=!]|<[^>]*>|[a-z]*[:)])/,
    /(?:[?*+]|\{\d+(?:,\d*)?\})\??/,
    /./,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gsu',
);
const COUNTS: Readonly<Record<string, string>> = { '?': '{0,1}', '*': '{0,}', '+': '{1,}' };
const ASSERTIONS: readonly Assertion[] = ['^', '$', '\\b', '\\B'];

/** Escapes, classes, the openings of groups, counts, and single characters. */
export function patternTokens(source: string): string[] {
  return source.match(TOKEN) ?? [];
}

/** How often a count repeats what is before it. Whether it is lazy makes no difference to whether text matches. */
export function repeatsOf(token = ''): { least: number; most: number } | undefined {
  const count = token.replace(/(?<=.)\?$/, '');
  const [, least, most = least] = /^\{(\d+)(?:,(\d*))?\}$/.exec(COUNTS[count] ?? count) ?? [];
  return least === undefined ? undefined : { least: Number(least), most: most ? Number(most) : Infinity };
}

export function opensGroup(token: string): boolean {
  return token.startsWith('(') && !token.endsWith(')');
}

/** The first `closer` after `start` that is in no further group, or the end. */
export function endOfGroup(tokens: string[], start: number, closer = ')'): number {
  let depth = 0;
  for (let index = start + 1; index < tokens.length; index++) {
    const token = tokens[index] as string;
    if (depth === 0 && token === closer) return index;
    if (opensGroup(token)) depth++;
    if (token === ')') depth--;
  }
  return tokens.length;
}

/** The expression for a token that stands for one character. */
export function characterClass(token: string, flags = ''): RegExp {
  const coded = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  if (!/^[.[\\]/.test(token)) return new RegExp(coded(token), `${flags}u`);
  // Unicode mode refuses needless escapes, and a hyphen beside `\w`, both of which schemas are full of.
  const strict = token.replace(/\\[dsw]-(?!\])|-(?=\\[dsw])|\\./gisu, (part) => {
    if (part.at(-1) === '-' && part.length !== 2) return `${part.slice(0, -1)}\\-`;
    return /^\\[^\da-z]/i.test(part) ? coded(part.slice(1)) : part;
  });
  return new RegExp(strict, `${flags}u`);
}

/** Makes the instructions of a part of a pattern, given those that follow it. */
type Builder = (next: Instruction) => Instruction;

class PatternCompiler {
  size = 0;
  private position = 0;
  private readonly classes = new Map<string, RegExp>();

  constructor(
    private readonly tokens: string[],
    private readonly flags: string,
  ) {}

  /** Look-aheads right after a leading `^` test the text by themselves, so each is a condition of its own. */
  conditions(): PatternProgram['conditions'] {
    const { tokens } = this;
    const anchored = (build: Builder): Instruction => this.add([build(this.add([]))], undefined, '^');
    if (tokens[0] !== '^' || endOfGroup(tokens, 0, '|') < tokens.length)
      return [{ start: this.alternatives()(this.add([])), mustMatch: true }];
    const conditions: PatternProgram['conditions'] = [];
    for (this.position = 1; /^\(\?[=!]/.test(tokens[this.position] ?? ''); this.position++) {
      const mustMatch = tokens[this.position++] === '(?=';
      conditions.push({ start: anchored(this.alternatives()), mustMatch });
    }
    return [...conditions, { start: anchored(this.alternatives()), mustMatch: true }];
  }

  private add(next: Instruction[], takes?: RegExp, asserts?: Assertion): Instruction {
    if (this.size >= MAX_INSTRUCTIONS) throw new RangeError();
    return { id: this.size++, takes, asserts, next };
  }

  /** Reads up to the end of the group. */
  private alternatives(): Builder {
    const sequences: Builder[][] = [[]];
    for (let token = this.tokens[this.position]; token && token !== ')'; token = this.tokens[this.position]) {
      this.position++;
      if (token === '|') sequences.push([]);
      else sequences.at(-1)?.push(this.repeated(this.atom(token)));
    }
    return (next) => this.add(sequences.map((parts) => parts.reduceRight((rest, build) => build(rest), next)));
  }

  private atom(token: string): Builder {
    const asserts = ASSERTIONS.find((assertion) => assertion === token);
    if (asserts) return (next) => this.add([next], undefined, asserts);
    if (/^\(\?(?:<?[=!]|[a-z])|^\\[1-9k]/.test(token) || repeatsOf(token)) throw new SyntaxError(token);
    if (opensGroup(token)) {
      const group = this.alternatives();
      this.position++;
      return group;
    }
    const takes = this.classes.get(token) ?? this.classOf(token);
    this.classes.set(token, takes);
    return (next) => this.add([next], takes);
  }

  private classOf(token: string): RegExp {
    try {
      return characterClass(token, this.flags);
    } catch {
      throw new SyntaxError(token);
    }
  }

  private repeated(build: Builder): Builder {
    const repeats = repeatsOf(this.tokens[this.position]);
    if (repeats === undefined) return build;
    this.position++;
    const { least, most } = repeats;
    return (next) => {
      let rest = next;
      if (most === Infinity) {
        rest = this.add([next]);
        rest.next.push(build(rest));
      } else {
        for (let count = least; count < most; count++) rest = this.add([build(rest), next]);
      }
      for (let count = 0; count < least; count++) rest = build(rest);
      return rest;
    };
  }
}

/** `source` has JavaScript's syntax, perhaps after Java's `(?i)` or `(?s)`. */
export function programOf(source: string, place: string): PatternProgram {
  const [prefix = '', flags = ''] = /^\(\?([is]+)\)/.exec(source) ?? [];
  try {
    if (source.length > 2 * MAX_INSTRUCTIONS) throw new RangeError();
    const compiler = new PatternCompiler(patternTokens(source.slice(prefix.length)), flags);
    return { conditions: compiler.conditions(), size: compiler.size };
  } catch (error) {
    if (error instanceof SyntaxError) {
      const cure =
        'patterns match in linear time, with no back-references, and look ahead only right after a leading `^`';
      throw invalidAt(
        place,
        `the pattern ${quote(source)} cannot be used, because of ${quote(error.message)}; ${cure}`,
      );
    }
    // A call stack that overflows is a RangeError too.
    if (!(error instanceof RangeError)) throw error;
    const detail = `the pattern takes more than ${MAX_INSTRUCTIONS} instructions; bound lengths with maxLength instead`;
    throw new GatewayError('limit_exceeded', invalidAt(place, detail).detail);
  }
}
