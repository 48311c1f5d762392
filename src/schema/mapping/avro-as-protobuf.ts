import type { RecordType, Type } from '../model.js';
import { messageAt } from '../protobuf/message-indexes.js';
import { parseProtobufSchema } from '../protobuf/schema.js';
import { avroAsProto } from './avro-to-proto.js';

const messages = new WeakMap<Type, RecordType>();

/** The message that an Avro type maps to: the first of the `.proto` text that is printed for it. */
export function avroAsProtobuf(type: Type): RecordType {
  let message = messages.get(type);
  if (message === undefined) {
    message = messageAt(parseProtobufSchema({ format: 'protobuf', text: avroAsProto(type).text, references: [] }), []);
    messages.set(type, message);
  }
  return message;
}
