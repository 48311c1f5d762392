import type { Type } from '../model.js';

/** What a walk over two schemas at once has found for each pair of types. */
export class PairMap<Value> {
  private readonly rows = new Map<Type, Map<Type, Value>>();

  get(first: Type, second: Type): Value | undefined {
    return this.rows.get(first)?.get(second);
  }

  set(first: Type, second: Type, value: Value): Value {
    this.rows.set(first, (this.rows.get(first) ?? new Map<Type, Value>()).set(second, value));
    return value;
  }
}
