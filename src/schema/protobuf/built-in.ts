import { fromBinary } from '@bufbuild/protobuf';
import {
  type FileDescriptorProto,
  FileDescriptorProtoSchema,
  file_google_protobuf_descriptor,
} from '@bufbuild/protobuf/wkt';
import encodedFiles from './built-in-descriptors.json' with { type: 'json' };
import { BUILT_IN_TEXTS } from './built-in-texts.js';
import { type SourceFile, sourceFile } from './source-file.js';
import { parseProtoText } from './text/parse-file.js';

/** The files of the types that ProtoJSON prints in a way of their own, and that an `Any` may always hold. */
export const WELL_KNOWN_PATHS = ['any', 'duration', 'empty', 'field_mask', 'struct', 'timestamp', 'wrappers'].map(
  (name) => `google/protobuf/${name}.proto`,
);

/** `npm run generate` copies these from the library, so that each is decoded only when a schema imports it. */
const ENCODED = new Map(Object.entries(encodedFiles));
const descriptors = new Map([[file_google_protobuf_descriptor.proto.name, file_google_protobuf_descriptor.proto]]);

export const BUILT_IN_PATHS: readonly string[] = [...descriptors.keys(), ...ENCODED.keys(), ...BUILT_IN_TEXTS.keys()];

function descriptorAt(path: string): FileDescriptorProto | undefined {
  const encoded = ENCODED.get(path);
  if (encoded !== undefined && !descriptors.has(path)) {
    descriptors.set(path, fromBinary(FileDescriptorProtoSchema, Buffer.from(encoded, 'base64')));
  }
  return descriptors.get(path);
}

/** Whether a file may be imported with no reference. */
export function isBuiltInImport(path: string): boolean {
  return BUILT_IN_PATHS.includes(path);
}

/** The descriptors are shared between schemas. They are linked already, so linking leaves them as they are. */
export function builtInFile(path: string): SourceFile | undefined {
  const text = BUILT_IN_TEXTS.get(path);
  if (text) return parseProtoText(path, text);
  const proto = descriptorAt(path);
  return proto && sourceFile(path, proto);
}

export function isBuiltInDescriptor({ path, proto }: SourceFile): boolean {
  return descriptors.get(path) === proto;
}

/** The built-in file that declares a top-level message or enum, by its full name. */
export function builtInPathOf(fullName: string): string | undefined {
  const folder = fullName.slice(0, fullName.lastIndexOf('.') + 1).replaceAll('.', '/');
  return BUILT_IN_PATHS.find((path) => {
    const proto = folder !== '' && path.startsWith(folder) ? builtInFile(path)?.proto : undefined;
    return (
      proto && [...proto.messageType, ...proto.enumType].some(({ name }) => `${proto.package}.${name}` === fullName)
    );
  });
}
