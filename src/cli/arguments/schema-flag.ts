import { existsSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { readTextFile } from '../../base/text-file.js';
import { schemaFormatOf } from '../../gateway/convert/schemas.js';
import { invalidOption } from '../../gateway/options.js';
import { readIdlFile } from '../../schema/avro/idl.js';
import { loadSchema } from '../../schema/load.js';
import type { Schema, SchemaSource } from '../../schema/schema.js';

export interface SchemaFlagOptions {
  /** Folders that `.proto` imports are looked for in, before the file's own folder and those above it. */
  protoPath?: readonly string[];
  /** Picks the file of a descriptor set. */
  message?: string;
  /** The schema is a JSON Schema, whatever its text looks like. */
  jsonSchema?: boolean;
  limits: Limits;
}

export function addProtoPathFlag(command: Command): Command {
  return command.option('-I, --proto-path <dir>', 'A folder to look for .proto imports in; may be repeated', addFolder);
}

function addFolder(folder: string, earlier: string[] = []): string[] {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [...earlier, folder];
  throw invalidOption(`--proto-path: ${folder} is not a folder`);
}

/** `schemas` are those that the command has read from files or text. */
export function refuseUnusedProtoPath(
  { protoPath }: { protoPath?: string[] },
  schemas: ({ format: string } | undefined)[],
): void {
  if (protoPath === undefined || schemas.some((schema) => schema?.format === 'protobuf')) return;
  throw invalidOption('--proto-path finds the imports of a .proto file, and none is given');
}

export function isSchemaText(value: string): boolean {
  return /^\s*["[{]|[\n;{]/.test(value) && !existsSync(value);
}

/** The schema that a flag holds, where its text or its file's name shows that it is Avro or a JSON Schema. */
export function readNonProtobufFlag(
  value: string,
  { jsonSchema, limits }: SchemaFlagOptions,
): SchemaSource | undefined {
  function sourceOf(text: string, format = jsonSchema ? 'json' : schemaFormatOf(text)): SchemaSource | undefined {
    return format === 'protobuf' ? undefined : { format, text, references: [] };
  }
  if (isSchemaText(value)) return sourceOf(value);
  if (statSync(value).size > limits.maxSchemaBytes) throw limitExceeded(value, 'maxSchemaBytes', limits);
  if (jsonSchema || /\.json$/i.test(value)) return sourceOf(readTextFile(value));
  if (/\.avdl$/i.test(value)) return sourceOf(readIdlFile(value), 'avro');
  return /\.avsc$/i.test(value) ? sourceOf(readTextFile(value), 'avro') : undefined;
}

/** Parses a schema flag. An Avro schema loads none of the code for Protobuf. */
export async function loadSchemaFlag(value: string, options: SchemaFlagOptions): Promise<Schema> {
  const { limits } = options;
  const source =
    readNonProtobufFlag(value, options) ?? (await import('./schema-source.js')).readSchemaFlag(value, options);
  return loadSchema(source, { limits });
}
