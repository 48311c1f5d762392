import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { readTextFile } from '../../base/text-file.js';
import { schemaFormatOf } from '../../gateway/convert/schemas.js';
import { idlToAvroJson } from '../../schema/avro/idl.js';
import { descriptorSetSource } from '../../schema/protobuf/descriptor-set.js';
import { protobufImports } from '../../schema/protobuf/imports.js';
import type { SchemaSource } from '../../schema/schema.js';

export interface SchemaFlagOptions {
  /** Folders that `.proto` imports are looked for in, before the file's own folder and those above it. */
  protoPath?: readonly string[];
  /** Picks the file of a descriptor set. */
  message?: string;
  limits: Limits;
}

export function addProtoPathFlag(command: Command): Command {
  const option = new Option('-I, --proto-path <dir>', 'A folder to look for .proto imports in; may be repeated');
  return command.addOption(option.argParser((folder, earlier: string[] = []) => [...earlier, folder]));
}

/** What a schema flag holds: the text of a schema, or the path of an `.avsc`, `.avdl`, `.proto` or descriptor set. */
export function readSchemaFlag(value: string, options: SchemaFlagOptions): SchemaSource {
  const { protoPath = [], message, limits } = options;
  if (/^\s*["[{]|[\n;{]/.test(value) && !existsSync(value)) return fromText(value, [...protoPath, '.']);
  if (statSync(value).size > limits.maxSchemaBytes) throw limitExceeded(value, 'maxSchemaBytes', limits);
  const isText = /\.(avsc|avdl|json|proto)$/i.test(value);
  const described = isText ? undefined : descriptorSetSource(readFileSync(value), message);
  if (described !== undefined) return described;
  const text = readTextFile(value);
  if (/\.avdl$/i.test(value)) {
    const json = idlToAvroJson(text, (path) => readTextFile(resolve(dirname(value), path)));
    return { format: 'avro', text: json, references: [] };
  }
  const folders = [...protoPath, ...foldersAbove(value), '.'];
  return /\.proto$/i.test(value) ? withImports(text, folders, new Map()) : fromText(text, folders);
}

/** Imports are written from the root of a tree, which is one of these. */
function foldersAbove(path: string): string[] {
  const folder = dirname(resolve(path));
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

function fromText(text: string, folders: string[]): SchemaSource {
  return schemaFormatOf(text) === 'avro'
    ? { format: 'avro', text, references: [] }
    : withImports(text, folders, new Map());
}

/** An import that is not found is left to the parser, which knows the built-in ones and reports the rest. */
function withImports(text: string, folders: string[], read: Map<string, SchemaSource | undefined>): SchemaSource {
  const references = protobufImports(text).flatMap((name) => {
    if (!read.has(name)) {
      // Absent until it is read, so that a cycle ends.
      read.set(name, undefined);
      const path = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate));
      if (path !== undefined) read.set(name, withImports(readTextFile(path), folders, read));
    }
    const source = read.get(name);
    return source === undefined ? [] : [{ name, source }];
  });
  return { format: 'protobuf', text, references };
}
