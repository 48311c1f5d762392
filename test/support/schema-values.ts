import type { Random } from '../../bench/support/random.js';
import { branchName, type Type } from '../../src/schema/model.js';
import { messageAt } from '../../src/schema/protobuf/message-indexes.js';
import { parseProtobufSchema } from '../../src/schema/protobuf/schema.js';
import { transcode } from '../codec/support.js';

/** The first message of a .proto text. */
export const messageOf = (text: string) =>
  messageAt(parseProtobufSchema({ format: 'protobuf', text, references: [] }), [0]);

/** A made-up value of an Avro type, in Avro binary. */
export function randomAvro(type: Type, random: Random) {
  const json = JSON.stringify(randomValue(type, random, 0));
  return transcode('json', type, 'avro', type, Buffer.from(json), { json: 'avro' });
}

function randomValue(type: Type, random: Random, depth: number) {
  const inner = (child: Type) => randomValue(child, random, depth + 1);
  switch (type.kind) {
    case 'record':
      return Object.fromEntries(type.fields.map((field) => [field.name, inner(field.type)]));
    case 'union': {
      const branch = depth > 8 ? type.branches[0]! : random.pick(type.branches);
      return branch.kind === 'null' ? null : { [branchName(branch)]: inner(branch) };
    }
    case 'array':
      return random.list(0, 2, () => inner(type.items));
    case 'map':
      return Object.fromEntries(random.list(0, 2, (index) => [`k${index}`, inner(type.values)]));
    case 'enum':
      return random.pick(type.symbols);
    case 'fixed':
      return `\0${random.bytes(type.size - 1).toString('latin1')}`;
    case 'bytes':
      return type.logical ? String.fromCharCode(random.int(0, 255)) : random.bytes(random.int(0, 3)).toString('latin1');
    case 'string':
      return type.logical ? '0f8fad5b-d9cb-469f-a165-70867728950e' : random.words(0, 2);
    case 'null':
      return null;
    case 'boolean':
      return random.chance(0.5);
    case 'float':
    case 'double':
      return random.pick([0, -1.5, 2.75, 'NaN']);
    default:
      return random.pick([0, random.int(type.logical?.name.startsWith('time-') ? 0 : -99_999, 99_999)]);
  }
}
