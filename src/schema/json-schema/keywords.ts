/** Checks the keywords of one schema object, and gives them the one form that the model has for all drafts. */
import { LosslessNumber } from 'lossless-json';
import { GatewayError } from '../../base/errors.js';
import { clip, didYouMean } from '../../base/hints.js';
import { describeJson, isJsonObject, type JsonObject } from '../avro/json.js';
import { type Draft, JSON_TYPES, type JsonTypeName, type Subschema } from './model.js';

type Keywords = Partial<Subschema>;
type Read<Value> = (value: unknown, place: string) => Value;

const MAX_SHOWN_PLACE = 300;

export function invalidAt(place: string, detail: string): GatewayError {
  return new GatewayError('invalid_schema', `at ${clip(place, MAX_SHOWN_PLACE)}: ${detail}`);
}

export function unexpected(what: string, value: unknown, place: string, cure = ''): GatewayError {
  return invalidAt(place, `expected ${what}, found ${describeJson(value)}${cure}`);
}

/** A JSON Pointer, one step longer. */
export function placeOf(parent: string, key: string | number): string {
  return `${parent}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

function text(value: unknown, place: string): string {
  if (typeof value === 'string') return value;
  throw unexpected('a string', value, place);
}

function flag(value: unknown, place: string): boolean {
  if (typeof value === 'boolean') return value;
  throw unexpected('true or false', value, place);
}

function number(value: unknown, place: string): string {
  if (value instanceof LosslessNumber) return value.value;
  throw unexpected('a number', value, place);
}

function divisor(value: unknown, place: string): string {
  if (/^[0.]*[1-9]/.test(number(value, place))) return String(value);
  throw unexpected('a number above 0', value, place);
}

function count(value: unknown, place: string): number {
  const amount = Number(number(value, place));
  if (amount >= 0 && Math.floor(amount) === amount) return amount;
  throw unexpected('a whole number that is not negative', value, place);
}

function typeName(value: unknown, place: string): JsonTypeName {
  const name = JSON_TYPES.find((type) => type === value);
  if (name) return name;
  const cure = typeof value === 'string' ? didYouMean(value, JSON_TYPES) : '';
  throw unexpected(`one of the types ${JSON_TYPES.join(', ')}`, value, place, cure);
}

/** Only the syntax is checked here. The expression is never run by JavaScript's own engine, which backtracks. */
function pattern(value: unknown, place: string): string {
  // Java's leading flags, such as `(?i)`, are common in registered schemas.
  const source = text(value, place).replace(/^\(\?[ims]+\)/, '');
  try {
    new RegExp(source, /\\u\{/.test(source) ? 'u' : '');
  } catch {
    throw unexpected('a regular expression', value, place);
  }
  return value as string;
}

function listOf<Item>(read: Read<Item>): Read<Item[]> {
  return (value, place) => {
    if (!Array.isArray(value)) throw unexpected('an array', value, place);
    return value.map((item, index) => read(item, placeOf(place, index)));
  };
}

function filledListOf<Item>(read: Read<Item>): Read<Item[]> {
  return (value, place) => {
    if (Array.isArray(value) && value.length === 0)
      throw invalidAt(place, 'the array is empty; add to it or remove it');
    return listOf(read)(value, place);
  };
}

function mapOf<Item>(read: Read<Item>): Read<Map<string, Item>> {
  return (value, place) => {
    if (!isJsonObject(value)) throw unexpected('an object', value, place);
    return new Map(Object.entries(value).map(([key, item]) => [key, read(item, placeOf(place, key))]));
  };
}

const names = listOf(text);
const anything = (value: unknown): unknown => value;

/** Adds those that are there. Spreading objects with so many members would take most of the time of reading a schema. */
function addTo(schema: Subschema, keywords: Keywords): void {
  for (const name in keywords) {
    const value = keywords[name as keyof Keywords];
    if (value !== undefined) schema[name as keyof Keywords] = value as never;
  }
}

export class KeywordReader {
  constructor(
    private readonly json: JsonObject,
    private readonly place: string,
    private readonly draft: Draft,
    private readonly subschema: Read<Subschema>,
  ) {}

  /** `since` is the first draft that has the keyword. */
  private get<Value>(keyword: string, read: Read<Value>, since: Draft = 4): Value | undefined {
    const value = this.json[keyword];
    return value === undefined || this.draft < since ? undefined : read(value, placeOf(this.place, keyword));
  }

  text(keyword: string, since?: Draft): string | undefined {
    return this.get(keyword, text, since);
  }

  /** Checks what applies to no value by itself. Definitions are read for the identifiers in them. */
  readAnnotations(): void {
    for (const keyword of ['title', 'description', 'format']) this.text(keyword);
    this.get('definitions', mapOf(this.subschema));
    this.get('$defs', mapOf(this.subschema), 2019);
  }

  /** The keywords that test a value itself. */
  readAssertions(schema: Subschema): void {
    addTo(schema, {
      types: this.get('type', (value, place) =>
        Array.isArray(value) ? filledListOf(typeName)(value, place) : [typeName(value, place)],
      ),
      enum: this.get('enum', listOf(anything)),
      const: this.get('const', anything, 6),
    });
    addTo(schema, this.bound('minimum', 'exclusiveMinimum'));
    addTo(schema, this.bound('maximum', 'exclusiveMaximum'));
    addTo(schema, {
      multipleOf: this.get('multipleOf', divisor),
      minLength: this.get('minLength', count),
      maxLength: this.get('maxLength', count),
      pattern: this.get('pattern', pattern),
      minContains: this.get('minContains', count, 2019),
      maxContains: this.get('maxContains', count, 2019),
      minItems: this.get('minItems', count),
      maxItems: this.get('maxItems', count),
      uniqueItems: this.get('uniqueItems', flag),
      required: this.get('required', names),
      minProperties: this.get('minProperties', count),
      maxProperties: this.get('maxProperties', count),
    });
  }

  /** In draft 4 the exclusive keyword is a switch on the inclusive one. */
  private bound(inclusive: 'minimum' | 'maximum', exclusive: 'exclusiveMinimum' | 'exclusiveMaximum'): Keywords {
    const limit = this.get(inclusive, number);
    if (this.draft > 4) return { [inclusive]: limit, [exclusive]: this.get(exclusive, number) };
    return { [this.get(exclusive, flag) ? exclusive : inclusive]: limit };
  }

  /** The keywords that apply other subschemas. */
  readApplicators(schema: Subschema): void {
    const { subschema } = this;
    const patternProperties = this.get('patternProperties', mapOf(subschema));
    for (const key of patternProperties?.keys() ?? []) pattern(key, placeOf(this.place, 'patternProperties'));
    addTo(schema, this.items());
    addTo(schema, {
      unevaluatedItems: this.get('unevaluatedItems', subschema, 2019),
      contains: this.get('contains', subschema, 6),
      properties: this.get('properties', mapOf(subschema)),
      patternProperties,
      additionalProperties: this.get('additionalProperties', subschema),
      unevaluatedProperties: this.get('unevaluatedProperties', subschema, 2019),
      propertyNames: this.get('propertyNames', subschema, 6),
    });
    addTo(schema, this.dependencies());
    addTo(schema, {
      allOf: this.get('allOf', filledListOf(subschema)),
      anyOf: this.get('anyOf', filledListOf(subschema)),
      oneOf: this.get('oneOf', filledListOf(subschema)),
      not: this.get('not', subschema),
      if: this.get('if', subschema, 7),
      ifTrue: this.get('then', subschema, 7),
      ifFalse: this.get('else', subschema, 7),
    });
  }

  private items(): Keywords {
    const { subschema } = this;
    const isTuple = Array.isArray(this.json.items);
    if (this.draft === 2020) {
      if (isTuple) throw invalidAt(placeOf(this.place, 'items'), 'in draft 2020-12 a list of schemas is `prefixItems`');
      return { prefixItems: this.get('prefixItems', listOf(subschema)), items: this.get('items', subschema) };
    }
    const additional = this.get('additionalItems', subschema);
    if (isTuple) return { prefixItems: this.get('items', listOf(subschema)), items: additional };
    return { items: this.get('items', subschema) };
  }

  private dependencies(): Keywords {
    const either: Read<string[] | Subschema> = (value, place) =>
      Array.isArray(value) ? names(value, place) : this.subschema(value, place);
    let dependentRequired = this.get('dependentRequired', mapOf(names), 2019);
    let dependentSchemas = this.get('dependentSchemas', mapOf(this.subschema), 2019);
    for (const [name, dependency] of this.get('dependencies', mapOf(either)) ?? []) {
      if (Array.isArray(dependency)) dependentRequired = (dependentRequired ?? new Map()).set(name, dependency);
      else dependentSchemas = (dependentSchemas ?? new Map()).set(name, dependency);
    }
    return { dependentRequired, dependentSchemas };
  }
}
