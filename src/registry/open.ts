import type { Limits } from '../base/limits.js';
import type { Catalog } from '../store/catalog/catalog.js';
import type { Backend } from './backend.js';
import { CachedLookup } from './cached-lookup.js';
import { EmbeddedRegistry } from './embedded/embedded.js';
import { loadFiles } from './embedded/load-files.js';
import { readSchemaFolder, SCHEMA_FILES } from './folder.js';
import type { GlueOptions } from './glue.js';
import { foreignRegistries } from './remote.js';
import { DEFAULT_CONTEXT } from './subjects.js';
import type { UpstreamOptions } from './upstream/client.js';
import { UpstreamRegistry } from './upstream/upstream.js';
import { FILES_CONTEXT, withFiles } from './upstream/with-files.js';

export interface Registry {
  lookup: CachedLookup;
  /** Registers, fetches and checks, wherever the schemas live. */
  backend: Backend;
  /** The registry that answers Confluent's API. */
  primary: EmbeddedRegistry | UpstreamRegistry;
}

export interface RegistryOptions {
  catalog: Catalog;
  limits: Limits;
  /** A folder of schema files. */
  schemas?: string;
  upstream?: UpstreamOptions;
  glue?: GlueOptions;
  warn?(message: string): void;
}

export async function openRegistry({
  catalog,
  limits,
  schemas,
  upstream,
  glue,
  warn = () => {},
}: RegistryOptions): Promise<Registry> {
  const embedded = new EmbeddedRegistry(catalog, limits);
  const primary = upstream ? new UpstreamRegistry(upstream, limits) : embedded;
  let backend: Backend = primary;
  if (schemas !== undefined) {
    const files = await readSchemaFolder(schemas, limits);
    if (files.length === 0) warn(`${schemas} holds no ${SCHEMA_FILES}`);
    const context = upstream ? FILES_CONTEXT : DEFAULT_CONTEXT;
    await embedded.change((reader) => loadFiles(reader, files, { context, limits, warn }));
    if (primary instanceof UpstreamRegistry) backend = withFiles(primary, embedded);
  }
  const foreign = foreignRegistries(primary instanceof UpstreamRegistry ? primary : undefined, glue);
  return { lookup: new CachedLookup(backend, limits, foreign), backend, primary };
}
