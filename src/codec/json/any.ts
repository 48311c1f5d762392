import { quote } from '../../base/hints.js';
import { memoized } from '../../base/memoized.js';
import type { RecordType } from '../../schema/model.js';
import { nodeOf } from '../compile.js';
import { Fault } from '../fault.js';
import { Kind, type Node } from '../node.js';

/** The message that an `Any`'s type URL names. */
export function messageFor(any: Node, url: string, position?: number): Node {
  const slash = url.lastIndexOf('/');
  const type = slash < 0 ? undefined : (any.type as RecordType).protobuf?.messages.get(url.slice(slash + 1));
  if (type) return nodeOf(type);
  const cure =
    slash < 0
      ? 'is no type URL such as type.googleapis.com/pkg.Message'
      : 'names a message that the schema lacks; import its file';
  throw new Fault('invalid_value', `the type of an Any, ${quote(url)}, ${cure}`, position);
}

/** The message whose fields stand beside `@type`. A type with a JSON form of its own gets one that holds it as `value`. */
export const holderOf = memoized((message: Node): Node => {
  if (message.form === Kind.Message) return message;
  return nodeOf({
    kind: 'record',
    name: 'Any',
    fields: [{ name: 'value', type: message.type, protobuf: { number: 1, jsonName: 'value', presence: 'required' } }],
    protobuf: { messages: new Map() },
  });
});
