import { GatewayError } from '../../../base/errors.js';
import { type LiteralEntry, MAX_OPTION_NESTING, type OptionName, type ProtoLiteral } from '../source-file.js';
import type { ProtoTokens } from './tokens.js';

/** Longer digits fit no integer type, and BigInt would take more than linear time over them. */
const MAX_INTEGER_CHARACTERS = 64;
/** Placing a fault reads the text, so their number times its length is bounded. */
const MAX_FAULT_CHARACTERS = 100_000_000;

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
  const value = (path[0]?.extension ? parseCustomValue : parseValue)(tokens, path.length);
  const statements = tokens.file.options.get(owner) ?? [];
  statements.push({ text: tokens.file.text.slice(at, tokens.previousEnd), path, value });
  tokens.file.options.set(owner, statements);
}

function parseValue(tokens: ProtoTokens, depth: number): ProtoLiteral {
  const value = tokens.is('{') ? parseMessageLiteral(tokens, depth) : parseScalarLiteral(tokens);
  return value.kind === 'identifier' && tokens.is('.') ? tokens.expected('the end of the value') : value;
}

/** Confluent's registry takes and prints values that protoc refuses, so a faulty one is noted and passed over. */
function parseCustomValue(tokens: ProtoTokens, depth: number): ProtoLiteral | undefined {
  const { at, text, file } = tokens;
  try {
    return parseValue(tokens, depth);
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    Object.assign(tokens, { at, text });
    if (file.optionFaults.push(error) * file.text.length > MAX_FAULT_CHARACTERS || !skipValue(tokens)) throw error;
    return undefined;
  }
}

/** Whether a value with a clear end stood there: brackets that close, strings, or a dotted name. */
function skipValue(tokens: ProtoTokens): boolean {
  if (!tokens.is('{') && !tokens.is('[')) {
    const { at } = tokens;
    while (tokens.kind === 'string' || tokens.kind === 'identifier' || tokens.is('.')) tokens.next();
    return tokens.at > at && [';', ',', ']'].includes(tokens.text);
  }
  for (let depth = 0; tokens.kind !== 'end'; ) {
    const token = tokens.next();
    if (token === '{' || token === '[') depth++;
    else if ((token === '}' || token === ']') && --depth === 0) return true;
  }
  return false;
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
    const parseItem = (): ProtoLiteral => {
      if (tokens.is('{') || tokens.is('<')) return parseMessageLiteral(tokens, depth + 1);
      return colon ? parseScalarLiteral(tokens) : tokens.expected('":"');
    };
    entries.push({ name, value: tokens.is('[') ? parseList(tokens, parseItem) : parseItem() });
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

function parseList(tokens: ProtoTokens, parseItem: () => ProtoLiteral): ProtoLiteral {
  const { at } = tokens;
  const items: ProtoLiteral[] = [];
  tokens.expect('[');
  while (!tokens.accept(']')) {
    if (items.length > 0) tokens.expect(',');
    items.push(parseItem());
  }
  return { at, kind: 'list', items };
}
