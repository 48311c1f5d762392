import { quote } from '../../base/hints.js';
import type { TypeConflict } from '../../schema/model.js';
import { bytes, state } from '../arena.js';
import { Fault } from '../fault.js';
import { json, PLAIN_STYLE } from '../json/style.js';
import { writeJson } from '../json/writer.js';
import type { Node } from '../node.js';
import type { Step } from './step.js';

export function conflictOf({ type }: Node): TypeConflict | undefined {
  return 'conflict' in type ? type.conflict : undefined;
}

/** For a stored type that is not its column's. Where it should have no values, only a value is refused. */
export function linkConflict(source: Node, { isEmpty, detail }: TypeConflict): Step {
  if (!isEmpty) throw new Fault('dataset_conflict', detail);
  return (from) => {
    throw new Fault('invalid_value', `${detail}, and cannot hold ${quote(textOf(source, from))} as it is`);
  };
}

/** The value in a slot, for an error. */
export function textOf(node: Node, slot: number): string {
  json.style = PLAIN_STYLE;
  const start = state.outputTop;
  return bytes.toString('utf8', start, writeJson(node, slot, start)).replace(/^"(.*)"$/s, '$1');
}
