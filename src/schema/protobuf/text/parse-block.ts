import { create, type DescMessage, type MessageInitShape, type MessageShape } from '@bufbuild/protobuf';
import { checkDeclarationCount } from '../source-file.js';
import { acceptOptionStatement } from './parse-options.js';
import type { ProtoTokens } from './tokens.js';

/** A new part of the descriptor, which errors will place at the current token. */
export function startElement<Schema extends DescMessage>(
  tokens: ProtoTokens,
  schema: Schema,
  init?: MessageInitShape<Schema>,
): MessageShape<Schema> {
  const element = create(schema, init);
  tokens.file.offsets.set(element, tokens.at);
  checkDeclarationCount(tokens.file, tokens.file.offsets.size, tokens.at);
  return element;
}

/** Parses statements between braces. */
export function parseBlock(tokens: ProtoTokens, parseStatement: () => void): void {
  const { at } = tokens;
  tokens.expect('{');
  while (!tokens.accept('}')) {
    if (tokens.kind === 'end') tokens.fail('this "{" is never closed', at);
    parseStatement();
  }
}

/** Parses the block of a declaration, which may also hold its options and empty statements. */
export function parseBody(tokens: ProtoTokens, owner: object, parseStatement: () => void): void {
  parseBlock(tokens, () => {
    if (!tokens.accept(';') && !acceptOptionStatement(tokens, owner)) parseStatement();
  });
}

/** Parses what follows `reserved`: names, which editions write bare and the older syntaxes in quotes, or ranges. */
export function parseReserved(tokens: ProtoTokens, names: string[], parseRange: () => void): void {
  const editions = tokens.file.proto.syntax === 'editions';
  const byName = tokens.kind === 'string' || tokens.kind === 'identifier';
  do {
    if (!byName) parseRange();
    else if (editions) names.push(tokens.identifier('a reserved name without quotes'));
    else names.push(tokens.string('a reserved name in quotes'));
  } while (tokens.accept(','));
  tokens.expect(';');
}
