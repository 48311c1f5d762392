import { memoized } from '../../base/memoized.js';
import type { RecordType, Type } from '../model.js';
import { messageAt } from '../protobuf/message-indexes.js';
import { parseProtobufSchema } from '../protobuf/schema.js';
import { avroAsProto } from './avro-to-proto.js';

/** The message that an Avro type maps to: the first of the `.proto` text that is printed for it. */
export const avroAsProtobuf = memoized((type: Type): RecordType => {
  return messageAt(parseProtobufSchema({ format: 'protobuf', text: avroAsProto(type).text, references: [] }), []);
});
