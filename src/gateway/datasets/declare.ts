import type { Dataset, Datasets } from '../../dataset/datasets.js';
import { type Declaration, type DeclarationOptions, declarationOf, requireSame } from '../../dataset/declaration.js';
import { layoutOf } from '../../dataset/layout.js';
import { findSchema, namesSchema, typeOf } from '../convert/schemas.js';
import { invalidOption } from '../options.js';
import { CHANGEABLE_OPTIONS, DECLARATION_OPTIONS, RETENTION_OPTIONS, type WriteOptions } from './options.js';
import type { SinkContext } from './partition-sink.js';

export interface DatasetContext extends SinkContext {
  datasets: Datasets;
}

const ALL_KEYS = Object.keys(DECLARATION_OPTIONS) as (keyof Declaration)[];
const CHANGEABLE_KEYS = Object.keys(CHANGEABLE_OPTIONS) as (keyof Declaration)[];
const CHANGE_IT = 'give it as it is, or change it with PATCH';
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
    const fixed = ALL_KEYS.filter((key) => !CHANGEABLE_KEYS.includes(key));
    requireSame(name, existing.declaration, declaration, fixed);
    requireSame(name, existing.declaration, declaration, CHANGEABLE_KEYS, CHANGE_IT);
    return false;
  }
  const { schema } = await findSchema(declaration, registry, limits);
  const layout = await layoutOf(typeOf(schema, declaration.message), declaration);
  await datasets.declare(name, declaration, layout.schema);
  return true;
}

/** The declaration that a write goes by: the dataset's, which its options must not contradict, or else their own. */
export function declarationFor(
  existing: Dataset | undefined,
  options: DeclarationOptions & Pick<WriteOptions, 'keepsRetention'>,
): Declaration {
  if (!existing) return declarationOf(options);
  const { name, declaration } = existing;
  const keys: (keyof Declaration)[] = FIXED_KEYS.filter((key) => options[key] !== undefined);
  const { subject = declaration.subject } = options;
  if (declaration.subject !== undefined && subject !== declaration.subject) keys.push('subject');
  if (keys.length > 0)
    requireSame(
      name,
      declaration,
      declarationOf({ ...options, schema: undefined, retain: undefined, retainBy: undefined }),
      keys,
    );
  const repeated = CHANGEABLE_KEYS.filter(
    (key) => options[key] !== undefined && !(options.keepsRetention && key in RETENTION_OPTIONS),
  );
  if (repeated.length > 0) {
    const wanted = declarationOf({ ...declaration, ...Object.fromEntries(repeated.map((key) => [key, options[key]])) });
    requireSame(name, declaration, wanted, repeated, CHANGE_IT);
  }
  return declaration;
}
