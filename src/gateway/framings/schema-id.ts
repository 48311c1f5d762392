/** What the framings that name a schema by an id have in common. */
import { type Steps, wait } from '../../base/eager.js';
import { GatewayError } from '../../base/errors.js';
import type { ForeignId, RegisteredSchema, SchemaLookup } from '../../registry/lookup.js';
import type { Type } from '../../schema/model.js';
import { findMessage, topLevelMessages } from '../../schema/protobuf/messages.js';
import type { ProtobufSchema } from '../../schema/protobuf/schema.js';
import type { InputContext, ResolvedSource, TargetSchema } from '../convert/contract.js';
import { findSchema, namesSchema, requireVersionOf, sourceOf, typeOf } from '../convert/schemas.js';
import { invalidOption } from '../options.js';
import { type FramedSource, type MessageOptions, requireFormat } from './framing.js';

export const UUID_BYTES = 16;

/** A number, a GUID, or an id of another kind of registry. */
export type SchemaId = number | string | ForeignId;

/** Which message of a Protobuf schema is sent, and where it starts. */
export type ChosenMessage = Omit<FramedSource, 'source'> & { type: Type };

/** `isExcerpt`: the schema was given inline with a message's name, and its messages may stand elsewhere than the producer's. */
export type ChooseMessage = (schema: ProtobufSchema, isExcerpt: boolean) => ChosenMessage;

/** Reads a message whose record follows `prefixLength` bytes, or in Protobuf whatever `choose` says. */
export function* readById(
  { registry, limits }: InputContext,
  options: MessageOptions,
  id: SchemaId,
  prefixLength: number,
  choose: ChooseMessage,
  leavesBytesBare = false,
): Steps<FramedSource> {
  if (options.format === 'json' && namesSchema(options)) {
    // JSON carries its own names, so any Avro or Protobuf schema can give it types, whatever its id.
    const { schema, registered } = yield* wait(findSchema(options, registry, limits));
    if (schema.format !== 'json') {
      const source: ResolvedSource = { format: 'json', type: typeOf(schema, options.message), registered };
      return { source, prefixLength };
    }
  }
  // An inline schema stands in for the registry, which a person with one message from a log may not reach.
  const registered = options.schema === undefined ? yield* findWriterSchema(id, options, registry) : undefined;
  const { schema } = registered ?? (yield* wait(findSchema(options, registry, limits)));
  requireFormat(options, { schema, registered });
  if (schema.format === 'json') {
    return { source: sourceOf('json', { schema, registered }), prefixLength };
  }
  if (schema.format === 'avro') {
    const type = schema.root;
    return {
      source: { format: 'avro', type, registered },
      prefixLength,
      bareBytes: leavesBytesBare && type.kind === 'bytes',
    };
  }
  const chosen = choose(schema, registered === undefined && options.message !== undefined);
  const source: ResolvedSource = { format: 'protobuf', type: chosen.type, registered };
  return { source, prefixLength: chosen.prefixLength, test: chosen.test };
}

function* findWriterSchema(id: SchemaId, options: MessageOptions, registry: SchemaLookup): Steps<RegisteredSchema> {
  const { subject, topicSubject } = options;
  const foreign = typeof id === 'object' ? yield* wait(registry.byForeignId(id, subject)) : undefined;
  // With no registry of that kind, ours is asked for the same number or GUID.
  const own = typeof id === 'object' ? id.value : id;
  if (foreign === undefined && typeof own === 'number') requireNamedId(own, options);
  const registered =
    foreign ??
    (yield* wait(typeof own === 'number' ? registry.byId(own, subject ?? topicSubject) : registry.byGuid(own)));
  requireNamedId(registered.id, options);
  if (subject !== undefined && foreign === undefined) yield* wait(requireVersionOf(registered.id, subject, registry));
  return registered;
}

function requireNamedId(id: number, options: MessageOptions): void {
  if (options.id === undefined || options.id === id) return;
  throw new GatewayError('schema_mismatch', `the message names schema ${id}, but id=${options.id} is given`);
}

/** The message of a framing that names none. `cause` says why it names none. */
export function unnamedMessage(schema: ProtobufSchema, name: string | undefined, cause: string): Type {
  if (name !== undefined) return findMessage(schema, name);
  const [only, ...others] = topLevelMessages(schema);
  if (only && others.length === 0) return only;
  throw new GatewayError('bad_framing', `${cause}; set \`message\` to say which of the messages it is`);
}

/** The schema whose id is to be written. `owner` is whose framing needs it, as in "Confluent's". */
export function numberedSchema({ registered }: TargetSchema, owner: string): RegisteredSchema {
  if (registered !== undefined && registered.foreignId === undefined) return registered;
  throw invalidOption(`${owner} framing needs the id of a registered schema; name one by subject or toSubject`);
}

export function uuidAt(bytes: Buffer, start: number): string {
  return bytes.toString('hex', start, start + UUID_BYTES).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export function uuidBytes(uuid: string): Buffer {
  return Buffer.from(uuid.replaceAll('-', ''), 'hex');
}
