/** What a walk over two things at once, such as two schemas, has found for each pair of their parts. */
export class PairMap<Value> {
  private readonly rows = new Map<object, Map<object, Value>>();

  get(first: object, second: object): Value | undefined {
    return this.rows.get(first)?.get(second);
  }

  set(first: object, second: object, value: Value): Value {
    this.rows.set(first, (this.rows.get(first) ?? new Map<object, Value>()).set(second, value));
    return value;
  }
}
