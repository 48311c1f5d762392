import { setImmediate } from 'node:timers/promises';
import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { parseSchema, type Schema, type SchemaSource } from '../../schema/schema.js';
import { equivalenceKeyOf, printEquivalent, printSchema, printWithoutMapOrder, searchKeysOf } from '../formats.js';

/** A smaller schema is analysed without a pause, since that takes only a few milliseconds. */
const LARGE_SCHEMA_CHARACTERS = 100_000;

/** All that the registry learns from a schema's text. It is the costly part of a registration, so it is done once. */
export interface Analysis {
  source: SchemaSource;
  normalize: boolean;
  schema: Schema;
  /** Why it breaks the rules for new schemas, which those already stored need not meet. */
  fault?: GatewayError;
  /** As the registry prints it. */
  text: string;
  equivalenceKey: string;
  mapOrderKey?: string;
  /** The equivalence keys, and every other key that the schema can be found by. */
  keys: string[];
}

export async function analyze(source: SchemaSource, normalize: boolean, limits: Limits): Promise<Analysis> {
  /** Lets other requests run between the steps. */
  async function step<Result>(work: () => Result): Promise<Result> {
    if (source.text.length > LARGE_SCHEMA_CHARACTERS) await setImmediate();
    return work();
  }

  let fault: GatewayError | undefined;
  const schema = await step(() => parseSchema(source, { limits, allowUndeclared: true })).catch((error: unknown) => {
    if (!(error instanceof GatewayError)) throw error;
    fault = error;
    return step(() => parseSchema(source, { limits, tolerant: true }));
  });
  const text = await step(() => printSchema(schema, normalize));
  const equivalenceKey = equivalenceKeyOf(schema, await step(() => printEquivalent(schema)));
  const withoutMapOrder = await step(() => printWithoutMapOrder(schema));
  const mapOrderKey = withoutMapOrder && `any map order:${withoutMapOrder}`;
  const keys = [equivalenceKey, ...(mapOrderKey ? [mapOrderKey] : []), ...(await step(() => searchKeysOf(schema)))];
  return step(() => ({ source, normalize, schema, fault, text, equivalenceKey, mapOrderKey, keys }));
}
