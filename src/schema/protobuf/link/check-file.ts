import {
  type FeatureSet,
  FileOptions_OptimizeMode as OptimizeMode,
  FeatureSet_FieldPresence as Presence,
} from '@bufbuild/protobuf/wkt';
import { editionOf, invalidSchema } from '../source-file.js';
import { checkEnum } from './check-enum.js';
import { checkField } from './check-field.js';
import { checkMessage, checkOneof } from './check-message.js';
import { isMapEntry, type ProtoFile } from './declarations.js';

const FEATURES_OF_2023 = /^(fieldPresence|enumType|repeatedFieldEncoding|utf8Validation|messageEncoding|jsonFormat)$/;
const FEATURES_OF_2024 = /^(enforceNamingStyle|defaultSymbolVisibility)$/;

/** The rules that protoc applies once names and options are resolved. */
export function checkFile(file: ProtoFile): void {
  const { options } = file.proto;
  const at = file.options.get(file.proto)?.[0]?.value?.at;
  checkFeatures(file, options?.features, at);
  if (options?.features?.fieldPresence === Presence.LEGACY_REQUIRED) {
    throw invalidSchema(file, at, 'a file cannot make all its fields required');
  }
  if (!file.tolerant && file.proto.syntax === 'editions' && options && Object.hasOwn(options, 'javaStringCheckUtf8')) {
    throw invalidSchema(file, at, 'editions replace java_string_check_utf8 with features.(pb.java).utf8_validation');
  }
  const lite = file.imports.findIndex(isLite);
  if (!file.tolerant && lite >= 0 && !isLite(file)) {
    throw invalidSchema(file, file.importOffsets[lite], 'only a LITE_RUNTIME file can import a LITE_RUNTIME file');
  }
  checkMapEntriesAreUsed(file);
  for (const member of file.declarations) {
    checkFeatures(file, member.proto.options?.features, member.proto);
    if (member.kind === 'message') checkMessage(member);
    else if (member.kind === 'field') checkField(member);
    else if (member.kind === 'enum') checkEnum(member);
    else if (member.kind === 'oneof') checkOneof(member);
  }
}

/** protoc refuses `option map_entry` outright. Confluent's registry prints maps that way, so we take it for a real map. */
function checkMapEntriesAreUsed(file: ProtoFile): void {
  const used = new Set(file.declarations.map((member) => (member.kind === 'field' ? member.type : undefined)));
  const stray = file.declarations.find((member) => isMapEntry(member) && !used.has(member));
  if (stray) throw invalidSchema(file, stray.proto, `${stray.fullName} sets map_entry; write map<key, value> instead`);
}

function isLite({ proto }: ProtoFile): boolean {
  return proto.options?.optimizeFor === OptimizeMode.LITE_RUNTIME;
}

function checkFeatures(file: ProtoFile, features: FeatureSet | undefined, where: number | object | undefined): void {
  if (!features) return;
  if (file.proto.syntax !== 'editions') throw invalidSchema(file, where, 'features need edition = "2023";');
  for (const [name, value] of Object.entries(features)) {
    if (name.startsWith('$')) continue;
    const edition = editionOf(file.proto);
    if (!FEATURES_OF_2023.test(name) && (edition === '2023' || !FEATURES_OF_2024.test(name))) {
      throw invalidSchema(file, where, `a feature is set that came after edition ${edition}`);
    }
    if (value === 0) throw invalidSchema(file, where, 'a feature cannot be set to its UNKNOWN value');
  }
}
