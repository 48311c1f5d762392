import type { RecordType } from '../model.js';
import { type ParseOptions, PROTOBUF_SOURCES, type SchemaSource } from '../source.js';
import { type Stages, withoutPause } from '../stages.js';
import { builtInFile, WELL_KNOWN_PATHS } from './built-in.js';
import type { ProtoFile } from './link/declarations.js';
import { FileSet } from './link/link.js';
import { readProtoFile } from './read-file.js';
import type { SourceFile } from './source-file.js';
import { parseProtoText } from './text/parse-file.js';
import { printProtobufSchema } from './text/print-file.js';
import { addMessages } from './to-model.js';

export interface ProtobufSchema {
  format: 'protobuf';
  /** The messages of the file and of all its imports, by full name. With `Any` come all the well-known types. */
  messages: ReadonlyMap<string, RecordType>;
  /** @internal Its types are those of a bundled package, which users do not have. */
  file: ProtoFile;
}

/** Each text is `.proto` or a base64 FileDescriptorProto, and each reference is named by its import path. */
export function parseProtobufSchema(source: SchemaSource, options?: ParseOptions): ProtobufSchema {
  return withoutPause(protobufSchemaStages(source, options));
}

export function* protobufSchemaStages(source: SchemaSource, options: ParseOptions = {}): Stages<ProtobufSchema> {
  const references = referencedFiles(source);
  const set = new FileSet(references, options);
  const unlinked = withReferences(readProtoFile('', source.text), source);
  yield;
  const file = yield* set.linkInStages(unlinked);
  yield;
  const messages = new Map<string, RecordType>();
  addMessages(messages, set.files.values());
  if (messages.has('google.protobuf.Any')) addMessages(messages, wellKnownFiles());
  const schema: ProtobufSchema = { format: 'protobuf', messages, file };
  PROTOBUF_SOURCES.set(schema, source);
  // A descriptor can say things that no text can, and the registry keeps it as text, which must read back.
  if (file.text === '' && source.text !== '') {
    yield;
    const text = printProtobufSchema(schema);
    yield;
    const printed = parseProtoText('the descriptor as text', text);
    yield;
    yield* new FileSet(references, options).linkInStages(withReferences(printed, source));
  }
  return schema;
}

function withReferences(file: SourceFile, { references }: SchemaSource): SourceFile {
  return { ...file, references: references.map(({ name }) => name) };
}

/** Where two references have one name, the one nearer to the root wins. */
function referencedFiles(root: SchemaSource): Map<string, () => SourceFile> {
  const files = new Map<string, () => SourceFile>();
  const sources = [root];
  for (const { references } of sources) {
    for (const { name, source } of references) {
      if (files.has(name)) continue;
      files.set(name, () => withReferences(readProtoFile(name, source.text), source));
      sources.push(source);
    }
  }
  return files;
}

let linkedWellKnownFiles: ProtoFile[] | undefined;

function wellKnownFiles(): ProtoFile[] {
  linkedWellKnownFiles ??= WELL_KNOWN_PATHS.map((path) => new FileSet().link(builtInFile(path) as SourceFile));
  return linkedWellKnownFiles;
}
