import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { decodeTextFile, readTextFile } from '../../base/text-file.js';
import { schemaFormatOf } from '../../gateway/convert/schemas.js';
import { descriptorSetSource } from '../../schema/protobuf/descriptor-set.js';
import { protobufImports } from '../../schema/protobuf/imports.js';
import type { SchemaSource } from '../../schema/schema.js';
import { isSchemaText, readNonProtobufFlag, type SchemaFlagOptions } from './schema-flag.js';

export type FlagSource = SchemaSource & { isDescriptorSet?: boolean };

/**
 * Reads a schema flag, which holds the text of a schema or the path of an `.avsc`, `.avdl`, `.json`, `.proto` or
 * descriptor set.
 */
export function readSchemaFlag(value: string, options: SchemaFlagOptions): FlagSource {
  const { protoPath = [], message } = options;
  const known = readNonProtobufFlag(value, options);
  if (known) return known;
  if (isSchemaText(value)) return withImports(value, [...protoPath, '.'], new Map());
  const isProto = /\.proto$/i.test(value);
  // Read once, since it may be a pipe.
  const bytes = readFileSync(value);
  const described = isProto ? undefined : descriptorSetSource(bytes, message);
  if (described) return { ...described, isDescriptorSet: true };
  const text = decodeTextFile(bytes, value);
  const format = isProto ? 'protobuf' : schemaFormatOf(text);
  if (format !== 'protobuf') return { format, text, references: [] };
  return withImports(text, [...protoPath, ...foldersAbove(value), '.'], new Map());
}

/** An import's path starts at the root of a source tree, which may be any folder above the file. */
function foldersAbove(path: string): string[] {
  const folder = dirname(resolve(path));
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

/** An import that is not found is left to the parser, which knows the built-in ones and reports the rest. */
function withImports(text: string, folders: string[], read: Map<string, SchemaSource | undefined>): SchemaSource {
  const references = protobufImports(text).flatMap((name) => {
    if (!read.has(name)) {
      // Marks the import as seen before it is read, so that a cycle of imports ends.
      read.set(name, undefined);
      const path = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate));
      if (path !== undefined) read.set(name, withImports(readTextFile(path), folders, read));
    }
    const source = read.get(name);
    return source === undefined ? [] : [{ name, source }];
  });
  return { format: 'protobuf', text, references };
}
