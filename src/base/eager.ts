/** Work that waits only when it must, so that one piece of code serves both synchronous callers and the others. */

export type Eventually<Value> = Value | Promise<Value>;

/** The body of an async function, written as a generator with `yield* wait(…)` in place of `await`. */
export type Steps<Value> = Generator<Promise<unknown>, Value, unknown>;

/** Items in order. A promise among them must settle before the next is asked for. */
export type Sequence<Item> = Iterable<Item | Promise<void>>;

export function* wait<Value>(value: Eventually<Value>): Steps<Value> {
  return value instanceof Promise ? ((yield value) as Value) : value;
}

/** Runs the steps. Until one has to wait, it returns and throws as a plain function does. */
export function eagerly<Value>(steps: Steps<Value>, step = steps.next()): Eventually<Value> {
  if (step.done) return step.value;
  return step.value.then(
    (value) => eagerly(steps, steps.next(value)),
    (error: unknown) => eagerly(steps, steps.throw(error)),
  );
}

/** `then`, for a value that may be at hand already. */
export function after<Value, Next>(
  value: Eventually<Value>,
  next: (value: Value) => Eventually<Next>,
): Eventually<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}

export async function* awaited<Item>(sequence: Sequence<Item>): AsyncGenerator<Item> {
  for (const item of sequence) {
    if (item instanceof Promise) await item;
    else yield item;
  }
}
