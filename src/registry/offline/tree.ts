// Reads the schemas of a folder or a file for a check that has no registry.
import { join, relative } from 'node:path';
import { attempt, GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { SchemaSource } from '../../schema/source.js';
import { readAvroAndProtobufFiles, sourceOf } from '../folder.js';
import { JsonSchemaFiles, jsonFilesIn, languageOf } from '../json-files.js';

export interface TreeFile {
  path: string;
  /** Its schema, or why it could not be read. */
  source: SchemaSource | GatewayError;
}

export interface SchemaTree {
  root: string;
  /** By the name that pairs a file with its other version: its path from the root, which for Avro has no extension. */
  files: Map<string, TreeFile>;
  /** The .json files that do not look like schemas. One counts as a schema if its other version does. */
  unsure: Map<string, TreeFile>;
  /** Where each JSON Schema was read from, those that are only referred to included. */
  paths: Map<SchemaSource, string>;
}

export async function readSchemaTree(root: string, limits: Limits, protoPath?: string[]): Promise<SchemaTree> {
  const jsonFiles = new JsonSchemaFiles(limits);
  const tree: SchemaTree = { root, files: new Map(), unsure: new Map(), paths: jsonFiles.paths };
  const faults = new Map<string, GatewayError>();
  for (const file of await readAvroAndProtobufFiles(root, limits, protoPath, faults)) {
    const { path, subject, format } = file;
    const isImported = format === 'protobuf' && path !== join(root, subject);
    if (!isImported) tree.files.set(subject, { path, source: faults.get(path) ?? sourceOf(file) });
  }

  const schemas: SchemaSource[] = [];
  for (const path of await jsonFilesIn(root)) {
    const source = attempt(() => jsonFiles.read(path));
    const text = source instanceof GatewayError ? '' : source.text;
    const language = languageOf(path, text);
    const file: TreeFile = { path, source: language === 'avro' ? { format: 'avro', text, references: [] } : source };
    (language ? tree.files : tree.unsure).set(relative(root, path), file);
    if (language && language !== 'avro' && !(source instanceof GatewayError)) schemas.push(source);
  }
  jsonFiles.link(schemas);
  return tree;
}
