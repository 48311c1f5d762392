import { GatewayError } from '../base/errors.js';
import { didYouMean, quote } from '../base/hints.js';

/** One option of a use case. Its query parameter, OpenAPI entry, gRPC field and flag all follow from this. */
export type OptionDeclaration = { description: string } & (
  | { type: 'integer' | 'boolean' }
  /** Text with `commas` between its items may be repeated, which adds to it. */
  | { type: 'text'; commas?: boolean }
  /** Text that may be repeated, and whose values are kept apart. */
  | { type: 'list' }
  /** A positive integer or `latest`. */
  | { type: 'version' }
  /** `synonyms` maps other spellings, in lower case, to one of `values`. */
  | { type: 'keyword'; values: readonly string[]; synonyms?: Readonly<Record<string, string>> }
);

export type OptionDeclarations = Readonly<Record<string, OptionDeclaration>>;

type ValueOf<Declaration> = Declaration extends { values: readonly (infer Keyword)[] }
  ? Keyword
  : Declaration extends { type: infer Name extends keyof ValueTypes }
    ? ValueTypes[Name]
    : never;

interface ValueTypes {
  text: string;
  list: string[];
  integer: number;
  boolean: boolean;
  version: number | 'latest';
}

/** Parsed options. One that was not given is absent: the use case applies the default. */
export type OptionsOf<Declarations> = { -readonly [Name in keyof Declarations]?: ValueOf<Declarations[Name]> };

export type OptionParser<Declarations> = (...sources: object[]) => OptionsOf<Declarations>;

const MAX_INTEGER = 2 ** 31 - 1;

/**
 * Makes the parser of a set of options. It takes query parameters, gRPC fields or flags: names in any letter case and
 * in camel, snake or kebab case, values as text or already typed. Null and undefined count as absent. An option may
 * stand in only one of the sources.
 */
export function optionParser<Declarations extends OptionDeclarations>(
  declarations: Declarations,
): OptionParser<Declarations> {
  const names = new Map<string, string>();
  for (const name of Object.keys(declarations)) names.set(name, name).set(foldName(name), name);

  return (...sources) => {
    const options: Record<string, unknown> = {};
    for (const given of sources) {
      for (const key in given) {
        const value: unknown = given[key as keyof object];
        if (value === undefined) continue;
        const name = names.get(key) ?? names.get(foldName(key));
        if (name === undefined) throw unknownOption(key, Object.keys(declarations));
        if (value === null) continue;
        if (name in options) throw givenTwice(name);
        options[name] = parseValue(name, declarations[name] as OptionDeclaration, value);
      }
    }
    return options as OptionsOf<Declarations>;
  };
}

export function invalidOption(detail: string): GatewayError {
  return new GatewayError('invalid_option', detail);
}

export function foldName(name: string): string {
  return name.toLowerCase().replaceAll(/[-_]/g, '');
}

function parseValue(name: string, declaration: OptionDeclaration, value: unknown): ValueTypes[keyof ValueTypes] {
  if (declaration.type === 'list') return [value].flat().map(String);
  if (Array.isArray(value) && !(declaration.type === 'text' && declaration.commas)) throw givenTwice(name);
  const text = String(value);
  if (declaration.type === 'text' || (declaration.type === 'keyword' && declaration.values.includes(text))) return text;
  const word = text.trim().toLowerCase();
  switch (declaration.type) {
    case 'boolean':
      // A bare `?emitDefaults` switches it on.
      if (word === 'true' || word === '' || word === '1') return true;
      if (word === 'false' || word === '0') return false;
      throw invalidOption(`${name} must be true or false, not ${quote(text)}`);
    case 'integer':
      return parseInteger(word) ?? refuse(name, `a whole number up to ${MAX_INTEGER}`, text);
    case 'version':
      if (word === 'latest' || word === '-1') return 'latest';
      return parseInteger(word) || refuse(name, 'a version number from 1, or `latest`', text);
    case 'keyword': {
      const { values, synonyms } = declaration;
      const keyword = values.find((candidate) => foldName(candidate) === foldName(word));
      if (keyword !== undefined) return keyword;
      if (synonyms && Object.hasOwn(synonyms, word)) return synonyms[word] as string;
      throw invalidOption(`${name} must be one of ${values.join(', ')}, not ${quote(text)}${didYouMean(text, values)}`);
    }
  }
}

function givenTwice(name: string): GatewayError {
  return invalidOption(`${name} is given more than once; it takes one value`);
}

function unknownOption(key: string, known: string[]): GatewayError {
  const hint = known.length === 0 ? '; this call takes none, and nothing was done' : didYouMean(key, known);
  return invalidOption(`there is no option ${quote(key)}${hint}`);
}

function parseInteger(word: string): number | undefined {
  return /^\d+$/.test(word) && Number(word) <= MAX_INTEGER ? Number(word) : undefined;
}

function refuse(name: string, expected: string, text: string): never {
  throw invalidOption(`${name} must be ${expected}, not ${quote(text)}`);
}
