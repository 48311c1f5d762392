import { isLosslessNumber } from 'lossless-json';
import { isJsonObject } from '../../avro/json.js';
import type { WorkBudget } from '../../avro/work-budget.js';
import type { Incompatibility } from '../../incompatibility.js';
import { canonicalNumber } from '../exact-number.js';
import type { JsonShape } from './shape.js';

/** What the rules of each kind need of the comparison that applies them. */
export interface ShapeComparison {
  /** Whether the config's `compatibilityPolicy` is LENIENT. */
  isLenient: boolean;
  budget: WorkBudget;
  values: ValueIds;
  /** Why `reader` does not accept all that `writer` does. */
  compare(reader: JsonShape, writer: JsonShape): Incompatibility[];
}

export function finding(errorType: string, path: string, description: string, cure: string): Incompatibility[] {
  return [{ errorType, path, description, cure }];
}

/** Numbers JSON values so that equal ones share a number. Each object is read once, however deep it lies. */
export class ValueIds {
  private readonly byText = new Map<string, number>();
  private readonly byValue = new Map<unknown, number>();

  idOf(value: unknown): number {
    const known = this.byValue.get(value);
    if (known !== undefined) return known;
    const text = this.textOf(value);
    const id = this.byText.get(text) ?? this.byText.size;
    this.byText.set(text, id);
    this.byValue.set(value, id);
    return id;
  }

  private textOf(value: unknown): string {
    if (isLosslessNumber(value)) return canonicalNumber(value.value);
    if (Array.isArray(value)) return `[${value.map((item) => this.idOf(item))}]`;
    if (!isJsonObject(value)) return JSON.stringify(value);
    const members = Object.entries(value).map(([key, member]) => `${this.idOf(key)}:${this.idOf(member)}`);
    return `{${members.sort()}}`;
  }
}
