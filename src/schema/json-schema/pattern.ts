/**
 * Matches a pattern against UTF-8 where it lies. Each set of instructions that text reaches becomes a state of a
 * deterministic automaton, so a character that has been seen in that state costs one lookup. Making states is charged.
 */
import { scaledToMemory } from '../../base/memory-bounds.js';
import { WorkBudget } from '../avro/work-budget.js';
import { type Assertion, type Instruction, programOf } from './pattern-program.js';

/** Told of the work of making states. It may refuse by throwing. */
type Spend = (steps: number) => void;

const ASCII = 0x80;
const STATE_STEPS = 200;
const INSTRUCTION_STEPS = 24;
/** The states of all of a thread's patterns are forgotten when they take about this much. */
const MAX_CACHE_BYTES = 16 * 1024 * 1024;
const STATE_BYTES = 1400;
const ENTRY_BYTES = 48;

/** What stands on one side of a position. */
type Side = 'edge' | 'word' | 'other';

class MatchState {
  readonly byAscii = new Array<MatchState | undefined>(ASCII).fill(undefined);
  readonly byCodePoint = new Map<number, MatchState>();
  matchesAtEnd: boolean | undefined = undefined;

  constructor(
    readonly instructions: Instruction[],
    readonly before: Side,
  ) {}
}

const MATCHED = new MatchState([], 'other');

const cache = { automata: new Set<Automaton>(), bytes: 0 };

function holds(assertion: Assertion, before: Side, after: Side): boolean {
  if (assertion === '^') return before === 'edge';
  if (assertion === '$') return after === 'edge';
  return ((before === 'word') !== (after === 'word')) === (assertion === '\\b');
}

class Automaton {
  first: MatchState | undefined = undefined;
  private readonly states = new Map<string, MatchState>();

  constructor(
    private readonly start: Instruction,
    readonly mustMatch: boolean,
  ) {}

  /** Finds the state after a character, and remembers it. */
  advance(from: MatchState, codePoint: number, spend: Spend): MatchState {
    const character = String.fromCodePoint(codePoint);
    const side = /\w/.test(character) ? 'word' : 'other';
    const waiting = this.closure(from, side, spend);
    const taken = waiting?.filter(({ takes }) => takes?.test(character)).map(({ next }) => next[0] as Instruction);
    const to = taken ? this.stateOf([...new Set(taken)], side) : MATCHED;
    if (codePoint < ASCII) from.byAscii[codePoint] = to;
    else from.byCodePoint.set(codePoint, to);
    cache.bytes += ENTRY_BYTES;
    return to;
  }

  /** The instructions that wait for a character, or nothing if a match ends here. One may also start anywhere. */
  closure({ instructions, before }: MatchState, after: Side, spend: Spend): Instruction[] | undefined {
    const found = new Set([this.start, ...instructions]);
    let isMatch = false;
    for (const { takes, asserts, next } of found) {
      isMatch ||= next.length === 0;
      if (takes === undefined && (asserts === undefined || holds(asserts, before, after)))
        for (const following of next) found.add(following);
    }
    spend(STATE_STEPS + INSTRUCTION_STEPS * found.size);
    return isMatch ? undefined : [...found].filter(({ takes }) => takes !== undefined);
  }

  stateOf(instructions: Instruction[], before: Side): MatchState {
    if (cache.bytes > scaledToMemory(MAX_CACHE_BYTES)) forgetStates();
    const key = `${before}:${instructions.map(({ id }) => id).sort((a, b) => a - b)}`;
    let state = this.states.get(key);
    if (state === undefined) {
      state = new MatchState(instructions, before);
      this.states.set(key, state);
      cache.automata.add(this);
      cache.bytes += STATE_BYTES + 3 * key.length;
    }
    return state;
  }

  forget(): void {
    this.first = undefined;
    this.states.clear();
  }
}

function forgetStates(): void {
  for (const automaton of cache.automata) automaton.forget();
  cache.automata.clear();
  cache.bytes = 0;
}

export class Pattern {
  /** How many instructions it has. */
  readonly size: number;
  private readonly automata: Automaton[];

  constructor(source: string, place: string) {
    const { conditions, size } = programOf(source, place);
    this.size = size;
    this.automata = conditions.map(({ start, mustMatch }) => new Automaton(start, mustMatch));
  }

  /** How often a match reads the text. */
  get passes(): number {
    return this.automata.length;
  }

  matches(bytes: Uint8Array, start: number, end: number, spend: Spend): boolean {
    const { automata } = this;
    for (let index = 0; index < automata.length; index++) {
      const automaton = automata[index] as Automaton;
      if (search(automaton, bytes, start, end, spend) !== automaton.mustMatch) return false;
    }
    return true;
  }

  test(text: string): boolean {
    const bytes = Buffer.from(text);
    const budget = new WorkBudget('matching a pattern');
    return this.matches(bytes, 0, bytes.length, (steps) => budget.spend(steps));
  }
}

/** `place` is where the schema has the pattern, for errors. */
export function compilePattern(source: string, place: string): Pattern {
  return new Pattern(source, place);
}

function search(automaton: Automaton, bytes: Uint8Array, start: number, end: number, spend: Spend): boolean {
  automaton.first ??= automaton.stateOf([], 'edge');
  let state = automaton.first;
  for (let position = start; position < end && state !== MATCHED; ) {
    const lead = bytes[position++] as number;
    if (lead < ASCII) {
      state = state.byAscii[lead] ?? automaton.advance(state, lead, spend);
      continue;
    }
    const trailing = Math.clz32(~lead << 24) - 1;
    let codePoint = lead & (0x3f >> trailing);
    for (let count = 0; count < trailing; count++)
      codePoint = (codePoint << 6) | ((bytes[position++] as number) & 0x3f);
    state = state.byCodePoint.get(codePoint) ?? automaton.advance(state, codePoint, spend);
  }
  if (state === MATCHED) return true;
  state.matchesAtEnd ??= automaton.closure(state, 'edge', spend) === undefined;
  return state.matchesAtEnd;
}
