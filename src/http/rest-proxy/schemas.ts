/** Finds or registers the schema that a request names for its keys or its values. */

import { LRUCache } from 'lru-cache';
import type { Caller } from '../../base/access.js';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { memoized } from '../../base/memoized.js';
import { cachedSize } from '../../base/memory-bounds.js';
import type { Gateway } from '../../gateway/gateway.js';
import type { KafkaTopic } from '../../gateway/stream-contract.js';
import type { MessagePart } from '../../pipeline/split/payloads.js';
import { unlessNotFound } from '../../registry/errors.js';
import type { SubjectSchema } from '../../registry/lookup.js';
import { lookupFor } from '../../registry/narrowed-lookup.js';
import type { Registry } from '../../registry/open.js';
import type { SchemaType, SubjectVersion } from '../../registry/protocol.js';
import { contextOf, qualify } from '../../registry/subjects.js';
import { loadSchema } from '../../schema/load.js';
import { isNamed, type Type } from '../../schema/model.js';
import { topLevelMessages } from '../../schema/protobuf/messages.js';
import type { Schema } from '../../schema/schema.js';
import { ProxyError } from './errors.js';

export const STRATEGIES = ['TOPIC_NAME', 'RECORD_NAME', 'TOPIC_RECORD_NAME'] as const;

/** With none of `inline`, `id` and `version`, the subject's latest version. */
export interface SchemaChoice {
  inline?: { format: Schema['format']; text: string };
  id?: number;
  version?: number;
  subject?: string;
  strategy?: (typeof STRATEGIES)[number];
}

type Chosen = SubjectVersion & { id: number };

/** Clients send the same schema or id with every request, and each would otherwise ask the registry. */
const chosenIn = memoized(
  (_registry: Registry) =>
    new LRUCache<string, Chosen>({
      maxSize: 8 * 1024 * 1024,
      sizeCalculation: (_, key) => cachedSize(key.length + 256),
      ttl: 30_000,
    }),
);

export async function chooseSchema(
  gateway: Gateway,
  caller: Caller,
  topic: KafkaTopic,
  part: MessagePart,
  choice: SchemaChoice,
): Promise<SubjectSchema> {
  const { registry } = gateway;
  const { inline, id, version } = choice;
  const lookup = lookupFor(caller, registry);
  const subject = qualify(choice.subject ?? (await subjectByStrategy(gateway, caller, topic, part, choice)));
  if (inline === undefined && id === undefined) return lookup.bySubject(subject, version);
  caller.require('read', subject);
  const key = JSON.stringify([subject, id, inline]);
  let chosen = chosenIn(registry).get(key);
  if (chosen === undefined) {
    chosen = await (inline
      ? findOrRegister(registry, caller, subject, inline)
      : versionWithId(registry, subject, id as number));
    chosenIn(registry).set(key, chosen);
  }
  return { ...(await lookup.byId(chosen.id, subject)), ...chosen };
}

/** The type of the records. In Protobuf that is the file's first message. */
export function rootOf(schema: Schema): Type | undefined {
  if (schema.format === 'json') return undefined;
  return schema.format === 'avro' ? schema.root : topLevelMessages(schema)[0];
}

async function subjectByStrategy(
  { registry, limits }: Gateway,
  caller: Caller,
  topic: KafkaTopic,
  part: MessagePart,
  { strategy = 'TOPIC_NAME', inline, id }: SchemaChoice,
): Promise<string> {
  if (strategy === 'TOPIC_NAME') return (part === 'value' && topic.subject) || `${topic.name}-${part}`;
  let schema: Schema;
  if (inline !== undefined) schema = await loadSchema({ ...inline, references: [] }, { limits });
  else if (id !== undefined) ({ schema } = await lookupFor(caller, registry).byId(id));
  else throw new ProxyError(`the strategy ${strategy} needs schema or schema_id`);
  const root = rootOf(schema);
  const name = schema.format === 'json' ? JSON.parse(schema.text)?.title : root && isNamed(root) && root.name;
  if (typeof name !== 'string') throw new ProxyError(`the strategy ${strategy} needs a schema with a name or title`);
  return strategy === 'RECORD_NAME' ? name : `${topic.name}-${name}`;
}

async function findOrRegister(
  { backend }: Registry,
  caller: Caller,
  subject: string,
  { format, text }: NonNullable<SchemaChoice['inline']>,
): Promise<Chosen> {
  const request = { schemaType: format.toUpperCase() as SchemaType, schema: text };
  let found = await backend.find(subject, request).catch(unlessNotFound);
  if (found === undefined) {
    caller.require('write', subject);
    found = await backend.register(subject, request);
  }
  return { subject, id: found.id, version: found.version };
}

async function versionWithId({ backend }: Registry, subject: string, id: number): Promise<Chosen> {
  const versions = await backend.versionsOf({ context: contextOf(subject), id });
  const found = versions.findLast((version) => version.subject === subject);
  if (found) return { subject, id, version: found.version };
  throw new GatewayError('schema_not_found', `schema ${id} is not a version of the subject ${quote(subject)}`);
}
