/** What Confluent's framings share: after the id come Protobuf's message indexes, and Avro's `bytes` go bare. */
import type { Steps } from '../../base/eager.js';
import { GatewayError } from '../../base/errors.js';
import type { Part } from '../../codec/explain/outline.js';
import { VarintReader, zigzagBytes } from '../../pipeline/bytes.js';
import type { OutputTarget } from '../../pipeline/consumers/output.js';
import type { RecordType, Type } from '../../schema/model.js';
import { hasMessageAtDepth, indexesOf, messageAt } from '../../schema/protobuf/message-indexes.js';
import { findMessage } from '../../schema/protobuf/messages.js';
import type { Schema } from '../../schema/schema.js';
import type { InputContext } from '../convert/contract.js';
import { type FramedSource, framingPart, type MessageOptions } from './framing.js';
import { type ChooseMessage, readById, type SchemaId, unnamedMessage } from './schema-id.js';

const MAX_MESSAGE_INDEXES = 100;
const NO_INDEXES = 'no Protobuf message indexes follow the schema id, as with KafkaJS';

/** The id ends at `idEnd` of `bytes`, which are the message unless they are a header's value. */
export function readAfterId(
  context: InputContext,
  options: MessageOptions,
  id: SchemaId,
  bytes: Buffer,
  idEnd: number,
): Steps<FramedSource> {
  const isHeader = options.headers !== undefined;
  const choose: ChooseMessage = (schema, isExcerpt) => {
    const first = bytes[idEnd] ?? 0;
    if (isHeader && bytes.length === idEnd) {
      return { type: unnamedMessage(schema, options.message, NO_INDEXES), prefixLength: 0 };
    }
    // KafkaJS writes no indexes. A field's tag is 8 or more, which as a count of them would mean 4 levels of nesting.
    if (!isHeader && first >= 8 && !hasMessageAtDepth(schema, first / 2)) {
      return {
        type: unnamedMessage(schema, options.message, NO_INDEXES),
        prefixLength: idEnd,
        test: (other, start, end) => start + idEnd < end && other[start + idEnd] === first,
      };
    }
    const { indexes, end } = readIndexes(bytes, idEnd);
    const type = isExcerpt ? findMessage(schema, options.message) : messageAt(schema, indexes, options.message);
    return { type, prefixLength: isHeader ? 0 : end };
  };
  return readById(context, options, id, isHeader ? 0 : idEnd, choose, true);
}

/** `id` is the magic byte and the id. */
export function writeAfterId(id: Uint8Array, schema: Schema, type: Type): OutputTarget {
  const indexes = schema.format === 'protobuf' ? indexBytes(indexesOf(schema, type as RecordType)) : [];
  return { type, prefix: Buffer.from([...id, ...indexes]), bareBytes: type.kind === 'bytes' };
}

export function explainIndexes(message: Buffer, idEnd: number, prefixLength = idEnd): Part[] {
  if (prefixLength === idEnd) return [];
  const path = `[${readIndexes(message, idEnd).indexes.join(',') || 0}]`;
  return [framingPart('message indexes', 'varints', idEnd, prefixLength, path)];
}

/** The commonest path, [0], is written as an empty one. */
function indexBytes(path: readonly number[]): number[] {
  return path.length === 1 && path[0] === 0 ? [0] : [path.length, ...path].flatMap(zigzagBytes);
}

/** The path to a Protobuf message within its file, and where that path ends. */
function readIndexes(bytes: Uint8Array, start: number): { indexes: number[]; end: number } {
  const reader = new VarintReader(bytes, start);
  const count = reader.zigzag();
  const indexes: number[] = [];
  while (indexes.length < count && count <= MAX_MESSAGE_INDEXES) indexes.push(reader.zigzag());
  if (indexes.length === count && indexes.every((index) => index >= 0)) return { indexes, end: reader.position };
  throw new GatewayError('bad_framing', 'expected Protobuf message indexes after the schema id');
}
