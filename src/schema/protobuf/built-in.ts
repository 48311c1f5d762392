import * as wkt from '@bufbuild/protobuf/wkt';
import { BUILT_IN_TEXTS } from './built-in-texts.js';
import { type SourceFile, sourceFile } from './source-file.js';
import { parseProtoText } from './text/parse-file.js';

/** The files of the types that ProtoJSON prints in a way of their own, and that an `Any` may always hold. */
export const WELL_KNOWN_FILES = [
  wkt.file_google_protobuf_any,
  wkt.file_google_protobuf_duration,
  wkt.file_google_protobuf_empty,
  wkt.file_google_protobuf_field_mask,
  wkt.file_google_protobuf_struct,
  wkt.file_google_protobuf_timestamp,
  wkt.file_google_protobuf_wrappers,
].map(({ proto }) => proto);

const DESCRIPTORS = new Map(
  [
    wkt.file_google_protobuf_api,
    wkt.file_google_protobuf_cpp_features,
    wkt.file_google_protobuf_descriptor,
    wkt.file_google_protobuf_go_features,
    wkt.file_google_protobuf_java_features,
    wkt.file_google_protobuf_source_context,
    wkt.file_google_protobuf_type,
  ]
    .map(({ proto }) => proto)
    .concat(WELL_KNOWN_FILES)
    .map((proto) => [proto.name, proto]),
);

export const BUILT_IN_PATHS: readonly string[] = [...DESCRIPTORS.keys(), ...BUILT_IN_TEXTS.keys()];

/** Whether a file may be imported with no reference. */
export function isBuiltInImport(path: string): boolean {
  return BUILT_IN_PATHS.includes(path);
}

/** The descriptors are shared between schemas. They are linked already, so linking leaves them as they are. */
export function builtInFile(path: string): SourceFile | undefined {
  const text = BUILT_IN_TEXTS.get(path);
  if (text) return parseProtoText(path, text);
  const proto = DESCRIPTORS.get(path);
  return proto && sourceFile(path, proto);
}

export function isBuiltInDescriptor({ path, proto }: SourceFile): boolean {
  return DESCRIPTORS.get(path) === proto;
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
