import type { Dataset, Datasets } from '../../dataset/datasets.js';
import { type Declaration, type DeclarationOptions, declarationOf, requireSame } from '../../dataset/declaration.js';
import { layoutOf } from '../../dataset/layout.js';
import { findSchema, namesSchema, typeOf } from '../convert/schemas.js';
import { invalidOption } from '../options.js';
import { DECLARATION_OPTIONS } from './options.js';
import type { SinkContext } from './partition-sink.js';

export interface DatasetContext extends SinkContext {
  datasets: Datasets;
}

const ALL_KEYS = Object.keys(DECLARATION_OPTIONS) as (keyof Declaration)[];
/** What a write may repeat of a declaration, but not change. Its schema and time zone may be its own. */
const FIXED_KEYS = ['partitionBy', 'compression', 'recordName', 'recordNamespace', 'keepPartitionColumns'] as const;

/** Returns whether the dataset is new. Declaring it again in the same way changes nothing. */
export async function declareDataset(
  { datasets, registry, limits }: DatasetContext,
  name: string,
  options: DeclarationOptions,
): Promise<boolean> {
  const declaration = declarationOf(options);
  if (!namesSchema(declaration)) throw invalidOption('a dataset needs a subject or a schema');
  const existing = await datasets.find(name);
  if (existing) {
    requireSame(name, existing.declaration, declaration, ALL_KEYS);
    return false;
  }
  const { schema } = await findSchema(declaration, registry, limits);
  const layout = await layoutOf(typeOf(schema, declaration.message), declaration);
  await datasets.declare(name, declaration, layout.schema);
  return true;
}

/** The declaration that a write goes by: the dataset's, which its options must not contradict, or else their own. */
export function declarationFor(existing: Dataset | undefined, options: DeclarationOptions): Declaration {
  if (!existing) return declarationOf(options);
  const { name, declaration } = existing;
  const keys: (keyof Declaration)[] = FIXED_KEYS.filter((key) => options[key] !== undefined);
  const { subject = declaration.subject } = options;
  if (declaration.subject !== undefined && subject !== declaration.subject) keys.push('subject');
  if (keys.length > 0) requireSame(name, declaration, declarationOf({ ...options, schema: undefined }), keys);
  return declaration;
}
