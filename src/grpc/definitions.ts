import { loadSync, type PackageDefinition } from '@grpc/proto-loader';
import { packageFile } from '../base/package-file.js';
import type { Service } from './rpc.js';

/** The import name and the path of a service's .proto file. The build copies gRPC's own files into dist/. */
export function protoFileOf({ package: foreign, file }: Service): { name: string; path: string } {
  const name = `${foreign?.replaceAll('.', '/') ?? 'serdegate/v1'}/${file}`;
  return { name, path: packageFile(`${foreign ? 'dist/proto' : 'proto'}/${name}`) };
}

export function loadDefinitions(services: readonly Service[]): PackageDefinition {
  const paths = services.map((service) => protoFileOf(service).path);
  return loadSync(paths, {
    includeDirs: [packageFile('proto')],
    longs: String,
    enums: String,
    arrays: true,
    oneofs: true,
  });
}
