import { quote } from '../../base/hints.js';
import { branchesOf, describeType } from '../../schema/model.js';
import { bytes, TEMP_SLOT, tape } from '../arena.js';
import { Fault } from '../fault.js';
import { type Node, Token } from '../node.js';
import { skipValue } from './scanner.js';
import { readString } from './string.js';
import { tokenAt } from './tokens.js';

/** Enough for any quotation in an error, however long the value is. */
const SHOWN_BYTES = 256;
const SHOWN_DIGITS = 60;

/** The start of the text in `slot`. */
export function excerptOf(slot: number): string {
  return bytes.toString('utf8', tape[slot], Math.min(tape[slot + 1]!, tape[slot]! + SHOWN_BYTES));
}

export function describeValue(start: number): string {
  const token = tokenAt(start);
  if (token === Token.Object) return 'an object';
  if (token === Token.Array) return 'an array';
  if (token === Token.String) {
    readString(start, TEMP_SLOT);
    return `the string ${quote(excerptOf(TEMP_SLOT))}`;
  }
  const end = skipValue(start);
  const text =
    bytes.toString('latin1', start, Math.min(end, start + SHOWN_DIGITS)) + (end > start + SHOWN_DIGITS ? '…' : '');
  return token === Token.Number ? `the number ${text}` : text;
}

function describeMismatch({ type }: Node, start: number, why: string): string {
  const [cause] = branchesOf(type).flatMap((branch) => ('logicalFault' in branch ? branch.logicalFault : []));
  return `expected ${describeType(type)}, found ${describeValue(start)}${why}${cause ? `; ${cause}` : ''}`;
}

/** The value at `start` is the wrong kind of JSON. */
export function wrongKind(node: Node, start: number): Fault {
  return new Fault('type_mismatch', describeMismatch(node, start, ''), start);
}

/** The value at `start` is the right kind of JSON, but the type does not hold it. */
export function wrongValue(node: Node, start: number, why: string): Fault {
  return new Fault('invalid_value', describeMismatch(node, start, why), start);
}
