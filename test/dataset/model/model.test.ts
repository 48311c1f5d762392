import { describe, onTestFinished, test } from 'vitest';
import { PRODUCERS } from './producers.js';
import { Run } from './run.js';

const SEEDS = Array.from({ length: Number(process.env.MODEL_SEEDS ?? 6) }, (_, index) => index + 1);

describe.each(Object.keys(PRODUCERS))('while %s schemas change', (producer) => {
  test.each(SEEDS)('every read gives the rows that were written (seed %i)', async (seed) => {
    const run = new Run(producer, seed);
    await run.start();
    onTestFinished(() => run.close());
    await run.perform(45);
  });
});
