import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import {
  type ArrayType,
  branchName,
  describeType,
  type EnumType,
  type Field,
  type FixedType,
  type MapType,
  type NamedType,
  type PrimitiveType,
  type RecordType,
  shortName,
  type Type,
} from '../model.js';
import { addImpliedLogicalType } from '../semantic.js';
import { DefaultChecker } from './defaults.js';
import { isSameType } from './equality.js';
import { describeJson, integerOf, isJsonObject, type JsonObject, parseJson, toJsonText } from './json.js';
import { addLogicalType, logicalAttributes, withMisplacedLogicalType } from './logical.js';
import { declaredNamespace, isLegalName, isPrimitiveName, namespaceOf, PRIMITIVE_NAMES, qualify } from './names.js';

/** Where a type stands in its schema. */
interface Place {
  namespace: string;
  /** The record and field around it, for errors. */
  path: string;
  depth: number;
}

const NAMED_KEYS = ['name', 'namespace', 'doc', 'aliases'];
const MAX_FIXED_SIZE = 2n ** 31n - 1n;

function refuse({ path }: Place, detail: string): never {
  throw new GatewayError('invalid_schema', path === '' ? detail : `at ${quote(path)}: ${detail}`);
}

/** Keeps the attributes other than `type` and those in `known` as the owner's properties. */
function annotate<Owner extends Pick<Field, 'properties'>>(owner: Owner, json: JsonObject, known: string[]): Owner {
  const others = Object.entries(json).filter(([key]) => key !== 'type' && !known.includes(key));
  if (others.length > 0) owner.properties = new Map(others.map(([key, value]) => [key, toJsonText(value)]));
  return owner;
}

function annotateScalar<Owner extends PrimitiveType | FixedType>(type: Owner, json: JsonObject, keys: string[]): Owner {
  addLogicalType(type, json);
  return annotate(type, json, [...keys, ...logicalAttributes(type.logical).map(([key]) => key)]);
}

function refuseRepeats(names: string[], what: string, place: Place): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) refuse(place, `the ${what} ${quote(name)} appears twice`);
    seen.add(name);
  }
}

/** Turns the JSON of a schema, and of those that it references, into types that share one table of names. */
export class TypeReader {
  readonly names = new Map<string, NamedType>();
  /** How deep each finished type nests, so that a chain of names counts as the nesting that it stands for. */
  private readonly heights = new Map<NamedType, number>();
  private readonly plainTypes = new Map<string, Type>();
  private deepest = 0;
  private definedInText = new Set<string>();
  private defaulted: [Field, Place][] = [];

  constructor(
    private readonly limits: Limits,
    private readonly tolerant: boolean,
    /** Stands in for a name that nothing defines. Without it such a name is an error. */
    private readonly resolveMissing?: (fullName: string) => Type,
  ) {}

  readSchema(json: unknown): Type {
    this.definedInText = new Set();
    this.defaulted = [];
    const root = this.readType(json, { namespace: '', path: '', depth: 0 });
    this.checkDefaults();
    return root;
  }

  private readType(json: unknown, place: Place): Type {
    if (typeof json === 'string')
      return isPrimitiveName(json) ? this.shared(json, { kind: json }) : this.lookUp(json, place);
    if (Array.isArray(json)) return this.readUnion(json, place);
    if (!isJsonObject(json)) {
      const hint = json === null ? '; write "null" in quotes' : '';
      return refuse(place, `expected a type, found ${describeJson(json)}${hint}`);
    }
    switch (json.type) {
      case 'record':
      case 'error':
      case 'enum':
      case 'fixed':
        return this.define(json, place);
      case 'array':
        return annotate<ArrayType>({ kind: 'array', items: this.readInner(json, 'items', place) }, json, ['items']);
      case 'map':
        return annotate<MapType>({ kind: 'map', values: this.readInner(json, 'values', place) }, json, ['values']);
      case undefined:
        return refuse(
          place,
          `a type needs a "type" attribute${didYouMean('type', Object.keys(json)).replace('did you mean', 'is it misspelt as')}`,
        );
    }
    if (typeof json.type !== 'string') return withMisplacedLogicalType(this.readType(json.type, place), json);
    if (!isPrimitiveName(json.type)) return this.lookUp(json.type, place);
    return addImpliedLogicalType(annotateScalar<PrimitiveType>({ kind: json.type }, json, []));
  }

  private reach(depth: number): number {
    if (depth > this.limits.maxDepth) throw limitExceeded("the schema's nesting", 'maxDepth', this.limits);
    this.deepest = Math.max(this.deepest, depth);
    return depth;
  }

  private readInner(json: JsonObject, key: string, place: Place): Type {
    if (json[key] === undefined) refuse(place, `the ${json.type} needs "${key}"`);
    return this.readType(json[key], { ...place, depth: this.reach(place.depth + 1) });
  }

  private lookUp(name: string, place: Place): Type {
    const fullName = qualify(name, place.namespace);
    const type = this.names.get(fullName) ?? this.names.get(name);
    if (type) {
      this.reach(place.depth + (this.heights.get(type) ?? 0));
      return type;
    }
    if (this.resolveMissing) return this.resolveMissing(fullName);
    if (['record', 'enum', 'fixed', 'array', 'map'].includes(name)) {
      refuse(place, `${name} is no type by itself; nest its definition, as in "type": {"type": "${name}", …}`);
    }
    const namesake = [...this.names.keys()].find((known) => shortName(known) === shortName(name));
    const hint = namesake
      ? `; did you mean \`${namesake}\`?`
      : didYouMean(name, [...PRIMITIVE_NAMES, ...this.names.keys()]) ||
        '; define it before its first use, or add a reference';
    return refuse(place, `the type ${quote(name)} is not defined${hint}`);
  }

  private readUnion(json: unknown[], place: Place): Type {
    const branches = json.map((branch) => this.readType(branch, place));
    if (branches.some((branch) => branch.kind === 'union')) refuse(place, 'a union cannot hold a union directly');
    if (!this.tolerant) refuseRepeats(branches.map(branchName), "union's branch", place);
    const union: Type = { kind: 'union', branches };
    const isPlain = json.every((branch) => typeof branch === 'string' && isPrimitiveName(branch));
    return isPlain ? this.shared(`[${json}]`, union) : union;
  }

  /** The codec keeps kilobytes of tables for each Type, and a wide record repeats a few plain ones throughout. */
  private shared(spelling: string, type: Type): Type {
    if (!this.plainTypes.has(spelling)) this.plainTypes.set(spelling, type);
    return this.plainTypes.get(spelling) as Type;
  }

  private readName(json: unknown, what: string, place: Place): string {
    if (typeof json !== 'string') refuse(place, `expected ${what} as a string, found ${describeJson(json)}`);
    return json;
  }

  private checkName(name: string, place: Place): string {
    if (this.tolerant || isLegalName(name)) return name;
    return refuse(place, `${quote(name)} is not a legal name; use letters, digits and _, and no digit first`);
  }

  private readNames(json: unknown, key: string, place: Place): string[] {
    if (!Array.isArray(json)) refuse(place, `expected "${key}" as an array, found ${describeJson(json)}`);
    return json.map((name) => this.readName(name, `each of the ${key}`, place));
  }

  private readDocAndAliases(json: JsonObject, place: Place, namespace?: string): Pick<Field, 'doc' | 'aliases'> {
    const aliases = this.readNames(json.aliases ?? [], 'aliases', place);
    return {
      ...(typeof json.doc === 'string' && { doc: json.doc }),
      ...(aliases.length > 0 && {
        aliases: namespace === undefined ? aliases : aliases.map((alias) => qualify(alias, namespace)),
      }),
    };
  }

  private define(json: JsonObject, outer: Place): NamedType {
    const name = qualify(
      this.readName(json.name, `the ${json.type}'s "name"`, outer),
      declaredNamespace(json, outer.namespace),
    );
    const place = { namespace: namespaceOf(name), path: name, depth: outer.depth };
    for (const part of name.split('.')) this.checkName(part, place);
    if (isPrimitiveName(name)) refuse(outer, `${quote(name)} names a primitive type and cannot be defined`);
    if (this.definedInText.has(name) && !this.tolerant) {
      refuse(outer, `${quote(name)} is defined twice; after its definition, write its name alone`);
    }
    this.definedInText.add(name);

    const earlier = this.names.get(name);
    const head = { name, ...this.readDocAndAliases(json, place, place.namespace) };
    let type: NamedType;
    if (json.type === 'enum') type = this.readEnum(json, head, place);
    else if (json.type === 'fixed') type = this.readFixed(json, head, place);
    else type = this.readRecord(json, head, place);
    if (earlier && !isSameType(earlier, type)) {
      refuse(outer, `${quote(name)} is defined twice, in different ways`);
    }
    this.names.set(name, earlier ?? type);
    return earlier ?? type;
  }

  private readEnum(json: JsonObject, head: { name: string }, place: Place): EnumType {
    const symbols = this.readNames(json.symbols, 'symbols', place).map((symbol) => this.checkName(symbol, place));
    refuseRepeats(symbols, 'symbol', place);
    const type: EnumType = { kind: 'enum', ...head, symbols };
    if (typeof json.default === 'string' && symbols.includes(json.default)) type.defaultSymbol = json.default;
    else if (json.default != null && !this.tolerant) {
      refuse(place, `the default ${describeJson(json.default)} is not one of the enum's symbols`);
    }
    return annotate(type, json, [...NAMED_KEYS, 'symbols', 'default']);
  }

  private readFixed(json: JsonObject, head: { name: string }, place: Place): FixedType {
    const size = integerOf(json.size);
    if (size === undefined || size < 0n || size > MAX_FIXED_SIZE) {
      refuse(place, `expected "size" as a whole number of bytes, found ${describeJson(json.size)}`);
    }
    return annotateScalar<FixedType>({ kind: 'fixed', ...head, size: Number(size) }, json, [...NAMED_KEYS, 'size']);
  }

  private readRecord(json: JsonObject, head: { name: string }, place: Place): RecordType {
    if (!Array.isArray(json.fields)) refuse(place, `expected "fields" as an array, found ${describeJson(json.fields)}`);
    const type: RecordType = { kind: 'record', ...head, fields: [] };
    if (json.type === 'error') type.isError = true;
    if (!this.names.has(type.name)) this.names.set(type.name, type);
    const deepestOutside = this.deepest;
    this.deepest = 0;
    const inside = { ...place, depth: this.reach(place.depth + 1) };
    type.fields = json.fields.map((field) => this.readField(field, inside));
    this.heights.set(type, this.deepest - place.depth);
    this.reach(deepestOutside);
    refuseRepeats(
      type.fields.map((field) => field.name),
      'field',
      place,
    );
    return annotate(type, json, [...NAMED_KEYS, 'fields']);
  }

  private readField(json: unknown, record: Place): Field {
    if (!isJsonObject(json)) refuse(record, `expected each field as an object, found ${describeJson(json)}`);
    const name = this.checkName(this.readName(json.name, 'each field\'s "name"', record), record);
    const place = { ...record, path: `${shortName(record.path)}.${name}` };
    if (json.type === undefined) refuse(place, 'the field needs a "type"');
    const type = withMisplacedLogicalType(this.readType(json.type, place), json);
    const field: Field = { name, type, ...this.readDocAndAliases(json, place) };
    if (json.default !== undefined) {
      field.defaultJson = toJsonText(json.default);
      this.defaulted.push([field, place]);
    }
    return annotate(field, json, ['name', 'doc', 'aliases', 'default']);
  }

  /** Runs last, since a default may be of a record that is still being read. */
  private checkDefaults(): void {
    const checker = new DefaultChecker(this.limits);
    for (const [field, place] of this.defaulted) {
      if (field.defaultJson === undefined || checker.isValid(field)) continue;
      if (!this.tolerant) {
        const value = parseJson(field.defaultJson);
        const hint = value === null ? '; to allow null, make the type a union with "null"' : '';
        refuse(place, `the default, ${describeJson(value)}, is not a valid ${describeType(field.type)}${hint}`);
      }
      // Printed again as it came, but never used as a value.
      field.properties = new Map([['default', field.defaultJson], ...(field.properties ?? [])]);
      delete field.defaultJson;
    }
  }
}
