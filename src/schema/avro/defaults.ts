import { isLosslessNumber } from 'lossless-json';
import type { Limits } from '../../base/limits.js';
import type { Field, PrimitiveType, RecordType, Type } from '../model.js';
import { integerOf, isJsonObject, type JsonObject, parseJson } from './json.js';
import { PairMap } from './pair-map.js';
import { WorkBudget } from './work-budget.js';

const MISFIT = Number.POSITIVE_INFINITY;
const SYMBOLS_PER_STEP = 50;

function isByteString(value: unknown): value is string {
  return typeof value === 'string' && !/[\u0100-\uffff]/.test(value);
}

function fitsPrimitive(value: unknown, kind: PrimitiveType['kind']): boolean {
  switch (kind) {
    case 'null':
      return value === null;
    case 'boolean':
      return typeof value === 'boolean';
    case 'string':
      return typeof value === 'string' && value.isWellFormed();
    case 'bytes':
      return isByteString(value);
    case 'float':
    case 'double':
      return isLosslessNumber(value) || value === 'NaN' || value === 'Infinity' || value === '-Infinity';
    default: {
      const integer = integerOf(value);
      return integer !== undefined && BigInt.asIntN(kind === 'int' ? 32 : 64, integer) === integer;
    }
  }
}

/**
 * Checks defaults against their types. A record's default may leave out fields that have defaults of their own, so a
 * few bytes can stand for an endless or a huge value: each check counts the values that the default expands to.
 */
export class DefaultChecker {
  private readonly budget = new WorkBudget('checking the defaults');
  private readonly fieldSizes = new Map<Field, number>();
  private readonly recordSizes = new PairMap<number>();

  constructor(private readonly limits: Limits) {}

  isValid(field: Field): boolean {
    return this.sizeOfDefault(field, 0) <= this.limits.maxSchemaBytes;
  }

  private sizeOfDefault(field: Field, depth: number): number {
    if (field.defaultJson === undefined) return MISFIT;
    let size = this.fieldSizes.get(field);
    if (size === undefined) {
      this.fieldSizes.set(field, MISFIT); // A default that contains itself finds this.
      size = this.sizeOf(parseJson(field.defaultJson), field.type, depth);
      this.fieldSizes.set(field, size);
    }
    return size;
  }

  private sizeOf(value: unknown, type: Type, depth: number): number {
    this.budget.spend(type.kind === 'enum' ? 1 + type.symbols.length / SYMBOLS_PER_STEP : 1);
    if (depth > this.limits.maxDepth) return MISFIT;
    switch (type.kind) {
      case 'union':
        for (const branch of type.branches) {
          const size = this.sizeOf(value, branch, depth);
          if (size !== MISFIT) return size;
        }
        return MISFIT;
      case 'array':
        return Array.isArray(value) ? this.sizeOfAll(value, type.items, depth) : MISFIT;
      case 'map':
        return isJsonObject(value) ? this.sizeOfAll(Object.values(value), type.values, depth) : MISFIT;
      case 'record':
        return isJsonObject(value) ? this.sizeOfRecord(value, type, depth) : MISFIT;
      case 'enum':
        return typeof value === 'string' && type.symbols.includes(value) ? 1 : MISFIT;
      case 'fixed':
        return isByteString(value) && value.length === type.size ? 1 + value.length : MISFIT;
      default:
        if (!fitsPrimitive(value, type.kind)) return MISFIT;
        return typeof value === 'string' ? 1 + value.length : 1;
    }
  }

  private sizeOfAll(values: unknown[], type: Type, depth: number): number {
    return values.reduce((size: number, value) => size + this.sizeOf(value, type, depth + 1), 1);
  }

  /** The size is remembered, since trying each record of nested unions would be exponential. */
  private sizeOfRecord(value: JsonObject, type: RecordType, depth: number): number {
    const known = this.recordSizes.get(value, type);
    if (known !== undefined) return known;
    let size = 1;
    for (const field of type.fields) {
      this.budget.spend(1);
      size += Object.hasOwn(value, field.name)
        ? this.sizeOf(value[field.name], field.type, depth + 1)
        : this.sizeOfDefault(field, depth + 1);
      if (size === MISFIT) break;
    }
    return this.recordSizes.set(value, type, size);
  }
}
