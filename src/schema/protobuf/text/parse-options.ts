import { type LiteralEntry, MAX_OPTION_NESTING, type OptionName, type ProtoLiteral } from '../source-file.js';
import type { ProtoTokens } from './tokens.js';

/** Longer digits fit no integer type, and BigInt would take more than linear time over them. */
const MAX_INTEGER_CHARACTERS = 64;

/** Parses `name = value`, and keeps it for `owner` until names can be resolved. */
export function parseOption(tokens: ProtoTokens, owner: object): void {
  const { at } = tokens;
  const path: OptionName[] = [];
  do {
    const extension = tokens.accept('(');
    path.push({
      text: extension ? tokens.reference('an option name') : tokens.identifier('an option name'),
      extension,
    });
    if (extension) tokens.expect(')');
    if (path.length > MAX_OPTION_NESTING) tokens.fail(`an option nests deeper than ${MAX_OPTION_NESTING}`);
  } while (tokens.accept('.'));
  tokens.expect('=');
  const value = tokens.is('{') ? parseMessageLiteral(tokens, path.length) : parseScalarLiteral(tokens);
  const statements = tokens.file.options.get(owner) ?? [];
  statements.push({ text: tokens.file.text.slice(at, tokens.previousEnd), path, value });
  tokens.file.options.set(owner, statements);
}

/** Takes `option name = value;` if that comes next. */
export function acceptOptionStatement(tokens: ProtoTokens, owner: object): boolean {
  if (!tokens.accept('option')) return false;
  parseOption(tokens, owner);
  tokens.expect(';');
  return true;
}

/** Takes `[a = 1, b = 2]` if that comes next. */
export function acceptOptionList(tokens: ProtoTokens, parseItem: () => void): void {
  if (!tokens.accept('[')) return;
  do parseItem();
  while (tokens.accept(','));
  tokens.expect(']');
}

export function parseScalarLiteral(tokens: ProtoTokens): ProtoLiteral {
  const { at } = tokens;
  if (tokens.kind === 'string') return { at, kind: 'string', bytes: tokens.bytes('a string') };
  const negative = tokens.accept('-');
  if (tokens.kind === 'identifier') return { at, kind: 'identifier', text: tokens.next(), negative };
  if (tokens.kind === 'integer' && tokens.text.length <= MAX_INTEGER_CHARACTERS) {
    const decimal = !/^0./.test(tokens.text);
    return { at, kind: 'integer', magnitude: BigInt(tokens.next().replace(/^0(?=\d)/, '0o')), negative, decimal };
  }
  if (tokens.kind !== 'float' && tokens.kind !== 'integer') tokens.expected('a value');
  return { at, kind: 'float', value: Number(tokens.next()) * (negative ? -1 : 1) };
}

/** A message in Protobuf's text format. */
function parseMessageLiteral(tokens: ProtoTokens, depth: number): ProtoLiteral {
  if (depth > MAX_OPTION_NESTING) tokens.fail(`an option nests deeper than ${MAX_OPTION_NESTING}`);
  const { at } = tokens;
  const closing = tokens.next() === '<' ? '>' : '}';
  const entries: LiteralEntry[] = [];
  while (!tokens.accept(closing)) {
    const name = parseEntryName(tokens);
    const colon = tokens.accept(':');
    const parseValue = (): ProtoLiteral => {
      if (tokens.is('{') || tokens.is('<')) return parseMessageLiteral(tokens, depth + 1);
      return colon ? parseScalarLiteral(tokens) : tokens.expected('":"');
    };
    entries.push({ name, value: tokens.is('[') ? parseList(tokens, parseValue) : parseValue() });
    if (!tokens.accept(',')) tokens.accept(';');
  }
  return { at, kind: 'message', entries };
}

function parseEntryName(tokens: ProtoTokens): OptionName {
  if (!tokens.accept('[')) return { text: tokens.identifier('a field name'), extension: false };
  let text = tokens.dottedName('an extension name');
  if (tokens.accept('/')) text += `/${tokens.dottedName('a message name')}`;
  tokens.expect(']');
  return { text, extension: true };
}

function parseList(tokens: ProtoTokens, parseValue: () => ProtoLiteral): ProtoLiteral {
  const { at } = tokens;
  const items: ProtoLiteral[] = [];
  tokens.expect('[');
  while (!tokens.accept(']')) {
    if (items.length > 0) tokens.expect(',');
    items.push(parseValue());
  }
  return { at, kind: 'list', items };
}
