import { quote } from '../../base/hints.js';
import { BRANCH, bytes, ROOT_SLOT, TEMP_SLOT, tape, textOf } from '../arena.js';
import { memberForKey } from '../json/members.js';
import { isIgnoredSymbol } from '../json/read-text.js';
import { branchNamedBy } from '../json/read-union.js';
import { readJson } from '../json/reader.js';
import { nextMember, readKey, skipSpace, skipValue } from '../json/scanner.js';
import { Char, tokenAt } from '../json/tokens.js';
import { Kind, type Node, Token } from '../node.js';
import { type Outline, type Part, printed, typeName } from './outline.js';

export function outlineJson(outline: Outline, node: Node, start: number): number {
  const first = skipSpace(start);
  if (isObject(node, first)) return addMembers(outline, node, first);
  return outline.add('value', node, first, (part) => readInto(outline, part, node, first));
}

function isObject({ form }: Node, start: number): boolean {
  return tokenAt(start) === Token.Object && (form === Kind.Record || form === Kind.Message || form === Kind.Map);
}

/** A union is opened only when its value plainly has one branch. Any other is one part, as the reader chose it. */
function openedBranch(node: Node, start: number): Node {
  const token = tokenAt(start);
  const [only, other] = node.branchesByToken[token] ?? [];
  const isWrapped = token === Token.Object && only && branchNamedBy(node, start);
  return only && !other && !isWrapped && token >= Token.Array ? only.node : node;
}

function readInto(outline: Outline, part: Part, declared: Node, start: number): number {
  const node = openedBranch(declared, start);
  part.valueStart = start;
  part.type = typeName(node);
  if (isObject(node, start)) return addMembers(outline, node, start);
  if (node.kind === Kind.Array && tokenAt(start) === Token.Array) return addItems(outline, node.items, start);
  if (isIgnoredSymbol(node, start)) return ignore(part, 'unknown symbol');
  const end = readJson(node, start, ROOT_SLOT);
  if (node.kind === Kind.Union) part.type = typeName(node.branches[tape[ROOT_SLOT + BRANCH]!]!.node);
  part.value = printed(node, ROOT_SLOT);
  return end;
}

function ignore(part: Part, note: string): number {
  part.role = 'unknown';
  part.note = note;
  return skipValue(part.valueStart);
}

function addItems(outline: Outline, items: Node, start: number): number {
  let position = skipSpace(start + 1);
  for (let index = 0; bytes[position] !== Char.CloseBracket; index++) {
    const end = outline.add(`[${index}]`, items, position, (part) => readInto(outline, part, items, part.start));
    position = nextMember(end, Char.CloseBracket);
  }
  return position + 1;
}

function addMembers(outline: Outline, node: Node, start: number): number {
  let position = skipSpace(start + 1);
  while (bytes[position] !== Char.CloseBrace) {
    const valueStart = readKey(position);
    const field = memberForKey(node)?.field;
    const key = quote(textOf(TEMP_SLOT));
    const [name, member] = node.kind === Kind.Map ? [`[${key}]`, node.items] : [field?.name ?? key, field?.node];
    const end = outline.add(name, member ?? 'JSON', position, (part) => {
      part.valueStart = valueStart;
      if (member === undefined) return ignore(part, 'unknown field');
      const isUnset = node.form === Kind.Message && tokenAt(valueStart) === Token.Null;
      if (!isUnset) return readInto(outline, part, member, valueStart);
      part.value = 'null';
      return skipValue(valueStart);
    });
    position = nextMember(end, Char.CloseBrace);
  }
  return position + 1;
}
