import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { invalidOption } from '../../gateway/options.js';
import { JsonSchemaFiles, languageOf } from '../../registry/json-files.js';
import { readSchemaTree, type SchemaTree } from '../../registry/offline/tree.js';
import type { SchemaSource } from '../../schema/source.js';
import { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import { resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';
import { refuseFlags } from './refuse-flags.js';
import type { SchemaFileFlags } from './schema-files.js';
import { readSchemaFlag } from './schema-source.js';

/** The two files or folders of `schema check --against`. */
export async function openSchemaTrees(
  given: string,
  against: string,
  flags: SchemaFileFlags,
): Promise<{ next: SchemaTree; old: SchemaTree; limits: Limits }> {
  const ofRegistry = ['subject', 'normalize', ...Object.keys(REGISTRY_CLIENT_SETTINGS)];
  refuseFlags(flags, ofRegistry, 'is for a registry, and --against asks none');
  const limits = limitsOf(await resolveSettings(LIMIT_SETTINGS, flags));
  const isFolder = statSync(given).isDirectory();
  if (isFolder !== statSync(against).isDirectory()) throw invalidOption('give two files or two folders to compare');
  if (!isFolder) return { next: treeOfFile(given, flags, limits), old: treeOfFile(against, flags, limits), limits };
  refuseFlags(flags, ['message', 'jsonSchema'], 'is for one file, not for a folder');
  const read = (root: string): Promise<SchemaTree> => readSchemaTree(root, limits, flags.protoPath);
  return { next: await read(given), old: await read(against), limits };
}

function treeOfFile(path: string, flags: SchemaFileFlags, limits: Limits): SchemaTree {
  const jsonFiles = new JsonSchemaFiles(limits);
  const source = attempt((): SchemaSource => {
    const json = flags.jsonSchema || /\.json$/i.test(path) ? jsonFiles.read(path) : undefined;
    if (!json || (!flags.jsonSchema && languageOf(path, json.text) === 'avro'))
      return readSchemaFlag(path, { ...flags, limits });
    jsonFiles.link([json]);
    return json;
  });
  return { root: dirname(path), files: new Map([['', { path, source }]]), unsure: new Map(), paths: jsonFiles.paths };
}
