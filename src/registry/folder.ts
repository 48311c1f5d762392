import { existsSync, statSync } from 'node:fs';
import { extname, join, relative, sep } from 'node:path';
import { attempt, GatewayError } from '../base/errors.js';
import { quote } from '../base/hints.js';
import { type Limits, limitExceeded } from '../base/limits.js';
import { memoized } from '../base/memoized.js';
import { readTextFile } from '../base/text-file.js';
import { readIdlFile } from '../schema/avro/idl.js';
import { namesInAvroSchema } from '../schema/avro/parse.js';
import { protobufImports } from '../schema/protobuf/imports.js';
import type { SchemaFormat, SchemaSource } from '../schema/schema.js';
import { JsonSchemaFiles, jsonFilesIn, languageOf } from './json-files.js';

export interface SchemaFile {
  path: string;
  subject: string;
  format: SchemaFormat;
  text: string;
  /** By Avro full name, import path or `$ref`. */
  dependencies: Map<string, SchemaFile>;
}

export const SCHEMA_FILES = '.avsc, .avdl, .proto or JSON Schema files';

type Faults = Map<string, GatewayError> | undefined;

export const sourceOf = memoized(({ format, text, dependencies }: SchemaFile): SchemaSource => {
  const references = [...dependencies].map(([name, used]) => ({ name, source: sourceOf(used) }));
  return { format, text, references };
});

/** Names the file in whatever error `work` throws. */
export async function inFile<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof GatewayError) || error.category === 'unavailable' || error.detail.includes(path))
      throw error;
    throw new GatewayError(error.code, `${path}: ${error.message}`);
  }
}

/** The schema files under a folder, each after those that it depends on. Hidden ones are left out. */
export async function readSchemaFolder(
  folder: string,
  limits: Limits,
  protoPath?: readonly string[],
): Promise<SchemaFile[]> {
  const files = new Map(
    (await readAvroAndProtobufFiles(folder, limits, protoPath)).map((file) => [file.subject, file]),
  );
  for (const file of inDependencyOrder(await readJsonSchemaFiles(folder, limits))) addFile(files, file);
  return [...files.values()];
}

function addFile(files: Map<string, SchemaFile>, file: SchemaFile): void {
  const other = files.get(file.subject);
  if (other)
    throw new GatewayError('invalid_schema', `${other.path} and ${file.path} would share one subject; rename one`);
  files.set(file.subject, file);
}

/** The .json files that declare themselves JSON Schemas, and those of the folder that they refer to. */
async function readJsonSchemaFiles(folder: string, limits: Limits): Promise<SchemaFile[]> {
  const reader = new JsonSchemaFiles(limits);
  const files = new Map<SchemaSource, SchemaFile>();
  const schemas = new Set<SchemaSource>();
  for (const path of await jsonFilesIn(folder)) {
    const source = attempt(() => reader.read(path));
    // Data may lie beside the schemas, in any size and encoding.
    const isSchema = languageOf(path, source instanceof GatewayError ? '' : source.text) === 'json';
    if (source instanceof GatewayError) {
      if (isSchema) throw source;
      continue;
    }
    const subject = relative(folder, path).replaceAll(sep, '/').slice(0, -'.json'.length);
    files.set(source, { path, subject, format: 'json', text: source.text, dependencies: new Map() });
    if (isSchema) schemas.add(source);
  }
  reader.link([...schemas], [...files.keys()]);
  for (const schema of schemas) {
    for (const { name, source } of schema.references.filter(({ source }) => files.has(source))) {
      files.get(schema)?.dependencies.set(name, files.get(source) as SchemaFile);
      schemas.add(source);
    }
  }
  return [...schemas].map((schema) => files.get(schema) as SchemaFile);
}

/**
 * The .avsc, .avdl and .proto files under a folder, each after those that it depends on.
 * An import that the folder lacks is taken from the first folder of `protoPath` that has it. Given `faults`, a file
 * that cannot be read is noted there by its path, and the others are read all the same.
 */
export async function readAvroAndProtobufFiles(
  folder: string,
  limits: Limits,
  protoPath: readonly string[] = [],
  faults?: Faults,
): Promise<SchemaFile[]> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new GatewayError('invalid_option', `${folder} is not a folder; give one that holds ${SCHEMA_FILES}`);
  }
  const { glob } = await import('tinyglobby');
  const names = await glob('**/*.{avsc,avdl,proto}', { cwd: folder, caseSensitiveMatch: false });
  const files = new Map<string, SchemaFile>();
  for (const name of names.sort()) addFile(files, await readFile(folder, name, limits, faults));
  await linkAvro(
    [...files.values()].filter(({ format }) => format === 'avro'),
    limits,
    faults,
  );
  for (const file of files.values()) {
    if (file.format !== 'protobuf') continue;
    for (const path of protobufImports(file.text)) {
      const root = files.has(path) ? undefined : protoPath.find((candidate) => existsSync(join(candidate, path)));
      // The outer loop reaches a file that is added here, and so its own imports.
      if (root) files.set(path, await readFile(root, path, limits));
      const imported = files.get(path);
      if (imported) file.dependencies.set(path, imported);
    }
  }
  return inDependencyOrder(files.values());
}

/** As `inFile`, unless there are `faults` to note the error in. */
async function noting<Result>(faults: Faults, path: string, work: () => Result): Promise<Result | undefined> {
  if (!faults) return inFile(path, work);
  try {
    return work();
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    if (!faults.has(path)) faults.set(path, error);
    return undefined;
  }
}

async function readFile(folder: string, name: string, limits: Limits, faults?: Faults): Promise<SchemaFile> {
  const path = join(folder, name);
  const extension = extname(name).toLowerCase();
  const content = await noting(faults, path, () => {
    if (statSync(path).size > limits.maxSchemaBytes) throw limitExceeded('the file', 'maxSchemaBytes', limits);
    return extension === '.avdl' ? readIdlFile(path) : readTextFile(path);
  });
  const text = content ?? '';
  if (extension === '.proto') return { path, subject: name, format: 'protobuf', text, dependencies: new Map() };
  return { path, subject: name.slice(0, -extension.length), format: 'avro', text, dependencies: new Map() };
}

/** An Avro file depends on those that define the names that it uses. A file's root type wins over a nested copy. */
async function linkAvro(files: SchemaFile[], limits: Limits, faults: Faults): Promise<void> {
  const roots = new Map<string, SchemaFile[]>();
  const nested = new Map<string, SchemaFile[]>();
  const needs = new Map<SchemaFile, string[]>();
  for (const file of files) {
    const names = await noting(faults, file.path, () => namesInAvroSchema(file.text, limits));
    const { defined = [], needed = [] } = names ?? {};
    needs.set(file, needed);
    for (const [position, name] of defined.entries()) {
      const definers = position === 0 ? roots : nested;
      definers.set(name, [...(definers.get(name) ?? []), file]);
    }
  }
  for (const [file, needed] of needs) {
    for (const name of needed) {
      const [definer, second] = roots.get(name) ?? nested.get(name) ?? [];
      if (definer && second) {
        throw new GatewayError(
          'invalid_schema',
          `${file.path} uses ${quote(name)}, which both ${definer.path} and ${second.path} define; keep it in one file of its own`,
        );
      }
      if (definer) file.dependencies.set(name, definer);
    }
  }
}

function inDependencyOrder(files: Iterable<SchemaFile>): SchemaFile[] {
  const ordered = new Set<SchemaFile>();
  const visit = (file: SchemaFile, chain: SchemaFile[]): void => {
    if (ordered.has(file)) return;
    if (chain.includes(file)) {
      const cycle = [...chain.slice(chain.indexOf(file)), file].map(({ path }) => path).join(' -> ');
      throw new GatewayError(
        'invalid_schema',
        `these files depend on each other: ${cycle}; put their types in one file`,
      );
    }
    for (const dependency of file.dependencies.values()) visit(dependency, [...chain, file]);
    ordered.add(file);
  };
  for (const file of files) visit(file, []);
  return [...ordered];
}
