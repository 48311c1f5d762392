/** Matches the paths of `drop` and `hash` against fields, one name at a time, so that it serves recursive types too. */
import { GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import { EXTRA_FIELD, isKeyless } from './json-schema/mapped.js';
import type { Field, RecordType } from './model.js';

export type ProtectAction = 'drop' | 'hash';

export interface PathRules extends Record<ProtectAction, readonly string[]> {
  /** Every name that a field's column has had, by `fieldKey`. A field that is not listed has only its own. */
  names: ReadonlyMap<string, readonly string[]>;
  /** Stands for the key that `hash` uses. */
  keyId?: string;
}

/** A place in one entry: before one of its names, or at its end. */
interface Place {
  entry: string;
  action: ProtectAction;
  /** The next name, cut at each `*`, in each of its spellings. Absent at the end. */
  spellings?: string[][];
  name?: string;
  /** Whether the entry has spelt out a field before this place. */
  isAnchored: boolean;
}

const ANY_DEPTH = '**';
const MAX_ENTRIES = 200;
const MAX_ENTRY_LENGTH = 500;
const MAX_STATES = 10_000;
const MAX_REMEMBERED_KEYS = 1000;

/** Takes a list, or one text with commas between the entries. */
export function parseFieldPaths(option: string, given: string | readonly string[] = []): string[] {
  const texts = [given].flat().flatMap((text) => text.replaceAll('`', '').split(','));
  const entries = [...new Set(texts.map((text) => text.trim()).filter((text) => text !== ''))];
  if (entries.length > MAX_ENTRIES) throw new GatewayError('invalid_option', `${option} takes ${MAX_ENTRIES} paths`);
  const isName = (name: string): boolean => name === ANY_DEPTH || (name !== '' && !name.includes(ANY_DEPTH));
  const bad = entries.find((entry) => entry.length > MAX_ENTRY_LENGTH || !entry.split('.').every(isName));
  if (bad === undefined) return entries;
  const detail = `${option} takes paths such as token, wechat.access_token or **.*_token, not ${quote(bad)}`;
  throw new GatewayError('invalid_option', detail);
}

export function fieldKey(record: Pick<RecordType, 'name'>, field: Pick<Field, 'name'>): string {
  return `${record.name} ${field.name}`;
}

/** The state in a field of a record. A path may leave out a field that stands for no key of the record's JSON. */
export function stateInField({ names }: PathRules, outer: PathState, record: RecordType, field: Field): PathState {
  const state = outer.inField(names.get(fieldKey(record, field)) ?? [field.name, ...(field.aliases ?? [])]);
  return isKeyless(record, field) ? state.joined(outer) : state;
}

/** `accessToken`, `Access-Token` and `access_token` are one name, since JSON and CSV respell a schema's names. */
function spellingsOf(name: string): string[] {
  const snake = name.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})|[\s-]+/gu, '_');
  return [name.toLowerCase(), snake.toLowerCase()];
}

function fits([first = '', ...others]: string[], name: string): boolean {
  const last = others.pop();
  if (last === undefined) return name === first;
  let position = name.startsWith(first) ? first.length : -1;
  for (const part of others) {
    const found = position < 0 ? -1 : name.indexOf(part, position);
    position = found < 0 ? -1 : found + part.length;
  }
  return position >= 0 && position <= name.length - last.length && name.endsWith(last);
}

/** The state at a record's root. */
export function rootState(rules: Pick<PathRules, ProtectAction>): PathState {
  const places = (['drop', 'hash'] as const).flatMap((action) =>
    rules[action].flatMap((entry) => {
      const names = entry.split('.');
      return [...names, undefined].map((name, index): Place => {
        const spellings = name === undefined ? undefined : spellingsOf(name).map((text) => text.split('*'));
        const isAnchored = names.slice(0, index).some((earlier) => /[^*]/.test(earlier));
        return { entry, action, name, spellings, isAnchored };
      });
    }),
  );
  const starts = [...places.keys()].filter((index) => places[index - 1]?.name === undefined);
  return PathState.of(places, new Map(), starts);
}

export function stateAt(rules: Pick<PathRules, ProtectAction>, path: readonly string[]): PathState {
  return path.reduce((outer, name) => outer.inField([name]), rootState(rules));
}

/** How far each entry has got on the way to some value. Equal states are one object. */
export class PathState {
  /** What becomes of the value. Dropping wins over hashing. */
  readonly action: ProtectAction | undefined;
  private readonly own: Place[];
  private readonly byKey = new Map<string, PathState>();

  private constructor(
    private readonly places: readonly Place[],
    private readonly states: Map<string, PathState>,
    private readonly indexes: readonly number[],
  ) {
    this.own = indexes.map((index) => places[index] as Place);
    this.action = this.own.find(({ name }) => name === undefined)?.action;
  }

  static of(places: readonly Place[], states: Map<string, PathState>, reached: readonly number[]): PathState {
    const all = new Set(reached);
    for (const index of all) {
      // A property of the extra field stays protected when a later version gives it a column.
      const leadsIntoExtra = places[index]?.name === EXTRA_FIELD && places[index + 1]?.name !== undefined;
      if (places[index]?.name === ANY_DEPTH || leadsIntoExtra) all.add(index + 1);
    }
    const indexes = [...all].sort((a, b) => a - b);
    const state = states.get(indexes.join()) ?? new PathState(places, states, indexes);
    if (states.set(indexes.join(), state).size <= MAX_STATES) return state;
    throw new GatewayError('invalid_option', 'the paths of drop and hash match in too many ways; use fewer wildcards');
  }

  /** Whether an entry of this action ends here, or may end further in. */
  reaches(action: ProtectAction): boolean {
    return this.action !== 'drop' && this.own.some((place) => place.action === action);
  }

  get isLive(): boolean {
    return this.own.length > 0;
  }

  /** The entries that end here. */
  get ended(): string[] {
    return this.own.filter(({ name }) => name === undefined).map(({ entry }) => entry);
  }

  /** The entries that name this value and go on into it. `atAnyDepth` keeps those that go on with `**`. */
  leadingIn(atAnyDepth: boolean): string[] {
    const leads = ({ name, isAnchored }: Place): boolean => isAnchored && (!atAnyDepth || name === ANY_DEPTH);
    return this.own.filter(leads).map(({ entry }) => entry);
  }

  /** The state in a field that has these names. A name with dots also stands for the fields that it spells. */
  inField(names: readonly string[]): PathState {
    const dotted = names.filter((name) => name.includes('.'));
    const deeper = dotted.map((name) =>
      name.split('.').reduce((state: PathState, part) => state.inField([part]), this),
    );
    const spelt = names.map(spellingsOf);
    const matches = ({ spellings = [] }: Place): boolean =>
      spellings.some((parts, at) => spelt.some((name) => fits(parts, name[at] as string)));
    return this.stepped(matches, deeper);
  }

  /** The state in one entry of a map, or in a member of JSON. */
  atKey(key: string): PathState {
    const known = this.byKey.get(key);
    if (known) return known;
    const state = this.inField([key]);
    if (this.byKey.size < MAX_REMEMBERED_KEYS && key.length < MAX_ENTRY_LENGTH) this.byKey.set(key, state);
    return state;
  }

  /** The state in the records of a map, whatever their keys. A path may leave the key out, or give it as `*`. */
  inMapOfRecords(): PathState {
    return this.stepped(({ name }) => name === '*', [this]);
  }

  /** The state of a value that both lead to. */
  joined(other: PathState): PathState {
    return other === this ? this : PathState.of(this.places, this.states, [...this.indexes, ...other.indexes]);
  }

  private stepped(matches: (place: Place) => boolean, others: PathState[]): PathState {
    const reached = this.indexes.flatMap((index) => {
      const place = this.places[index] as Place;
      if (place.name === undefined || place.name === ANY_DEPTH) return index;
      return matches(place) ? index + 1 : [];
    });
    return PathState.of(this.places, this.states, [...reached, ...others.flatMap(({ indexes }) => indexes)]);
  }
}
