import { didYouMean, quote } from './hints.js';

/** How a setting's value is read. `parse` throws an Error that says what it expected. */
export interface SettingKind<Value> {
  /** Stands for the value in `--help`. A switch has none. */
  placeholder?: string;
  /** Its flag may be repeated, and its variable is separated by commas. */
  repeatable?: boolean;
  /** Takes the text of a flag or variable, or what the YAML file holds, whose scalars are all text. */
  parse(given: unknown): Value;
}

export interface Setting {
  kind: SettingKind<unknown>;
  description: string;
  /** As a user would type it. */
  default?: string;
  /** The default under a `memory` of so many bytes. */
  defaultWithin?(memory: number): number;
  /** Too structured for a flag or a variable. */
  fileOnly?: boolean;
}

type NumberSetting = Setting & { kind: SettingKind<number>; default: string };

export type ValuesOf<Table extends Record<string, Setting>> = {
  -readonly [Key in keyof Table]:
    | ReturnType<Table[Key]['kind']['parse']>
    | (Table[Key] extends { default: string } ? never : undefined);
};

const BYTE_UNITS = { '': 1, b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };
const TIME_UNITS = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };

export function scalar<Value>(placeholder: string | undefined, parse: (text: string) => Value): SettingKind<Value> {
  return {
    placeholder,
    parse(given) {
      if (typeof given !== 'string') throw new Error('expected one value, found a list or a mapping');
      return parse(given);
    },
  };
}

function withinRange(value: number, given: string, min: number, max: number): number {
  if (value < min || value > max) throw new Error(`expected ${min} to ${max}, found ${quote(given)}`);
  return value;
}

function quantity(given: string, units: Record<string, number>, example: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]*)$/.exec(given.trim().toLowerCase()) ?? [];
  const factor = Object.hasOwn(units, unit) ? units[unit] : undefined;
  if (amount === undefined || factor === undefined) throw new Error(`expected ${example}, found ${quote(given)}`);
  return Math.round(Number(amount) * factor);
}

export function text(placeholder: string): SettingKind<string> {
  return scalar(placeholder, (given) => {
    if (given.trim() === '') throw new Error('expected a value, found none');
    return given;
  });
}

/** A key given in place of its file's name would be printed by the error that it cannot be opened. */
export const filePath: SettingKind<string> = scalar('file', (given) => {
  if (/-----BEGIN|^\s*\{|\n|[\w+=]{256}|^LS0tLS1CRUdJT/.test(given)) {
    throw new Error("expected a file's path, found what such a file holds");
  }
  return text('file').parse(given);
});

export function integer(min: number, max = Number.MAX_SAFE_INTEGER): SettingKind<number> {
  return scalar('n', (given) => {
    if (!/^\d+$/.test(given.trim())) throw new Error(`expected a whole number, found ${quote(given)}`);
    return withinRange(Number(given), given, min, max);
  });
}

export function byteSize(max = Number.MAX_SAFE_INTEGER): SettingKind<number> {
  const example = 'a size such as 65536, 500MB or 16MiB';
  return scalar('size', (given) => withinRange(quantity(given, BYTE_UNITS, example), given, 1, max));
}

/** In milliseconds. The default ceiling is the longest that a timer can wait. */
export function duration(maxMs = 2 ** 31 - 1, minMs = 0): SettingKind<number> {
  const example = 'a duration with its unit, such as 500ms, 30s, 5m, 2h or 7d';
  return scalar('duration', (given) => withinRange(quantity(given, TIME_UNITS, example), given, minMs, maxMs));
}

export function choice<const Word extends string>(...words: Word[]): SettingKind<Word> {
  return scalar(words.join('|'), (given) => {
    const word = words.find((candidate) => candidate.toLowerCase() === given.trim().toLowerCase());
    if (word !== undefined) return word;
    throw new Error(`expected one of ${words.join(', ')}, found ${quote(given)}${didYouMean(given, words)}`);
  });
}

export function onOff(): SettingKind<boolean> {
  return scalar(undefined, (given) => {
    if (/^(true|yes|on|1)$/i.test(given.trim())) return true;
    if (/^(false|no|off|0)$/i.test(given.trim())) return false;
    throw new Error(`expected true or false, found ${quote(given)}`);
  });
}

export function list<Item>(item: SettingKind<Item>): SettingKind<Item[]> {
  return {
    placeholder: item.placeholder,
    repeatable: true,
    parse: (given) => (Array.isArray(given) ? given : [given]).map((each) => item.parse(each)),
  };
}

/** For items that cannot hold a comma, so that a flag may separate them as a variable does. */
export function commaList<Item>(item: SettingKind<Item>): SettingKind<Item[]> {
  const items = list(item);
  const split = (each: unknown): unknown => (typeof each === 'string' ? each.split(/\s*,\s*/) : each);
  return { ...items, parse: (given) => items.parse([given].flat().flatMap(split)) };
}

/** A size as a user would type it. */
export const mebibytes = (bytes: number): string => `${bytes / 2 ** 20}MiB`;

export function sizeSetting(defaultBytes: number, description: string, maxBytes?: number): NumberSetting {
  return { kind: byteSize(maxBytes), default: mebibytes(defaultBytes), description };
}

/** Makes a size's default no more than a share of `memory`. */
export function withinMemory(share: number, setting: NumberSetting): NumberSetting {
  const usual = byteSize().parse(setting.default);
  return { ...setting, defaultWithin: (memory) => Math.min(usual, Math.floor(memory * share)) };
}

/** A section of the file, which its user checks. An empty one is allowed. */
export function mapping(): SettingKind<Record<string, unknown>> {
  return {
    parse(given) {
      if (given === '' || given === null) return {};
      if (typeof given !== 'object' || Array.isArray(given)) throw new Error('expected indented lines of `key: value`');
      return given as Record<string, unknown>;
    },
  };
}
