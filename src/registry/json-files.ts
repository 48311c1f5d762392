// Finds the JSON Schemas among .json files, and the files that their references name.
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt, GatewayError } from '../base/errors.js';
import { type Limits, limitExceeded } from '../base/limits.js';
import { readTextFile } from '../base/text-file.js';
import { isJsonObject, parseJson } from '../schema/avro/json.js';
import { draftNamed } from '../schema/json-schema/drafts.js';
import { JSON_TYPES } from '../schema/json-schema/model.js';
import type { SchemaSource } from '../schema/source.js';

const TELLING_KEYWORDS = ['properties', '$ref', '$defs', 'definitions', 'oneOf', 'anyOf', 'allOf', 'enum'];
const AVRO_TYPES: unknown[] = ['record', 'error', 'enum', 'fixed'];
const REFERENCE = /"\$ref"\s*:\s*"([^"#]+)/g;

export async function jsonFilesIn(folder: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  const names = await glob('**/*.json', { cwd: folder, caseSensitiveMatch: false, ignore: ['**/node_modules/**'] });
  return names.sort().map((name) => join(folder, name));
}

/** The language of a .json file, if it looks like a schema. `likely-json` has only keys that data may have too. */
export function languageOf(path: string, text: string): 'avro' | 'json' | 'likely-json' | undefined {
  const json = attempt(() => parseJson(text));
  const members = isJsonObject(json) && !(json instanceof GatewayError) ? json : {};
  if (AVRO_TYPES.includes(members.type) && members.name !== undefined) return 'avro';
  const isJsonSchema =
    /schema\.json$/i.test(path) ||
    draftNamed(String(members.$schema)) !== undefined ||
    JSON_TYPES.some((type) => [members.type].flat().includes(type));
  if (isJsonSchema) return 'json';
  return TELLING_KEYWORDS.some((keyword) => Object.hasOwn(members, keyword)) ? 'likely-json' : undefined;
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

  /** Gives each schema its references, which may name `candidates` by `$id`. One that is not found is left for the parser to report. */
  link(schemas: SchemaSource[], candidates = schemas): void {
    const byId = new Map(candidates.map((source) => [idOf(source), source]));
    const reached = new Set(schemas);
    for (const source of reached) {
      const base = idOf(source);
      for (const name of new Set(
        Array.from(source.text.matchAll(REFERENCE), ([, uri = '']) => uri.replaceAll('\\/', '/')),
      )) {
        const path = join(dirname(this.paths.get(source) ?? ''), name);
        const id = URL.canParse(name, base) ? new URL(name, base).href : name;
        const target = byId.get(id) ?? (existsSync(path) && statSync(path).isFile() ? this.read(path) : undefined);
        if (!target || id === base) continue;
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
