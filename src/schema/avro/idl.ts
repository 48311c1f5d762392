import { dirname, posix, resolve } from 'node:path';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { readTextFile } from '../../base/text-file.js';
import { withinStack } from '../stack.js';
import { type IdlFile, parseIdlFile } from './idl-syntax.js';
import { isJsonObject, type JsonObject, parseJson, toJsonText } from './json.js';
import { declaredNamespace, isPrimitiveName, namespaceOf, qualify } from './names.js';

/** Gives the text of an import. The path is relative to the folder of the first file. */
export type ImportReader = (path: string) => string;

/** A copy of a type's JSON with `change` applied to each type directly inside it. */
function mapInnerTypes(json: unknown, change: (inner: unknown) => unknown): unknown {
  if (Array.isArray(json)) return json.map((branch) => change(branch));
  if (!isJsonObject(json)) return json;
  if (json.type === 'array') return { ...json, items: change(json.items) };
  if (json.type === 'map') return { ...json, values: change(json.values) };
  if (!Array.isArray(json.fields)) return json;
  return {
    ...json,
    fields: json.fields.map((field) => (isJsonObject(field) ? { ...field, type: change(field.type) } : field)),
  };
}

/** IDL declares types in any order, and JSON where each is first used: this takes them all out and puts them back. */
class Linker {
  private readonly definitions = new Map<string, unknown>();
  private readonly usedByOthers = new Set<string>();
  private readonly imported = new Set<string>();

  constructor(private readonly readImport?: ImportReader) {}

  link(file: IdlFile): unknown {
    const declared = this.addFile(file, '.');
    return this.inline(
      file.main === undefined ? this.chooseRoot(file, declared) : this.hoist(file.main, file.namespace),
    );
  }

  /** The record that no other type uses, or a union when there are several. */
  private chooseRoot({ types }: IdlFile, declared: string[]): unknown {
    const unused = declared.filter((name) => !this.usedByOthers.has(name));
    const records = declared.filter((name, index) => types[index]?.type === 'record' && !this.usedByOthers.has(name));
    const roots = [records, unused, declared.slice(-1)].find((names) => names.length > 0);
    if (!roots) throw new GatewayError('invalid_schema', 'the Avro IDL declares no type');
    return roots.length === 1 ? roots[0] : roots;
  }

  private addFile({ namespace, types, imports }: IdlFile, folder: string): string[] {
    for (const { kind, path } of imports) this.addImport(kind, posix.join(folder, path));
    return types.map((type) => String(this.hoist(type, namespace)));
  }

  private addImport(kind: string, path: string): void {
    if (!this.readImport || this.imported.has(path)) return;
    this.imported.add(path);
    try {
      const text = this.readImport(path);
      if (kind === 'idl') this.addFile(parseIdlFile(text), posix.dirname(path));
      else this.addJson(kind, parseJson(text));
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      throw new GatewayError(error.code, `in the import ${quote(path)}: ${error.detail}`);
    }
  }

  private addJson(kind: string, json: unknown): void {
    if (kind === 'protocol' && isJsonObject(json)) this.hoist(json.types, declaredNamespace(json, ''));
    else this.hoist(json, '');
  }

  /** The type with its definitions moved to the table, and all names in full. */
  private hoist(json: unknown, namespace: string, owner?: string): unknown {
    if (isJsonObject(json) && typeof json.name === 'string') return this.define(json, json.name, namespace);
    if (typeof json !== 'string') return mapInnerTypes(json, (inner) => this.hoist(inner, namespace, owner));
    if (isPrimitiveName(json)) return json;
    const name = qualify(json, namespace);
    if (name !== owner) this.usedByOthers.add(name);
    return name;
  }

  private define(json: JsonObject, declaredName: string, enclosing: string): string {
    const name = qualify(declaredName, declaredNamespace(json, enclosing));
    const namespace = namespaceOf(name);
    const definition = mapInnerTypes({ ...json, name, namespace }, (inner) => this.hoist(inner, namespace, name));
    if (toJsonText(this.definitions.get(name) ?? definition) !== toJsonText(definition)) {
      throw new GatewayError('invalid_schema', `${quote(name)} is defined twice, in different ways`);
    }
    this.definitions.set(name, definition);
    return name;
  }

  private inline(json: unknown): unknown {
    const definition = typeof json === 'string' ? this.definitions.get(json) : undefined;
    if (typeof json === 'string') this.definitions.delete(json);
    return mapInnerTypes(definition ?? json, (inner) => this.inline(inner));
  }
}

/** The JSON schema that IDL describes. Without `readImport`, imported types stay names, for references to define. */
export function idlToAvroJson(text: string, readImport?: ImportReader): string {
  return withinStack(() => toJsonText(new Linker(readImport).link(parseIdlFile(text))));
}

/** The JSON schema of an `.avdl` file, with its imports inlined. */
export function readIdlFile(path: string): string {
  return idlToAvroJson(readTextFile(path), (imported) => readTextFile(resolve(dirname(path), imported)));
}
