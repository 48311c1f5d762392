import { create } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema, MessageOptionsSchema } from '@bufbuild/protobuf/wkt';
import { didYouMean, quote } from '../../../base/hints.js';
import type { ParseOptions } from '../../source.js';
import { type Stages, withoutPause } from '../../stages.js';
import { BUILT_IN_PATHS, builtInFile, isBuiltInDescriptor, isBuiltInImport } from '../built-in.js';
import { invalidSchema, type SourceFile, sourceFile } from '../source-file.js';
import { checkFile } from './check-file.js';
import type { Message, Package, ProtoFile } from './declarations.js';
import { declareMembers, declarePackage } from './declare.js';
import { settleDefault } from './literals.js';
import { findByFullName } from './lookup.js';
import { interpretOptions, OPTION_OWNERS, type OptionOwner } from './options.js';
import { describeMissingImport, resolveTypes } from './resolve.js';

const MAX_IMPORT_DEPTH = 200;
const META_PATH = 'confluent/meta.proto';
const META_OPTION = /^\.?confluent\.(file|message|field|enum|enum_value)_meta$/;
const DESCRIPTOR_PATH = 'google/protobuf/descriptor.proto';

/** The files of one schema. They share one tree of names. */
export class FileSet {
  /** Each file after those that it imports. */
  readonly files = new Map<string, ProtoFile>();
  private readonly root: Package = { kind: 'package', fullName: '', members: new Map() };
  private readonly importing: string[] = [];

  /** `given` reads the files that came with the schema, by import path. */
  constructor(
    private readonly given: ReadonlyMap<string, () => SourceFile> = new Map(),
    private readonly options: ParseOptions = {},
  ) {}

  /** Links a file and all that it imports, with the checks that protoc makes. */
  link(source: SourceFile): ProtoFile {
    return withoutPause(this.linkInStages(source));
  }

  *linkInStages(source: SourceFile): Stages<ProtoFile> {
    const { tolerant = false } = this.options;
    if (source.optionFaults[0] && !tolerant) throw source.optionFaults[0];
    this.importing.push(source.path);
    const { proto } = source;
    // Generated code leaves the files of its option imports out, so clients cannot send them.
    if (source.text === '') proto.optionDependency = proto.optionDependency.filter((path) => this.has(path));
    const paths = [...proto.dependency, ...proto.optionDependency];
    const imports = paths.map((path, index) => this.import(source, path, source.importOffsets[index]));
    if (this.lacksMetaImport(source)) {
      proto.dependency.push(META_PATH);
      imports.push(this.import(source, META_PATH, undefined));
    }
    // A reference may be named otherwise than the import that it is meant for.
    const missingImports = paths.filter((path) => !this.has(path));
    const spare = new Set(missingImports.length > 0 ? source.references : []);
    for (const path of proto.dependency.concat(paths)) spare.delete(path);
    for (const name of spare) imports.push(this.import(source, name, undefined));
    this.importing.pop();
    if (new Set(imports).size < imports.length) {
      throw invalidSchema(source, source.importOffsets.at(-1), 'a file is imported twice');
    }
    const file: ProtoFile = {
      ...source,
      imports,
      visibleFiles: new Set(imports),
      visiblePackages: new Set(),
      package: declarePackage(source, this.root),
      declarations: [],
      optionValues: new Map(),
      uninterpretedOptions: new Map(),
      tolerant,
      allowUndeclared: this.allowUndeclared,
      missingImports,
    };
    findVisible(file);
    declareMembers(file);
    yield;
    resolveTypes(file);
    for (const member of file.declarations) {
      if (member.kind === 'field') settleDefault(member);
      else if (member.kind === 'message' && file.impliedEntries.has(member.proto)) {
        member.proto.options = create(MessageOptionsSchema, { mapEntry: true });
      }
    }
    interpretOptions(file, (owner) => optionsType(file, owner));
    yield;
    // Checking Google's own descriptors would be a third of the time that a small schema takes.
    if (!isBuiltInDescriptor(source)) checkFile(file);
    this.files.set(file.path, file);
    return file;
  }

  private get allowUndeclared(): boolean {
    return this.options.tolerant === true || this.options.allowUndeclared === true;
  }

  private has(path: string): boolean {
    return this.given.has(path) || isBuiltInImport(path);
  }

  /** Kafka Connect and Debezium write Confluent's options without importing them, and its registry lets them. */
  private lacksMetaImport({ proto, options }: SourceFile): boolean {
    if (proto.package === 'confluent' || [...proto.dependency, ...proto.optionDependency].includes(META_PATH))
      return false;
    const ownCopy = !this.files.has(META_PATH) && findByFullName(this.root, 'confluent.Meta');
    return !ownCopy && [...options.values()].flat().some(({ path: [name] }) => META_OPTION.test(name?.text ?? ''));
  }

  private import(importer: SourceFile, path: string, at: number | undefined): ProtoFile {
    if (this.importing.includes(path)) {
      const cycle = [...this.importing.slice(this.importing.indexOf(path)), path];
      throw invalidSchema(importer, at, `files import each other: ${cycle.map(quote).join(' -> ')}`);
    }
    const linked = this.files.get(path);
    if (linked) return linked;
    if (this.importing.length > MAX_IMPORT_DEPTH) {
      throw invalidSchema(importer, at, `imports nest deeper than ${MAX_IMPORT_DEPTH}`);
    }
    const source = this.given.get(path)?.() ?? builtInFile(path);
    if (source) return this.link(source);
    if (this.allowUndeclared && path !== '') return this.link(sourceFile(path, create(FileDescriptorProtoSchema)));
    const hint = didYouMean(path, [...this.given.keys(), ...BUILT_IN_PATHS]);
    throw invalidSchema(importer, at, describeMissingImport(path) + hint);
  }
}

function findVisible(file: ProtoFile): void {
  for (const { proto, imports } of file.visibleFiles) {
    for (const index of proto.publicDependency) file.visibleFiles.add(imports[index] ?? file);
  }
  file.visibleFiles.add(file);
  for (const visible of file.visibleFiles) {
    let scope: Package | undefined = visible.package;
    for (; scope && !file.visiblePackages.has(scope); scope = scope.scope) file.visiblePackages.add(scope);
  }
}

let standardOptions: ProtoFile | undefined;

/** The message of a kind of options: the schema's own if it imports one, since that knows the custom options. */
export function optionsType(file: ProtoFile, owner: OptionOwner): Message {
  const { typeName } = OPTION_OWNERS[owner].schema;
  const imported = findByFullName(file.package, typeName);
  if (imported?.kind === 'message' && imported.file.path === DESCRIPTOR_PATH) return imported;
  standardOptions ??= new FileSet().link(builtInFile(DESCRIPTOR_PATH) as SourceFile);
  return findByFullName(standardOptions.package, typeName) as Message;
}
