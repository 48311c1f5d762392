// Reads the schemas of a folder or a file for a check that has no registry.
import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { GatewayError } from '../../base/errors.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { readTextFile } from '../../base/text-file.js';
import { isJsonObject, parseJson } from '../../schema/avro/json.js';
import { draftNamed } from '../../schema/json-schema/drafts.js';
import { JSON_TYPES } from '../../schema/json-schema/model.js';
import type { SchemaSource } from '../../schema/source.js';
import { readSchemaFolder, sourceOf } from '../folder.js';

const TELLING_KEYWORDS = ['properties', '$ref', '$defs', 'definitions', 'oneOf', 'anyOf', 'allOf', 'enum'];
const AVRO_TYPES: unknown[] = ['record', 'error', 'enum', 'fixed'];
const REFERENCE = /"\$ref"\s*:\s*"([^"#]+)/g;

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

/** What `work` returns, or the refusal that it throws. */
export function attempt<Result>(work: () => Result): Result | GatewayError {
  try {
    return work();
  } catch (error) {
    if (error instanceof GatewayError) return error;
    throw error;
  }
}

/** The language of a .json file, if it looks like a schema. */
export function languageOf(path: string, text: string): 'avro' | 'json' | undefined {
  const json = attempt(() => parseJson(text));
  const members = isJsonObject(json) && !(json instanceof GatewayError) ? json : {};
  if (AVRO_TYPES.includes(members.type) && members.name !== undefined) return 'avro';
  const isJsonSchema =
    /schema\.json$/i.test(path) ||
    draftNamed(String(members.$schema)) !== undefined ||
    JSON_TYPES.some((type) => [members.type].flat().includes(type)) ||
    TELLING_KEYWORDS.some((keyword) => Object.hasOwn(members, keyword));
  return isJsonSchema ? 'json' : undefined;
}

/** Reads JSON Schemas, each once. A `$ref` is a path from the file that has it, or the `$id` of another file. */
export class JsonSchemaFiles {
  readonly paths = new Map<SchemaSource, string>();
  private readonly sources = new Map<string, SchemaSource>();

  constructor(private readonly limits: Limits) {}

  read(path: string): SchemaSource {
    const known = this.sources.get(path);
    if (known) return known;
    if (statSync(path).size > this.limits.maxSchemaBytes) throw limitExceeded(path, 'maxSchemaBytes', this.limits);
    const source: SchemaSource = { format: 'json', text: readTextFile(path), references: [] };
    this.sources.set(path, source);
    this.paths.set(source, path);
    return source;
  }

  /** Gives each schema its references. One that is not found is left for the parser to report. */
  link(schemas: SchemaSource[]): void {
    const byId = new Map(schemas.map((source) => [idOf(source), source]));
    const reached = new Set(schemas);
    for (const source of reached) {
      const base = idOf(source);
      for (const name of new Set(Array.from(source.text.matchAll(REFERENCE), ([, uri = '']) => uri))) {
        const path = join(dirname(this.paths.get(source) ?? ''), name);
        const id = URL.canParse(name, base) ? new URL(name, base).href : name;
        const target = byId.get(id) ?? (existsSync(path) && statSync(path).isFile() ? this.read(path) : undefined);
        if (!target) continue;
        source.references.push({ name, source: target });
        reached.add(target);
      }
    }
  }
}

function idOf({ text }: SchemaSource): string | undefined {
  const json = attempt(() => parseJson(text));
  const id = isJsonObject(json) ? (json.$id ?? json.id) : undefined;
  return typeof id === 'string' && URL.canParse(id) ? new URL(id).href.replace(/#$/, '') : undefined;
}

export async function readSchemaTree(root: string, limits: Limits, protoPath?: string[]): Promise<SchemaTree> {
  const jsonFiles = new JsonSchemaFiles(limits);
  const tree: SchemaTree = { root, files: new Map(), unsure: new Map(), paths: jsonFiles.paths };
  const faults = new Map<string, GatewayError>();
  for (const file of await readSchemaFolder(root, limits, protoPath, faults)) {
    const { path, subject, format } = file;
    const isImported = format === 'protobuf' && path !== join(root, subject);
    if (!isImported) tree.files.set(subject, { path, source: faults.get(path) ?? sourceOf(file) });
  }

  const { glob } = await import('tinyglobby');
  const names = await glob('**/*.json', { cwd: root, caseSensitiveMatch: false, ignore: ['**/node_modules/**'] });
  const schemas: SchemaSource[] = [];
  for (const path of names.sort().map((name) => join(root, name))) {
    const source = attempt(() => jsonFiles.read(path));
    const text = source instanceof GatewayError ? '' : source.text;
    const language = languageOf(path, text);
    const file: TreeFile = { path, source: language === 'avro' ? { format: 'avro', text, references: [] } : source };
    (language ? tree.files : tree.unsure).set(relative(root, path), file);
    if (language === 'json' && !(source instanceof GatewayError)) schemas.push(source);
  }
  jsonFiles.link(schemas);
  return tree;
}
