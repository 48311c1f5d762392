import { readFileSync } from 'node:fs';
import { toBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import type { PackageDefinition } from '@grpc/proto-loader';
import { ReflectionV1Implementation } from '@grpc/reflection/build/src/implementations/reflection-v1.js';
import { packageFile } from '../../base/package-file.js';
import { isBuiltInImport } from '../../schema/protobuf/built-in.js';
import { protobufImports } from '../../schema/protobuf/imports.js';
import type { ProtoFile } from '../../schema/protobuf/link/declarations.js';
import { parseProtobufSchema } from '../../schema/protobuf/schema.js';
import type { SchemaSource } from '../../schema/schema.js';
import { protoFileOf } from '../definitions.js';
import type { Service } from '../rpc.js';

type Request = Parameters<ReflectionV1Implementation['handleServerReflectionRequest']>[0];

export type Reflector = (request: object) => object;

/** The descriptors come from our own parser: Go clients refuse those of proto-loader, which misnames map entries. */
export function createReflection(services: readonly Service[]): Reflector {
  const fileDescriptorProtos = services.flatMap((service) => {
    const { name, path } = protoFileOf(service);
    return descriptorsOf(parseProtobufSchema(readSource(path)).file, name);
  });
  const reflection = new ReflectionV1Implementation({ all: { fileDescriptorProtos } } as unknown as PackageDefinition);
  return (request) => {
    // The library expects to be told which member of the oneof is set.
    const messageRequest = Object.keys(request).find((key) => key !== 'host');
    return reflection.handleServerReflectionRequest({ ...request, messageRequest } as Request);
  };
}

function readSource(path: string): SchemaSource {
  const text = readFileSync(path, 'utf8');
  const references = protobufImports(text)
    .filter((name) => !isBuiltInImport(name))
    .map((name) => ({ name, source: readSource(packageFile(`proto/${name}`)) }));
  return { format: 'protobuf', text, references };
}

function descriptorsOf({ proto, imports }: ProtoFile, name = proto.name): Uint8Array[] {
  return [toBinary(FileDescriptorProtoSchema, { ...proto, name }), ...imports.flatMap((file) => descriptorsOf(file))];
}
