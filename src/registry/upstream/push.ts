// Registers and checks local files at a registry elsewhere.
import type { Limits } from '../../base/limits.js';
import { parseSchema, type SchemaSource } from '../../schema/schema.js';
import { findClashes } from '../compatibility.js';
import { unlessNotFound } from '../errors.js';
import { inFile, type SchemaFile, sourceOf } from '../folder.js';
import type { Config, Reference, SchemaRequest, StoredVersion } from '../protocol.js';
import { parseStored, TYPE_OF_FORMAT } from '../sources.js';
import { path } from './client.js';
import type { UpstreamRegistry } from './upstream.js';

export interface Verdict {
  file: SchemaFile;
  isNewSubject: boolean;
  clashes: string[];
}

/** A schema and its imports as files, dependencies first. An import's subject is its path. */
export function filesOf(root: SchemaSource, rootPath: string, rootSubject: string): SchemaFile[] {
  const files = new Map<SchemaSource, SchemaFile>();
  const visit = (source: SchemaSource, filePath: string, subject: string): SchemaFile => {
    const known = files.get(source);
    if (known) return known;
    const dependencies = new Map(source.references.map(({ name, source: used }) => [name, visit(used, name, name)]));
    const file = { path: filePath, subject, format: source.format, text: source.text, dependencies };
    files.set(source, file);
    return file;
  };
  visit(root, rootPath, rootSubject);
  return [...files.values()];
}

/** Yields each version as it is made. Nothing is sent unless every file parses. */
export async function* registerFiles(
  registry: UpstreamRegistry,
  files: SchemaFile[],
  normalize: boolean,
  limits: Limits,
): AsyncGenerator<StoredVersion> {
  for (const file of files) await inFile(file.path, () => parseSchema(sourceOf(file), { limits, tolerant: true }));
  const registered = new Map<SchemaFile, StoredVersion>();
  for (const file of files) {
    const request = requestFor(file, registered) as SchemaRequest;
    const version = await inFile(file.path, () => registry.register(file.subject, request, normalize));
    registered.set(file, version);
    yield version;
  }
}

/** Changes nothing. A file whose imports the registry does not have yet is compared here, by the same rules. */
export async function* checkFiles(
  registry: UpstreamRegistry,
  files: SchemaFile[],
  normalize: boolean,
  limits: Limits,
): AsyncGenerator<Verdict> {
  const registered = new Map<SchemaFile, StoredVersion>();
  for (const file of files) {
    yield await inFile(file.path, async () => {
      const { subject } = file;
      const versions = await registry.client.list<number>(path`/subjects/${subject}/versions`).catch(unlessNotFound);
      const request = requestFor(file, registered);
      const existing = request && versions && (await registry.find(subject, request, normalize).catch(unlessNotFound));
      if (existing) {
        registered.set(file, existing);
        return { file, isNewSubject: false, clashes: [] };
      }
      const schema = parseSchema(sourceOf(file), { limits, allowUndeclared: true });
      if (!versions) return { file, isNewSubject: true, clashes: [] };
      if (request) return { file, isNewSubject: false, clashes: await registry.check(subject, request, { normalize }) };
      const config = await registry.client.json<Config>('GET', path`/config/${subject}`, { defaultToGlobal: true });
      const clashes = await findClashes(schema, config, versions, async (version) =>
        parseStored(await registry.version(subject, version), registry, limits),
      );
      return { file, isNewSubject: false, clashes };
    });
  }
}

/** Undefined while one of the file's dependencies is not registered. */
function requestFor(file: SchemaFile, registered: Map<SchemaFile, StoredVersion>): SchemaRequest | undefined {
  const references: Reference[] = [];
  for (const [name, dependency] of file.dependencies) {
    const version = registered.get(dependency)?.version;
    if (version === undefined) return undefined;
    references.push({ name, subject: dependency.subject, version });
  }
  return { schemaType: TYPE_OF_FORMAT[file.format], schema: file.text, references };
}
