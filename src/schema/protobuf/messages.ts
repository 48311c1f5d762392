import { GatewayError } from '../../base/errors.js';
import { didYouMean, quote } from '../../base/hints.js';
import { memoized } from '../../base/memoized.js';
import { type RecordType, shortName } from '../model.js';
import { messagesIn, type ProtoDeclaration } from './link/declarations.js';
import type { ProtobufSchema } from './schema.js';

const MAX_LISTED_NAMES = 10;

/** The messages of the schema's own file, outer before inner. */
export function declaredMessages({ file, messages }: ProtobufSchema): RecordType[] {
  return file.declarations.flatMap((member) =>
    member.kind === 'message' ? (messages.get(member.fullName) ?? []) : [],
  );
}

export function topLevelMessages({ file, messages }: ProtobufSchema): RecordType[] {
  return messagesIn(file, file.package).flatMap(({ fullName }) => messages.get(fullName) ?? []);
}

/** A message by its full name or the end of it. With no name: the only top-level message that no other uses. */
export function findMessage(schema: ProtobufSchema, name?: string): RecordType {
  if (name === undefined) return defaultMessage(schema);
  const { messages, file } = schema;
  const exact = messages.get(name.replace(/^\./, '')) ?? messages.get(`${file.package.fullName}.${name}`);
  if (exact) return exact;
  const own = declaredMessages(schema);
  for (const candidates of [own, [...messages.values()]]) {
    const [only, ...others] = candidates.filter((message) => message.name.endsWith(`.${name}`));
    if (only && others.length === 0) return only;
    if (only) throw new GatewayError('invalid_option', `${quote(name)} may mean ${listNames([only, ...others])}`);
  }
  const names = [...own, ...messages.values()].flatMap((message) => [shortName(message.name), message.name]);
  const hint = didYouMean(name, names) || (own.length > 0 ? `; choose ${listNames(own)}` : '');
  throw new GatewayError('message_not_found', `the schema has no message ${quote(name)}${hint}`);
}

const defaultMessage = memoized((schema: ProtobufSchema): RecordType => {
  const used = new Set<string>();
  for (const member of schema.file.declarations) {
    if (member.kind !== 'field' || !member.type) continue;
    if (outermost(member.extendee ?? member) !== member.type) used.add(member.type.fullName);
  }
  const topLevel = topLevelMessages(schema);
  const unused = topLevel.filter(({ name }) => !used.has(name));
  const candidates = unused.length > 0 ? unused : topLevel;
  const [only, ...others] = candidates;
  if (!only) throw new GatewayError('message_not_found', 'the schema declares no message');
  if (others.length > 0) {
    throw new GatewayError(
      'invalid_option',
      `the schema has several messages; set \`message\` to ${listNames(candidates)}`,
    );
  }
  return only;
});

function outermost(declaration: ProtoDeclaration): ProtoDeclaration {
  return declaration.scope?.kind === 'message' ? outermost(declaration.scope) : declaration;
}

export function listNames(messages: RecordType[]): string {
  const names = messages.slice(0, MAX_LISTED_NAMES).map(({ name }) => name);
  if (messages.length > names.length) names.push(`one of ${messages.length - names.length} more`);
  return new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(names);
}
