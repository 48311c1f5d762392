import { toBinary } from '@bufbuild/protobuf';
import * as wkt from '@bufbuild/protobuf/wkt';

const FILES = [
  wkt.file_google_protobuf_any,
  wkt.file_google_protobuf_api,
  wkt.file_google_protobuf_cpp_features,
  wkt.file_google_protobuf_duration,
  wkt.file_google_protobuf_empty,
  wkt.file_google_protobuf_field_mask,
  wkt.file_google_protobuf_go_features,
  wkt.file_google_protobuf_java_features,
  wkt.file_google_protobuf_source_context,
  wkt.file_google_protobuf_struct,
  wkt.file_google_protobuf_timestamp,
  wkt.file_google_protobuf_type,
  wkt.file_google_protobuf_wrappers,
];

/** Google's files as base64, by path. The library decodes each that is imported, at every start, whether it is used or not. */
export function builtInDescriptors(): string {
  const entries = FILES.map(({ proto }) => [
    proto.name,
    Buffer.from(toBinary(wkt.FileDescriptorProtoSchema, proto)).toString('base64'),
  ]);
  return `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`;
}
