import { existsSync, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { Limits } from '../../base/limits.js';
import { invalidOption } from '../../gateway/options.js';
import { inFile, readSchemaFolder, SCHEMA_FILES, type SchemaFile } from '../../registry/folder.js';
import { filesOf } from '../../registry/upstream/push.js';
import { UpstreamRegistry } from '../../registry/upstream/upstream.js';
import { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';
import { upstreamOptions } from '../wiring/connect-registry.js';
import { refuseFlags } from './refuse-flags.js';
import { addProtoPathFlag, refuseUnusedProtoPath } from './schema-flag.js';
import { readSchemaFlag } from './schema-source.js';

const SETTINGS = { ...REGISTRY_CLIENT_SETTINGS, maxSchemaBytes: LIMIT_SETTINGS.maxSchemaBytes };

export type SchemaFileFlags = {
  subject?: string;
  message?: string;
  normalize?: boolean;
  protoPath?: string[];
  jsonSchema?: boolean;
};

/** The arguments that `schema register` and `schema check` share. */
export function addSchemaFileArguments(command: Command): Command {
  command
    .argument(
      '<schema>',
      'An .avsc, .avdl, .proto or .json file, a descriptor set, - for standard input, or a folder tree',
    )
    .option('--subject <name>', "The subject of a file. A folder's subjects are its paths, as with serve --schemas")
    .option('--message <name>', 'Picks the file of a descriptor set by a message in it')
    .option('--json-schema', 'The file is a JSON Schema')
    .option('--normalize', 'Have the registry normalize the schema first');
  return addSettingFlags(addProtoPathFlag(command), SETTINGS);
}

export async function openSchemaFiles(
  given: string,
  flags: SchemaFileFlags,
): Promise<{ registry: UpstreamRegistry; files: SchemaFile[]; limits: Limits }> {
  const settings = await resolveSettings({ ...LIMIT_SETTINGS, ...SETTINGS }, flags);
  const limits = limitsOf(settings);
  const registry = new UpstreamRegistry({ ...upstreamOptions(settings), write: true }, limits);
  return { registry, files: await readFiles(given, flags, limits), limits };
}

async function readFiles(given: string, flags: SchemaFileFlags, limits: Limits): Promise<SchemaFile[]> {
  const { subject } = flags;
  const stats = existsSync(given) ? statSync(given) : undefined;
  if (stats?.isDirectory()) {
    if (subject !== undefined) throw invalidOption("a folder's subjects are its paths, so leave out --subject");
    refuseFlags(flags, ['message', 'jsonSchema'], 'is for one file, not for a folder');
    const files = await readSchemaFolder(given, limits, flags.protoPath);
    if (files.length === 0) throw invalidOption(`${given} holds no ${SCHEMA_FILES}`);
    refuseUnusedProtoPath(flags, files);
    return files;
  }
  if (!subject) throw invalidOption('give the subject with --subject, such as --subject orders-value');
  const name = stats ? given : 'the schema';
  const value = given === '-' ? `${await text(process.stdin)}\n` : given;
  const source = await inFile(name, () => readSchemaFlag(value, { ...flags, limits }));
  if (!source.isDescriptorSet) refuseFlags(flags, ['message'], 'picks a file of a descriptor set, and this is none');
  refuseUnusedProtoPath(flags, source.isDescriptorSet ? [] : [source]);
  return filesOf(flags.jsonSchema ? { ...source, format: 'json' } : source, name, subject);
}
