// Confluent's framing names a message by its position in each scope on the way to it. Its clients disagree on whether
// the entry message of a map has one: Python, Go and .NET count entries, JavaScript does not, and Java counts those
// that the schema spells out.
import { GatewayError } from '../../base/errors.js';
import type { RecordType } from '../model.js';
import { isMapEntry, type Message, messagesIn, type Package, type ProtoDeclaration } from './link/declarations.js';
import { findByFullName } from './link/lookup.js';
import { findMessage, listNames } from './messages.js';
import type { ProtobufSchema } from './schema.js';

type Holder = Package | Message;

/** The messages of a scope, in order. */
interface Positions {
  all: Message[];
  withoutEntries: Message[];
  /** With the entries that the schema spells out. */
  asInJava: Message[];
  /** How many entries may have stood elsewhere in the producer's own file. */
  looseEntries: number;
}

const MAX_LISTED_INDEXES = 10;
const CAUSE = "Confluent's clients disagree on whether a map before a nested message counts toward its index";
const SCHEMA_CURE = 'declare nested messages before map fields, or at the top level';

/** The messages that an index may stand for. A client counts in one way at every level. */
const COUNTINGS: ((positions: Positions, index: number) => Message[])[] = [
  ({ withoutEntries }, index) => withoutEntries.slice(index, index + 1),
  ({ all, looseEntries }, index) => all.slice(index, index + looseEntries + 1).filter((one) => !isMapEntry(one)),
];

const positionsByScope = new WeakMap<Holder, Positions>();

function positionsIn({ file }: ProtobufSchema, scope: Holder): Positions {
  let positions = positionsByScope.get(scope);
  if (!positions) {
    const all = messagesIn(file, scope);
    const asInJava = all.filter(({ proto }) => !file.impliedEntries.has(proto));
    const implied = all.length - asInJava.length;
    // Confluent's registry and its Go client print fields before nested messages, so that order proves nothing.
    const looseEntries = all.slice(0, implied).every(({ proto }) => file.impliedEntries.has(proto)) ? implied : 0;
    positions = { all, withoutEntries: all.filter((message) => !isMapEntry(message)), asInJava, looseEntries };
    positionsByScope.set(scope, positions);
  }
  return positions;
}

/** Every message that some client names by these indexes. No indexes mean the first message. */
function messagesAt(schema: ProtobufSchema, indexes: readonly number[]): RecordType[] {
  const found = COUNTINGS.flatMap((count) =>
    (indexes.length > 0 ? indexes : [0]).reduce<Holder[]>(
      (scopes, index) => scopes.flatMap((scope) => count(positionsIn(schema, scope), index)),
      [schema.file.package],
    ),
  );
  return [...new Set(found)].flatMap(({ fullName }) => schema.messages.get(fullName) ?? []);
}

function ownDeclaration({ file }: ProtobufSchema, { name }: RecordType): Message | undefined {
  const declaration = findByFullName(file.package, name);
  return declaration?.kind === 'message' && declaration.file === file ? declaration : undefined;
}

function describeIndexes(indexes: readonly number[]): string {
  return `the indexes [${indexes.slice(0, MAX_LISTED_INDEXES).join(', ') || 0}] of the framing`;
}

/** The message that a frame holds. `name` settles a doubt, but may not contradict the indexes. */
export function messageAt(schema: ProtobufSchema, indexes: readonly number[], name?: string): RecordType {
  const candidates = messagesAt(schema, indexes);
  const [only, ...others] = candidates;
  if (name !== undefined) {
    const named = findMessage(schema, name);
    if (!only || candidates.includes(named) || !ownDeclaration(schema, named)) return named;
    const detail = `${describeIndexes(indexes)} name ${listNames(candidates)}, but \`message\` is ${named.name}; leave it out`;
    throw new GatewayError('schema_mismatch', detail);
  }
  if (!only) throw new GatewayError('message_not_found', `the schema has no message at ${describeIndexes(indexes)}`);
  if (others.length === 0) return only;
  throw new GatewayError(
    'ambiguous_value',
    `${describeIndexes(indexes)} may mean ${listNames(candidates)}, since ${CAUSE}; set \`message\` to the one that is sent, or ${SCHEMA_CURE}`,
  );
}

/** The indexes to write, counted as Java's client does. Those that another client would take for a sibling are refused. */
export function indexesOf(schema: ProtobufSchema, message: RecordType): number[] {
  const refuse = (reason: string): never => {
    throw new GatewayError('invalid_option', `Confluent framing cannot name ${message.name}${reason}`);
  };
  const indexes: number[] = [];
  let inner: ProtoDeclaration =
    ownDeclaration(schema, message) ??
    refuse(', which comes from an import; use the subject of its own file, or raw framing');
  for (; inner.kind === 'message'; inner = inner.scope) {
    indexes.unshift(positionsIn(schema, inner.scope as Holder).asInJava.indexOf(inner));
  }
  const rivals = messagesAt(schema, indexes).filter((other) => other !== message);
  return rivals.length === 0
    ? indexes
    : refuse(`: a consumer may read it as ${listNames(rivals)}, since ${CAUSE}; use raw framing, or ${SCHEMA_CURE}`);
}

/** Whether some message of the schema's own file has this many indexes. */
export function hasMessageAtDepth(schema: ProtobufSchema, depth: number): boolean {
  let scopes: Holder[] = [schema.file.package];
  for (let level = 0; level < depth && scopes.length > 0; level++) {
    scopes = scopes.flatMap((scope) => positionsIn(schema, scope).withoutEntries);
  }
  return scopes.length > 0 && Number.isInteger(depth);
}

export function hasMapsBesideMessages(schema: ProtobufSchema): boolean {
  return schema.file.declarations.some(
    (member) => isMapEntry(member) && positionsIn(schema, member.scope as Holder).withoutEntries.length > 0,
  );
}
