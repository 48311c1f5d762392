import type { Dataset, Datasets } from '../../dataset/datasets.js';
import { type Declaration, type DeclarationOptions, declarationOf, requireSame } from '../../dataset/declaration.js';
import { layoutOf } from '../../dataset/layout.js';
import { whereWithHashes } from '../../dataset/protect/hash-literals.js';
import { parseFieldPaths } from '../../schema/field-paths.js';
import { findSchema, namesSchema, targetNames, typeOf } from '../convert/schemas.js';
import { invalidOption } from '../options.js';
import { CHANGEABLE_OPTIONS, DECLARATION_OPTIONS, type WriteOptions } from './options.js';
import type { SinkContext } from './partition-sink.js';
import { versionsOf } from './subject-versions.js';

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
  const { hashKey } = datasets.storage.settings;
  const declaration = declarationOf(withoutClearValues(options, hashKey));
  if (!namesSchema(declaration)) throw invalidOption('a dataset needs a subject or a schema');
  const existing = await datasets.find(name);
  if (existing) {
    const fixed = ALL_KEYS.filter((key) => !CHANGEABLE_KEYS.includes(key));
    requireSame(name, existing.declaration, declaration, fixed);
    requireSame(name, existing.declaration, declaration, CHANGEABLE_KEYS, CHANGE_IT);
    return false;
  }
  const { schema } = await findSchema(declaration, registry, limits);
  const type = typeOf(schema, declaration.message);
  const { subject } = declaration;
  const versions = subject === undefined ? undefined : () => versionsOf(registry, subject, type);
  const layout = await layoutOf(type, declaration, { hashKey, versions });
  const isSchemaFixed = declaration.schema !== undefined || undefined;
  await datasets.writes.declare(name, { ...declaration, isSchemaFixed }, layout.schema);
  return true;
}

/** The options with a hash in place of each `hash('…')` in `where`. `declared` is the dataset's `hash`. */
export function withoutClearValues<Options extends DeclarationOptions>(
  options: Options,
  hashKey: string | undefined,
  declared?: string[],
): Options {
  const { where, hash = declared } = options;
  return where?.trim()
    ? { ...options, where: whereWithHashes(where, parseFieldPaths('hash', hash), hashKey) }
    : options;
}

/** The declaration that a write goes by: the dataset's, which its options must not contradict, or else their own. */
export function declarationFor(
  existing: Dataset | undefined,
  given: WriteOptions,
  hashKey: string | undefined,
): Declaration {
  const target = targetNames(given);
  let options: DeclarationOptions = withoutClearValues(given, hashKey, existing?.declaration.hash);
  // A dataset is declared with the schema that it stores, but one that has the input's subject may be given a target.
  if (target && (given.subject === undefined || given.subject !== existing?.declaration.subject)) {
    options = { ...options, subject: target.subject, schema: target.schema, message: target.message };
  }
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
  // A running stream follows a change, unless that would store what it was told to protect.
  const isFollowed = (key: keyof Declaration): boolean =>
    (key !== 'drop' && key !== 'hash') ||
    parseFieldPaths(key, options[key]).every((entry) => declaration[key]?.includes(entry));
  const repeated = CHANGEABLE_KEYS.filter(
    (key) => options[key] !== undefined && !(given.followsChanges && isFollowed(key)),
  );
  if (repeated.length > 0) {
    const wanted = declarationOf({ ...declaration, ...Object.fromEntries(repeated.map((key) => [key, options[key]])) });
    requireSame(name, declaration, wanted, repeated, CHANGE_IT);
  }
  return declaration;
}
