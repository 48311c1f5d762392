/** Protects the members of JSON that a field holds as text. All else keeps its spelling, so no number is rounded. */
import type { ProtectAction } from '../../schema/field-paths.js';
import { ascend, descend } from '../arena.js';
import { Fault } from '../fault.js';

const STARTS_AS_JSON = /^\s*[[{]/;
const BARE_TOKEN = /[[\]{}:,"]|[^\s[\]{}:,"]+/g;

/** How far the paths have got at a JSON value. */
export interface JsonPaths {
  readonly action: ProtectAction | undefined;
  reaches(action: ProtectAction): boolean;
  atKey(key: string): JsonPaths;
}

export function notText(): Fault {
  return new Fault('type_mismatch', 'hash takes text or bytes, and this value is neither');
}

/** Gives the text itself unless it is a JSON object or array in which something changes. */
export function protectJsonText(
  text: string,
  paths: JsonPaths,
  action: ProtectAction,
  hash: (clear: string) => string,
): string {
  if (!STARTS_AS_JSON.test(text) || !isJson(text)) return text;
  let position = 0;
  let isChanged = false;

  function nextToken(): string {
    BARE_TOKEN.lastIndex = position;
    const { 0: token, index: start } = BARE_TOKEN.exec(text)!;
    position = start + token.length;
    if (token !== '"') return token;
    while (text[position] !== '"') position += text[position] === '\\' ? 2 : 1;
    return text.slice(start, ++position);
  }

  /** `at` is absent in a value that is only passed over. */
  function value(token: string, at: JsonPaths | undefined): string {
    if (token === '[' || token === '{') return container(token, at);
    if (!at?.reaches(action) || token === 'null') return token;
    const isHashed = action === 'hash' && at.action === 'hash';
    if (!token.startsWith('"')) {
      if (isHashed) throw notText();
      return token;
    }
    const clear = JSON.parse(token) as string;
    const kept = isHashed ? hash(clear) : protectJsonText(clear, at, action, hash);
    isChanged ||= kept !== clear;
    return kept === clear ? token : JSON.stringify(kept);
  }

  function container(opening: string, at: JsonPaths | undefined): string {
    const closing = opening === '[' ? ']' : '}';
    const parts: string[] = [];
    descend();
    for (let token = nextToken(); token !== closing; token = nextToken()) {
      if (token === ',') continue;
      if (opening === '[') {
        parts.push(value(token, at));
        continue;
      }
      const inner = at?.atKey(JSON.parse(token) as string);
      const isDropped = action === 'drop' && inner?.action === 'drop';
      const member = token + nextToken() + value(nextToken(), inner?.action === 'drop' ? undefined : inner);
      if (isDropped) isChanged = true;
      else parts.push(member);
    }
    ascend();
    return opening + parts.join() + closing;
  }

  const result = value(nextToken(), paths);
  return isChanged ? result : text;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
