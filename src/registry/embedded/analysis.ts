import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { type Schema, type SchemaSource, schemaStages } from '../../schema/schema.js';
import { type Stages, withPauses } from '../../schema/stages.js';
import { equivalenceKeyOf, printEquivalent, printSchema, printWithoutMapOrder, searchKeysOf } from '../formats.js';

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

export function analyze(source: SchemaSource, normalize: boolean, limits: Limits): Promise<Analysis> {
  return withPauses(source, analysisStages(source, normalize, limits));
}

function* analysisStages(source: SchemaSource, normalize: boolean, limits: Limits): Stages<Analysis> {
  let fault: GatewayError | undefined;
  let schema: Schema;
  try {
    schema = yield* schemaStages(source, { limits, allowUndeclared: true });
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    fault = error;
    yield;
    schema = yield* schemaStages(source, { limits, tolerant: true });
  }
  yield;
  const text = printSchema(schema, normalize);
  yield;
  const equivalenceKey = equivalenceKeyOf(schema, printEquivalent(schema));
  yield;
  const withoutMapOrder = printWithoutMapOrder(schema);
  const mapOrderKey = withoutMapOrder && `any map order:${withoutMapOrder}`;
  yield;
  const keys = [equivalenceKey, ...(mapOrderKey ? [mapOrderKey] : []), ...searchKeysOf(schema)];
  return { source, normalize, schema, fault, text, equivalenceKey, mapOrderKey, keys };
}
