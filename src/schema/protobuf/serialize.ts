import { clone, toBinary } from '@bufbuild/protobuf';
import { type DescriptorProto, type FieldDescriptorProto, FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import { jsonNameOf } from './names.js';
import type { ProtobufSchema } from './schema.js';

/** The schema's own file as a base64 FileDescriptorProto, with full type names and every JSON name. */
export function serializeProtobufSchema({ file }: ProtobufSchema): string {
  const proto = clone(FileDescriptorProtoSchema, file.proto);
  const complete = (copies: DescriptorProto[], originals: DescriptorProto[]): DescriptorProto[] => {
    const implied = new Set(copies.filter((_, index) => file.impliedEntries.has(originals[index] as DescriptorProto)));
    copies.forEach((message, index) => {
      setJsonNames([...message.field, ...message.extension]);
      message.nestedType = complete(message.nestedType, originals[index]?.nestedType ?? []);
    });
    // Some clients count map entries in message indexes and some do not. With the entries last, they agree.
    return [...copies.filter((message) => !implied.has(message)), ...implied];
  };
  proto.name = 'default';
  proto.messageType = complete(proto.messageType, file.proto.messageType);
  setJsonNames(proto.extension);
  return Buffer.from(toBinary(FileDescriptorProtoSchema, proto)).toString('base64');
}

function setJsonNames(fields: FieldDescriptorProto[]): void {
  for (const field of fields) field.jsonName = jsonNameOf(field);
}
