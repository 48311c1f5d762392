/** The flags of the commands that read records from a file: `convert` and `write`. */
import type { Command } from 'commander';
import type { InputContext } from '../../gateway/convert/contract.js';
import type { ConvertOptions, WithParsedSchemas } from '../../gateway/convert/options.js';
import type { OptionDeclarations, OptionsOf } from '../../gateway/options.js';
import type { Schema } from '../../schema/schema.js';
import { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf, type Setting, type ValuesOf } from '../settings/settings.js';
import { connectLookup } from '../wiring/connect-registry.js';
import { addOptionFlags, optionsFromFlags } from './option-flags.js';
import { addProtoPathFlag, loadSchemaFlag, refuseUnusedProtoPath } from './schema-flag.js';

const { maxPartitions: _maxPartitions, maxRequestBytes, ...RECORD_LIMITS } = LIMIT_SETTINGS;
const INPUT_SETTINGS = {
  ...REGISTRY_CLIENT_SETTINGS,
  ...RECORD_LIMITS,
  maxRequestBytes: { kind: maxRequestBytes.kind, description: 'Size of the input, after decompression (default: any)' },
};

type Settings = Record<string, Setting>;
export type InputFlags = Record<string, unknown> & { protoPath?: string[] };

export function addInputFlags(command: Command, options: OptionDeclarations, more: Settings = {}): Command {
  command.argument('[file]', 'The input; standard input when absent or -');
  return addSettingFlags(addProtoPathFlag(addOptionFlags(command, options)), { ...INPUT_SETTINGS, ...more });
}

/** `declarations` and `more` are what `addInputFlags` was given. */
export async function readInputFlags<Declarations extends OptionDeclarations, More extends Settings>(
  flags: InputFlags,
  declarations: Declarations,
  more: More,
): Promise<{ options: WithParsedSchemas<OptionsOf<Declarations>>; settings: ValuesOf<More>; context: InputContext }> {
  const common = await resolveSettings(INPUT_SETTINGS, flags);
  const settings = await resolveSettings(more, flags);
  const { maxRequestBytes = Number.POSITIVE_INFINITY } = common;
  const limits = limitsOf({ ...common, ...settings, maxRequestBytes });
  const options: ConvertOptions = optionsFromFlags<OptionDeclarations>(declarations, flags);
  const schemas: Schema[] = [];
  for (const name of ['schema', 'avroSchema', 'toSchema'] as const) {
    const value = options[name];
    if (typeof value !== 'string') continue;
    const message = name === 'schema' ? options.message : options.toMessage;
    options[name] = await loadSchemaFlag(value, { protoPath: flags.protoPath, message, limits });
    schemas.push(options[name]);
  }
  refuseUnusedProtoPath(flags, schemas);
  const context = { registry: connectLookup(common, limits), limits, isTrusted: true };
  return { options: options as WithParsedSchemas<OptionsOf<Declarations>>, settings, context };
}
