import { type Command, Option } from 'commander';
import { GatewayError } from '../../base/errors.js';
import { containerMemory, MIN_MEMORY_BYTES } from '../../base/memory-bounds.js';
import { readConfigFile } from './config-file.js';
import { SETTINGS, type Setting, type ValuesOf } from './settings.js';

type Table = Record<string, Setting>;

/** What Kubernetes puts in SERDEGATE_PORT and its like when a Service has such a name. */
const INJECTED_ADDRESS = /^(tcp|udp|sctp):\/\//;

export const flagOf = (key: string): string => `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
export const variableOf = (key: string): string => `SERDEGATE_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

/** Gives a command a flag for each setting of the table. */
export function addSettingFlags(command: Command, table: Table): Command {
  for (const [key, { kind, description, default: fallback, fileOnly }] of Object.entries(table)) {
    if (fileOnly) continue;
    const option = new Option(
      `${flagOf(key)} ${kind.placeholder ? `<${kind.placeholder}>` : '[true|false]'}`,
      fallback === undefined ? description : `${description} (default: ${fallback})`,
    );
    if (!kind.placeholder) option.preset('true');
    if (kind.repeatable) option.argParser((value, earlier: string[] = []) => [...earlier, value]);
    command.addOption(option);
  }
  return command;
}

/** Each setting from its flag, else its variable, else the file that `config` names, else its default. */
export async function resolveSettings<Of extends Table>(
  table: Of,
  flags: Record<string, unknown>,
  env: NodeJS.ProcessEnv = process.env,
): Promise<ValuesOf<Of>> {
  const path = (flags.config as string | undefined) ?? env.SERDEGATE_CONFIG;
  const file = path ? await readConfigFile(path, Object.keys({ ...SETTINGS, ...table }), env) : {};
  function resolve(key: string, setting: Setting, fallback = setting.default): unknown {
    const sources: [origin: string, given: unknown][] = [
      [flagOf(key), flags[key]],
      [variableOf(key), fromVariable(env[variableOf(key)], setting)],
      [`${key} in ${path}`, file[key]],
      [key, fallback],
    ];
    const [origin, given] = sources.find(([, candidate]) => candidate !== undefined) ?? [];
    try {
      return given === undefined ? undefined : setting.kind.parse(given);
    } catch (error) {
      throw new GatewayError('invalid_option', `${origin}: ${(error as Error).message}`);
    }
  }
  const memory = table.memory && (resolve('memory', table.memory, containerMemory()?.toString()) as number | undefined);
  const values = Object.entries(table).map(([key, setting]) => {
    if (key === 'memory') return [key, memory];
    const within = memory && setting.defaultWithin?.(Math.max(memory, MIN_MEMORY_BYTES));
    return [key, resolve(key, setting, within?.toString())];
  });
  return Object.fromEntries(values);
}

function fromVariable(given: string | undefined, { kind, fileOnly }: Setting): string | string[] | undefined {
  // Secrets made with `echo` end in a line break, and the lines of an .env file from Windows in half of one.
  const value = given?.replace(/[\r\n]+$/, '');
  if (!value || fileOnly || INJECTED_ADDRESS.test(value)) return undefined;
  return kind.repeatable ? value.split(',').map((item) => item.trim()) : value;
}
