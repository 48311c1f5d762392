import { create } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import { GatewayError } from '../../base/errors.js';
import { decodeDescriptor } from './read-file.js';
import { sourceFile } from './source-file.js';
import { ProtoTokens } from './text/tokens.js';

/** The paths that a `.proto` text or a base64 descriptor imports. Of a broken text, those before its fault. */
export function protobufImports(text: string): string[] {
  const descriptor = decodeDescriptor(text);
  if (descriptor) return [...descriptor.dependency, ...descriptor.optionDependency];
  const paths: string[] = [];
  try {
    const tokens = new ProtoTokens(sourceFile('', create(FileDescriptorProtoSchema), text));
    for (let depth = 0; tokens.kind !== 'end'; ) {
      const token = tokens.next();
      if (token === '{') depth++;
      else if (token === '}') depth--;
      else if (token === 'import' && depth === 0) {
        if (tokens.kind === 'identifier') tokens.next();
        if (tokens.kind === 'string') paths.push(tokens.string('a path'));
      }
    }
  } catch (error) {
    // Parsing reports the fault.
    if (!(error instanceof GatewayError)) throw error;
  }
  return paths;
}
