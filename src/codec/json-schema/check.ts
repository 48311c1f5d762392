/** Subschemas as the validator walks them: objects of one shape, and never code. */

import { GatewayError } from '../../base/errors.js';
import { memoized } from '../../base/memoized.js';
import { type ExactNumber, parseExact } from '../../schema/json-schema/exact-number.js';
import { type FlatJsonSchema, unflatten } from '../../schema/json-schema/flat.js';
import {
  inPlaceSubschemas,
  type JsonTypeName,
  reachableSubschemas,
  type Subschema,
} from '../../schema/json-schema/model.js';
import { compilePattern, type Pattern } from '../../schema/json-schema/pattern.js';
import { Literal } from '../literal.js';
import { Token } from '../node.js';
import { NameTable } from '../tables.js';
import { canonicalOf } from './canonical.js';

const TOKEN_OF_TYPE: Record<JsonTypeName, Token> = {
  null: Token.Null,
  boolean: Token.Boolean,
  integer: Token.Number,
  number: Token.Number,
  string: Token.String,
  array: Token.Array,
  object: Token.Object,
};
const ALL_TOKENS = 0b1111110;
/** Stands for no bound. It is past any count that a record can have, and still a small integer to V8. */
export const NO_MAXIMUM = 2 ** 30 - 1;
/** Decimals of so many digits are equal if their doubles are. */
export const SHORT_DIGITS = 15;
/** The instructions of all of a schema's patterns. */
const MAX_PATTERNS_SIZE = 500_000;

const BOUND_KEYWORDS = ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum'] as const;

export class NumberRule {
  readonly exact: ExactNumber;
  readonly nearest: number;
  readonly isShort: boolean;
  /** Its digits as a whole number, if it is short. */
  readonly significand: number;
  /** 1 if values lie above it, and -1 if below. */
  readonly side: number;
  readonly isExclusive: boolean;

  constructor(
    readonly keyword: (typeof BOUND_KEYWORDS)[number] | 'multipleOf',
    text: string,
  ) {
    this.exact = parseExact(text);
    this.nearest = Number(text);
    this.isShort = this.exact.digits.length <= SHORT_DIGITS && Math.abs(this.exact.exponent) <= SHORT_DIGITS;
    this.significand = Number(this.exact.digits);
    this.side = /inimum/.test(keyword) ? 1 : -1;
    this.isExclusive = keyword.startsWith('exclusive');
  }
}

/** A name that an object's keywords mention, as the text `"name":`. */
export class Property extends Literal {
  /** Absent when only `required` or a dependency names it. */
  check: Check | undefined = undefined;
  /** 1 or 0, so that a sum counts the required ones. */
  requiredCount = 0;
  /** The key that followed this one last time. */
  next: Property | undefined = undefined;

  constructor(
    readonly name: string,
    readonly index: number,
  ) {
    super(`${JSON.stringify(name)}:`);
  }
}

/** The values of `enum` or `const`. Strings are found by their bytes, and the others by their canonical text. */
export interface ValueSet {
  keyword: 'enum' | 'const';
  strings: NameTable<true>;
  others: Set<string>;
}

export class Check {
  /** A bit for each `Token` that `type` allows. */
  tokens = ALL_TOKENS;
  /** A bit for each `Token` that keywords other than `type` have something to say about. */
  ruledTokens = 0;
  /** Whether it applies other subschemas to the same value, or must know which members those have evaluated. */
  isComposite = false;
  isInteger = false;
  valueSets: ValueSet[] = [];

  bounds: NumberRule[] = [];
  multipleOf: NumberRule | undefined = undefined;

  minLength = 0;
  maxLength = NO_MAXIMUM;
  pattern: Pattern | undefined = undefined;

  prefixItems: Check[] = [];
  items: Check | undefined = undefined;
  contains: Check | undefined = undefined;
  minItems = 0;
  maxItems = NO_MAXIMUM;
  hasUniqueItems = false;

  /** The key that an object began with last time. */
  firstProperty: Property | undefined = undefined;
  properties: Property[] = [];
  propertyByName = new NameTable<Property>([]);
  requiredCount = 0;
  patternProperties: [Pattern, Check][] = [];
  additionalProperties: Check | undefined = undefined;
  propertyNames: Check | undefined = undefined;
  /** Whether every key's text is needed, even that of a property that is named. */
  readsKeys = false;
  /** Whether the object has rules on how many properties it has, or on which go together. */
  hasSetRules = false;
  dependentRequired: [Property, Property[]][] = [];
  dependentSchemas: [Property, Check][] = [];

  /** With the target of `$ref` first. */
  allOf: Check[] = [];
  anyOf: Check[] = [];
  oneOf: Check[] = [];
  not: Check | undefined = undefined;
  if: Check | undefined = undefined;
  ifTrue: Check | undefined = undefined;
  ifFalse: Check | undefined = undefined;
  dynamicTarget: Check | undefined = undefined;
  dynamicAnchors: Map<string, Check> | undefined = undefined;
  unevaluatedItems: Check | undefined = undefined;
  unevaluatedProperties: Check | undefined = undefined;

  constructor(readonly schema: Subschema) {}
}

/** The check of a whole schema, compiled on first use. */
export const checkOf = memoized((flat: FlatJsonSchema): Check => {
  const root = unflatten(flat);
  return new CheckCompiler(root).checkFor(root);
});

function isBareReference(schema: Subschema): boolean {
  return Object.keys(schema).every((key) => ['place', 'draft', 'json', 'ref'].includes(key));
}

function countOf(count: number | undefined, otherwise: number): number {
  return Math.min(count ?? otherwise, NO_MAXIMUM) | 0;
}

class CheckCompiler {
  private readonly checks = new Map<Subschema, Check>();
  private readonly patterns = new Map<string, Pattern>();
  private patternsSize = 0;
  private readonly anchorsOf = memoized(
    (anchors: Map<string, Subschema>) => new Map([...anchors].map(([name, schema]) => [name, this.checkFor(schema)])),
  );

  constructor(root: Subschema) {
    for (const schema of reachableSubschemas(root)) this.checks.set(schema, new Check(schema));
    for (const check of this.checks.values()) {
      this.addScalarRules(check);
      this.addArrayRules(check);
      this.addObjectRules(check);
      this.addApplicators(check);
    }
  }

  /** A subschema that is only a `$ref` stands for its target. */
  checkFor(schema: Subschema): Check {
    return this.checks.get(schema.ref && isBareReference(schema) ? schema.ref : schema)!;
  }

  private optional(schema: Subschema | undefined): Check | undefined {
    return schema && this.checkFor(schema);
  }

  private list(schemas: Subschema[] = []): Check[] {
    return schemas.map((schema) => this.checkFor(schema));
  }

  private pattern(source: string, { place }: Subschema): Pattern {
    let pattern = this.patterns.get(source);
    if (pattern) return pattern;
    pattern = compilePattern(source, place);
    this.patterns.set(source, pattern);
    this.patternsSize += pattern.size;
    if (this.patternsSize <= MAX_PATTERNS_SIZE) return pattern;
    const detail = `the schema's patterns take more than ${MAX_PATTERNS_SIZE} instructions; use fewer or shorter ones`;
    throw new GatewayError('limit_exceeded', detail);
  }

  private addScalarRules(check: Check): void {
    const { schema } = check;
    const { types, multipleOf, pattern } = schema;
    if (types) check.tokens = types.reduce((bits, type) => bits | (1 << TOKEN_OF_TYPE[type]), 0);
    if (schema.json === false) check.tokens = 0;
    check.isInteger = types?.includes('integer') === true && !types.includes('number');
    if (schema.enum) check.valueSets.push(valueSet('enum', schema.enum));
    if (schema.const !== undefined) check.valueSets.push(valueSet('const', [schema.const]));
    if (check.valueSets.length > 0) check.ruledTokens = ALL_TOKENS;

    for (const keyword of BOUND_KEYWORDS)
      if (schema[keyword]) check.bounds.push(new NumberRule(keyword, schema[keyword]));
    if (multipleOf) check.multipleOf = new NumberRule('multipleOf', multipleOf);
    if (check.bounds.length > 0 || multipleOf) check.ruledTokens |= 1 << Token.Number;

    check.minLength = countOf(schema.minLength, 0);
    check.maxLength = countOf(schema.maxLength, NO_MAXIMUM);
    if (pattern !== undefined) check.pattern = this.pattern(pattern, schema);
    if (check.minLength > 0 || check.maxLength < NO_MAXIMUM || check.pattern) check.ruledTokens |= 1 << Token.String;
  }

  private addArrayRules(check: Check): void {
    const { schema } = check;
    check.prefixItems = this.list(schema.prefixItems);
    check.items = this.optional(schema.items);
    check.contains = this.optional(schema.contains);
    check.minItems = countOf(schema.minItems, 0);
    check.maxItems = countOf(schema.maxItems, NO_MAXIMUM);
    check.hasUniqueItems = schema.uniqueItems === true;
    const isCounted = check.minItems > 0 || check.maxItems < NO_MAXIMUM;
    if (schema.prefixItems || check.items || check.contains || check.hasUniqueItems || isCounted)
      check.ruledTokens |= 1 << Token.Array;
  }

  private addObjectRules(check: Check): void {
    const { schema } = check;
    const named = new Map<string, Property>();
    const property = (name: string): Property => {
      if (!named.has(name)) named.set(name, new Property(name, named.size));
      return named.get(name)!;
    };
    for (const [name, part] of schema.properties ?? []) property(name).check = this.checkFor(part);
    for (const name of schema.required ?? []) property(name).requiredCount = 1;
    for (const [name, others] of schema.dependentRequired ?? [])
      check.dependentRequired.push([property(name), others.map(property)]);
    for (const [name, part] of schema.dependentSchemas ?? [])
      check.dependentSchemas.push([property(name), this.checkFor(part)]);
    for (const [source, part] of schema.patternProperties ?? [])
      check.patternProperties.push([this.pattern(source, schema), this.checkFor(part)]);
    check.properties = [...named.values()];
    check.propertyByName = new NameTable([...named]);
    check.requiredCount = new Set(schema.required).size;
    check.additionalProperties = this.optional(schema.additionalProperties);
    check.propertyNames = this.optional(schema.propertyNames);
    check.readsKeys = check.patternProperties.length > 0 || check.propertyNames !== undefined;
    const { minProperties, maxProperties, dependentRequired, dependentSchemas } = schema;
    check.hasSetRules = (minProperties ?? maxProperties ?? dependentRequired ?? dependentSchemas) !== undefined;
    if (named.size > 0 || check.additionalProperties || check.readsKeys || check.hasSetRules)
      check.ruledTokens |= 1 << Token.Object;
  }

  private addApplicators(check: Check): void {
    const { schema } = check;
    const { ref, allOf = [], dynamicAnchors, unevaluatedItems, unevaluatedProperties } = schema;
    check.allOf = this.list(ref ? [ref, ...allOf] : allOf);
    check.anyOf = this.list(schema.anyOf);
    check.oneOf = this.list(schema.oneOf);
    check.not = this.optional(schema.not);
    check.if = this.optional(schema.if);
    check.ifTrue = this.optional(schema.ifTrue);
    check.ifFalse = this.optional(schema.ifFalse);
    check.dynamicTarget = this.optional(schema.dynamicRef?.target);
    check.dynamicAnchors = dynamicAnchors && this.anchorsOf(dynamicAnchors);
    check.unevaluatedItems = this.optional(unevaluatedItems);
    check.unevaluatedProperties = this.optional(unevaluatedProperties);
    check.isComposite =
      inPlaceSubschemas(schema).length > 0 ||
      (dynamicAnchors ?? unevaluatedItems ?? unevaluatedProperties) !== undefined;
  }
}

function valueSet(keyword: ValueSet['keyword'], values: unknown[]): ValueSet {
  const strings = values.filter((value) => typeof value === 'string');
  const others = values.filter((value) => typeof value !== 'string');
  return {
    keyword,
    strings: new NameTable(strings.map((text) => [text, true] as const)),
    others: new Set(others.map(canonicalOf)),
  };
}
