import { fromBinary } from '@bufbuild/protobuf';
import { type FileDescriptorProto, FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import { editionOf, invalidSchema, type SourceFile, sourceFile } from './source-file.js';
import { parseProtoText } from './text/parse-file.js';

/** No `.proto` statement can be written in these characters alone. */
const BASE64 = /^\s*[\w+][\w+/\s-]*(?:=\s*){0,2}$/;

/** Reads `.proto` text or a base64 FileDescriptorProto. Clients send either, and do not say which. */
export function readProtoFile(path: string, text: string): SourceFile {
  const proto = decodeDescriptor(text);
  if (!proto) return parseProtoText(path, text);
  const file = sourceFile(path, proto);
  proto.sourceCodeInfo = undefined;
  if (proto.syntax === 'proto2') Reflect.deleteProperty(proto, 'syntax');
  const supported = proto.syntax === 'editions' ? editionOf(proto) : /^(proto3)?$/.test(proto.syntax);
  if (!supported) {
    throw invalidSchema(file, undefined, 'the descriptor must be of proto2, proto3, or edition 2023 or 2024');
  }
  if ([...proto.publicDependency, ...proto.weakDependency].some((index) => proto.dependency[index] === undefined)) {
    throw invalidSchema(file, undefined, 'the descriptor marks an import that it lacks as public or weak');
  }
  return file;
}

export function decodeDescriptor(text: string): FileDescriptorProto | undefined {
  if (!BASE64.test(text)) return undefined;
  try {
    const proto = fromBinary(FileDescriptorProtoSchema, Buffer.from(text, 'base64'));
    // A stray word can decode too, to nothing but unknown fields.
    return proto.name !== '' || proto.messageType.length + proto.enumType.length > 0 ? proto : undefined;
  } catch {
    return undefined;
  }
}
