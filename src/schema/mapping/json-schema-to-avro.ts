/** The Avro record that holds every value that a JSON Schema allows. docs/json-schema.md has the table. */

import { isLosslessNumber } from 'lossless-json';
import { GatewayError } from '../../base/errors.js';
import { memoized } from '../../base/memoized.js';
import { claimName, columnNames, toPortableName } from '../avro/names.js';
import {
  type Alternative,
  alternativesOf,
  impliedType,
  listedValues,
  statedTypes,
} from '../json-schema/alternatives.js';
import { compareExact, parseExact } from '../json-schema/exact-number.js';
import { type FlatJsonSchema, flatten } from '../json-schema/flat.js';
import { EXTRA_FIELD, withJsonKey, withRole } from '../json-schema/mapped.js';
import { annotationOf, type JsonTypeName, type Subschema } from '../json-schema/model.js';
import { type Field, isNullable, nullable, type RecordType, type Type } from '../model.js';

const JSON_TEXT: Type = { kind: 'string', ...withRole('text') };

// Past any of these, what is left is JSON text.
const MAX_COLUMNS = 10_000;
const MAX_LEVELS = 32;
const MAX_STEPS = 1_000_000;

const LEAST_LONG = parseExact('-9223372036854775808');
const GREATEST_LONG = parseExact('9223372036854775807');

export interface JsonSchemaMapping {
  type: RecordType;
  jsonSchema: FlatJsonSchema;
  /** Whether an array is one record, and so no batch. */
  takesArray: boolean;
}

interface MappedValue {
  type: Type;
  /** Whether a valid value may not fit `type`. It is then kept in the extra field of the record around it. */
  mayNotFit: boolean;
}

const AS_TEXT: MappedValue = { type: JSON_TEXT, mayNotFit: false };

export const jsonSchemaAsAvro = memoized(
  (root: Subschema): JsonSchemaMapping => ({
    ...new JsonSchemaMapper().mapRoot(root),
    jsonSchema: flatten(root),
  }),
);

function typesOf(alternative: Alternative): JsonTypeName[] | undefined {
  const implied = impliedType(alternative);
  return statedTypes(alternative) ?? (implied && [implied]);
}

function fitsLong(alternative: Alternative): boolean {
  function isSmall(number: unknown): boolean {
    const exact = number === undefined ? undefined : parseExact(String(number));
    return exact !== undefined && compareExact(exact, LEAST_LONG) >= 0 && compareExact(exact, GREATEST_LONG) <= 0;
  }
  return (
    alternative.some((part) => listedValues(part)?.every((value) => !isLosslessNumber(value) || isSmall(value))) ||
    (alternative.some((part) => isSmall(part.minimum ?? part.exclusiveMinimum)) &&
      alternative.some((part) => isSmall(part.maximum ?? part.exclusiveMaximum)))
  );
}

function isClosed(alternative: Alternative): boolean {
  return alternative.some((part) => part.additionalProperties?.json === false && !part.patternProperties);
}

function describe(schema: Subschema | undefined): string | undefined {
  const description = schema && annotationOf(schema, 'description');
  return typeof description === 'string' ? description : undefined;
}

class JsonSchemaMapper {
  private readonly names = new Set<string>();
  /** The subschemas whose records are being made. Spark has no recursive types. */
  private readonly open = new Set<Subschema>();
  private hasText = false;
  private columns = 0;
  private steps = 0;

  mapRoot(root: Subschema): Omit<JsonSchemaMapping, 'jsonSchema'> {
    const title = annotationOf(root, 'title');
    const name = typeof title === 'string' && title !== '' ? title : 'Record';
    const alternatives = this.expand([[root]]);
    const types = new Set(alternatives.flatMap((one): (JsonTypeName | 'any')[] => typesOf(one) ?? ['any']));
    if (types.size === 1 && types.has('object')) {
      const record = this.record(alternatives, name, 0);
      return { type: { ...record, doc: describe(root), ...withRole('object') }, takesArray: false };
    }
    const own = this.recordName(name);
    const { type, mayNotFit } = this.value(alternatives, 'value', 0);
    const fields = [{ name: 'value', type: mayNotFit ? JSON_TEXT : type }];
    const takesArray = types.has('array') || types.has('any');
    return { type: { kind: 'record', name: own, fields, ...withRole('value') }, takesArray };
  }

  private spend(steps: number): void {
    this.steps += steps;
    if (this.steps <= 2 * MAX_STEPS) return;
    const detail = `mapping the JSON Schema to columns takes more than ${2 * MAX_STEPS} steps; use smaller unions`;
    throw new GatewayError('limit_exceeded', detail);
  }

  /** The alternatives of a value that meets all the subschemas of any one list. */
  private expand(lists: Subschema[][]): Alternative[] {
    const all = lists.flatMap((list) =>
      this.steps > MAX_STEPS ? [[]] : alternativesOf(list, (steps) => this.spend(steps)),
    );
    return all.filter((alternative) => typesOf(alternative)?.length !== 0);
  }

  private recordName(name: string): string {
    const portable = toPortableName(name.slice(0, 100));
    return claimName(portable.charAt(0).toUpperCase() + portable.slice(1), this.names);
  }

  private value(alternatives: Alternative[], name: string, level: number): MappedValue {
    const mapped = this.typedValue(alternatives, name, level);
    this.hasText ||= mapped === AS_TEXT;
    return mapped;
  }

  private typedValue(alternatives: Alternative[], name: string, level: number): MappedValue {
    if (level > MAX_LEVELS || alternatives.some((one) => typesOf(one) === undefined)) return AS_TEXT;
    const types = new Set(alternatives.flatMap((one) => typesOf(one) ?? []));
    const hasNull = types.delete('null');
    if (types.has('number')) types.delete('integer');
    const [only, other] = types;
    if (only === undefined || other !== undefined) return AS_TEXT;
    const ofType = alternatives.filter((one) => typesOf(one)?.includes(only));
    const mapped = this.valueOfType(only, ofType, name, level);
    if (mapped === AS_TEXT) return AS_TEXT;
    const mayNotFit = mapped.mayNotFit || ofType.some((one) => statedTypes(one) === undefined);
    return { type: hasNull ? nullable(mapped.type) : mapped.type, mayNotFit };
  }

  private valueOfType(kind: JsonTypeName, alternatives: Alternative[], name: string, level: number): MappedValue {
    switch (kind) {
      case 'integer':
        return { type: { kind: 'long' }, mayNotFit: !alternatives.every(fitsLong) };
      case 'number':
        return { type: { kind: 'double' }, mayNotFit: true };
      case 'array': {
        if (alternatives.flat().some((part) => part.prefixItems)) return AS_TEXT;
        const lists = alternatives.map((one) => one.flatMap((part) => part.items ?? []));
        const { type, mayNotFit } = this.value(this.expand(lists), name, level + 1);
        return { type: { kind: 'array', items: type }, mayNotFit };
      }
      case 'object':
        return this.object(alternatives, name, level);
      default:
        return { type: { kind }, mayNotFit: false };
    }
  }

  private object(alternatives: Alternative[], name: string, level: number): MappedValue {
    const parts = alternatives.flat();
    if (parts.some((part) => this.open.has(part)) || this.columns > MAX_COLUMNS) return AS_TEXT;
    if (parts.some((part) => part.properties?.size))
      return { type: this.record(alternatives, name, level), mayNotFit: false };
    if (parts.some((part) => part.patternProperties)) return AS_TEXT;
    const lists = alternatives.map((one) => one.flatMap((part) => part.additionalProperties ?? []));
    const values = this.value(this.expand(lists), name, level + 1);
    return values === AS_TEXT ? AS_TEXT : { type: { kind: 'map', values: values.type }, mayNotFit: values.mayNotFit };
  }

  /** A union of objects is one record with the properties of them all. */
  private record(alternatives: Alternative[], name: string, level: number): RecordType {
    const record: RecordType = { kind: 'record', name: this.recordName(name), fields: [] };
    const owners = [...new Set(alternatives.flat())].filter((part) => part.properties);
    const allKeys = new Set(owners.flatMap((part) => [...(part.properties?.keys() ?? [])]));
    const keys = [...allKeys].slice(0, MAX_COLUMNS);
    const [extraName = EXTRA_FIELD, ...names] = columnNames([EXTRA_FIELD, ...keys]);
    const required = alternatives.map((one) => new Set(one.flatMap((part) => part.required ?? [])));
    let hasExtra = keys.length === 0 || keys.length < allKeys.size || !alternatives.every(isClosed);
    this.columns += keys.length;
    for (const owner of owners) this.open.add(owner);
    for (const [index, key] of keys.entries()) {
      this.spend(alternatives.length);
      const lists = alternatives.map((one) => one.flatMap((part) => part.properties?.get(key) ?? []));
      const declared = lists.filter((list) => list.length > 0);
      const mapped = this.value(this.expand(declared), key, level + 1);
      // An alternative that does not name the property lets it have any value.
      const mayNotFit = mapped.mayNotFit || alternatives.some((one, at) => lists[at]?.length === 0 && !isClosed(one));
      const isRequired = required.every((set) => set.has(key));
      const field: Field = { name: names[index] as string, type: mapped.type, doc: describe(declared[0]?.[0]) };
      if (mayNotFit || !isRequired) field.type = nullable(mapped.type);
      // A null with no default is a value of the JSON, and not a property that is missing.
      if (isNullable(field.type) && !(isRequired && isNullable(mapped.type))) field.defaultJson = 'null';
      record.fields.push(field.name === key ? field : { ...field, ...withJsonKey(key) });
      hasExtra ||= mayNotFit || (!isRequired && isNullable(mapped.type));
    }
    for (const owner of owners) this.open.delete(owner);
    // The extra field also tells a dataset's export from JSON, which would read a column of JSON text as a string.
    if (hasExtra || (level === 0 && this.hasText))
      record.fields.push({ name: extraName, type: nullable(JSON_TEXT), defaultJson: 'null', ...withRole('extra') });
    return record;
  }
}
