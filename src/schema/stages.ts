/** Long work on a schema, written once for callers that cannot wait and for a gateway that has others to serve. */
import { setTimeout } from 'node:timers/promises';
import { KeyedMutex } from '../base/keyed-mutex.js';
import type { SchemaSource } from './source.js';

/** It yields between its stages. */
export type Stages<Result> = Generator<void, Result, void>;

/** Work on a smaller schema takes only a few milliseconds. */
const LARGE_SCHEMA_CHARACTERS = 100_000;
/** A request takes several turns of the event loop, so a single one would not do. */
const PAUSE_MS = 2;

/** A schema that is half parsed holds many times its size. */
const oneAtATime = new KeyedMutex();

export function isLarge(text: string): boolean {
  return text.length > LARGE_SCHEMA_CHARACTERS;
}

export function withoutPause<Result>(stages: Stages<Result>): Result {
  for (;;) {
    const { done, value } = stages.next();
    if (done) return value;
  }
}

/** If the schema is large, other requests run before each stage and after the last. */
export async function withPauses<Result>({ text }: SchemaSource, stages: Stages<Result>): Promise<Result> {
  if (!isLarge(text)) return withoutPause(stages);
  return oneAtATime.run('', async () => {
    for (let stage: IteratorResult<void, Result> | undefined; ; stage = stages.next()) {
      await setTimeout(PAUSE_MS);
      if (stage?.done) return stage.value;
    }
  });
}
