import {
  deleteConfig,
  deleteMode,
  getConfig,
  getMode,
  setMode,
  updateConfig,
} from '../../registry/embedded/configure.js';
import { CODES, RegistryError } from '../../registry/errors.js';
import { COMPATIBILITY_LEVELS, COMPATIBILITY_POLICIES, type Config, MODES } from '../../registry/protocol.js';
import { contextOf, qualify } from '../../registry/subjects.js';
import { type Operation, operation } from './operation.js';
import { oneOf, type RegistryCall } from './registry-call.js';
import { CONFIG, CONFIG_FIELDS, CONFIG_UPDATE, MODE } from './shapes.js';

async function putConfig(call: RegistryCall): Promise<object> {
  const body = await call.body(CONFIG_UPDATE);
  // A GET calls it `compatibilityLevel`, and some clients send that name back.
  const level = body.compatibility ?? (body as Config).compatibilityLevel;
  const compatibility =
    level === undefined
      ? undefined
      : oneOf(COMPATIBILITY_LEVELS, String(level), 'compatibility level', CODES.invalidLevel);
  const fields: Config = Object.fromEntries(Object.entries(body).filter(([key]) => Object.hasOwn(CONFIG_FIELDS, key)));
  const policy = fields.compatibilityPolicy;
  if (policy)
    fields.compatibilityPolicy = oneOf(COMPATIBILITY_POLICIES, policy, 'compatibility policy', CODES.invalidLevel);
  const changes = compatibility ? { compatibilityLevel: compatibility, ...fields } : fields;
  if (Object.keys(changes).length === 0) {
    throw new RegistryError(CODES.invalidLevel, 'The body sets nothing; send, for example, {"compatibility": "FULL"}');
  }
  await call.embedded.change((reader) => updateConfig(reader, call.scope, changes));
  return { compatibility, ...fields };
}

/** An alias gives access to its target, so setting one needs the admin scope on the target too. */
async function requireAliasTarget(call: RegistryCall): Promise<void> {
  const { alias } = await call.body(CONFIG_UPDATE);
  if (alias) call.caller.require('admin', qualify(alias, contextOf(call.scope)));
}

async function putMode(call: RegistryCall): Promise<object> {
  const mode = oneOf(MODES, (await call.body(MODE)).mode ?? '', 'mode', CODES.invalidMode);
  await call.embedded.change((reader) => setMode(reader, call.scope, mode, call.flag('force')));
  return { mode };
}

function operationsOn(owner: 'registry' | 'subject'): Operation[] {
  const [suffix, over, name] =
    owner === 'subject' ? (['/:subject', 'subject', 'Subject'] as const) : (['', 'all', ''] as const);
  return [
    operation('GET', `/config${suffix}`, 'read', over, {
      operationId: `get${name}Config`,
      summary: `Get the ${owner}'s config`,
      query: ['defaultToGlobal'],
      reply: CONFIG,
      answer: (call) => getConfig(call.embedded.reader, call.scope, call.flag('defaultToGlobal')),
    }),
    operation('PUT', `/config${suffix}`, 'admin', over, {
      operationId: `update${name}Config`,
      summary: `Change the ${owner}'s config`,
      description: 'Sets the fields that are sent, and keeps the others.',
      body: CONFIG_UPDATE,
      reply: CONFIG_UPDATE,
      authorize: requireAliasTarget,
      answer: putConfig,
    }),
    operation('DELETE', `/config${suffix}`, 'admin', over, {
      operationId: `delete${name}Config`,
      summary: `Remove the ${owner}'s config`,
      reply: CONFIG,
      answer: ({ embedded, scope }) => embedded.change((reader) => deleteConfig(reader, scope)),
    }),
    operation('GET', `/mode${suffix}`, 'read', over, {
      operationId: `get${name}Mode`,
      summary: `Get the ${owner}'s mode`,
      query: ['defaultToGlobal'],
      reply: MODE,
      answer: async (call) => ({ mode: await getMode(call.embedded.reader, call.scope, call.flag('defaultToGlobal')) }),
    }),
    operation('PUT', `/mode${suffix}`, 'admin', over, {
      operationId: `set${name}Mode`,
      summary: `Set the ${owner}'s mode`,
      query: ['force'],
      body: MODE,
      reply: MODE,
      answer: putMode,
    }),
    operation('DELETE', `/mode${suffix}`, 'admin', over, {
      operationId: `delete${name}Mode`,
      summary: `Remove the ${owner}'s mode`,
      reply: MODE,
      answer: async ({ embedded, scope }) => ({ mode: await embedded.change((reader) => deleteMode(reader, scope)) }),
    }),
  ];
}

export const SETTINGS_OPERATIONS: Operation[] = [...operationsOn('registry'), ...operationsOn('subject')];
