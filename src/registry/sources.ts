import { hash } from 'node:crypto';
import { quote } from '../base/hints.js';
import { type Limits, limitExceeded } from '../base/limits.js';
import { memoized } from '../base/memoized.js';
import { type Schema, type SchemaFormat, type SchemaSource, schemaStages } from '../schema/schema.js';
import { isLarge, type Stages, withPauses } from '../schema/stages.js';
import type { VersionReader } from './backend.js';
import { CODES, RegistryError, unlessNotFound } from './errors.js';
import type { Reference, SchemaType, StoredSchema, StoredVersion } from './protocol.js';
import { qualify } from './subjects.js';

const FORMAT_OF_TYPE: Record<SchemaType, SchemaFormat> = { AVRO: 'avro', PROTOBUF: 'protobuf', JSON: 'json' };
export const TYPE_OF_FORMAT: Record<SchemaFormat, SchemaType> = { avro: 'AVRO', protobuf: 'PROTOBUF', json: 'JSON' };

type Referrer = Pick<StoredSchema, 'context' | 'schemaType' | 'schema' | 'references'>;

/** The version that a reference names. One that is missing makes the referring schema invalid. */
export async function referenced(
  versions: VersionReader,
  { name, subject, version }: Reference,
  context: string,
  includeDeleted: boolean,
): Promise<StoredVersion> {
  const selector = version === -1 ? 'latest' : version;
  const found = await versions.version(qualify(subject, context), selector, includeDeleted).catch(unlessNotFound);
  if (found) return found;
  throw new RegistryError(
    CODES.invalidSchema,
    `The reference ${quote(name)} is to version ${selector} of the subject ${quote(subject)}, which does not exist; register that first`,
  );
}

/** Fetches what a schema refers to, transitively. A version that is reached twice is fetched once. */
export function resolveSource(root: Referrer, versions: VersionReader, limits: Limits): Promise<SchemaSource> {
  const resolved = new Map<string, SchemaSource>();

  async function resolve({ context, schemaType, schema, references }: Referrer, depth: number): Promise<SchemaSource> {
    if (depth > limits.maxDepth) throw limitExceeded('the chain of references', 'maxDepth', limits);
    const source: SchemaSource = { format: FORMAT_OF_TYPE[schemaType], text: schema, references: [] };
    for (const reference of references) {
      const place = `${reference.version} ${qualify(reference.subject, context)}`;
      const target =
        resolved.get(place) ?? (await resolve(await referenced(versions, reference, context, true), depth + 1));
      resolved.set(place, target);
      source.references.push({ name: reference.name, source: target });
    }
    return source;
  }

  return resolve(root, 0);
}

/** Parses what a registry has already accepted, perhaps under laxer rules than ours. */
export async function parseStored(stored: Referrer, versions: VersionReader, limits: Limits): Promise<Schema> {
  return parseAccepted(await resolveSource(stored, versions, limits), limits);
}

export function parseAccepted(source: SchemaSource, limits: Limits): Promise<Schema> {
  return withPauses(source, acceptedStages(source, limits));
}

function* acceptedStages(source: SchemaSource, limits: Limits): Stages<Schema> {
  const schema = yield* schemaStages(source, { limits, tolerant: true });
  if (schema.format !== 'json' || !isLarge(source.text)) return schema;
  yield;
  try {
    // Its first use would do this in one go with its own work.
    schema.resolve();
  } catch {
    // That use reports it.
  }
  return schema;
}

/** A hex digest of a schema's text and that of its references, whatever their subjects and versions. */
export const digestOf = memoized((source: SchemaSource): string => {
  const references = source.references.map((reference) => [reference.name, digestOf(reference.source)]);
  return hash('sha256', JSON.stringify([source.format, source.text, references]));
});

/** The length of a schema's text with that of its references. */
export function sizeOf(source: SchemaSource): number {
  const reached = new Set([source]);
  let size = 0;
  for (const { text, references } of reached) {
    size += text.length;
    for (const reference of references) reached.add(reference.source);
  }
  return size;
}
