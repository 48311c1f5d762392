import { Edition, type FileDescriptorProto } from '@bufbuild/protobuf/wkt';
import { GatewayError } from '../../base/errors.js';
import { describePosition } from '../tokens.js';

/** A value as it is written after `=`, before its type is known. `at` is its offset in the text. */
export type ProtoLiteral = { at: number } & (
  | { kind: 'identifier'; text: string; negative: boolean }
  | { kind: 'integer'; magnitude: bigint; negative: boolean; decimal: boolean }
  | { kind: 'float'; value: number }
  | { kind: 'string'; bytes: Buffer }
  | { kind: 'list'; items: ProtoLiteral[] }
  | { kind: 'message'; entries: LiteralEntry[] }
);

export interface OptionName {
  text: string;
  /** Written in parentheses or brackets. */
  extension: boolean;
}

export interface LiteralEntry {
  name: OptionName;
  value: ProtoLiteral;
}

export interface OptionStatement {
  text: string;
  path: OptionName[];
  /** Absent if it could not be parsed. */
  value?: ProtoLiteral;
}

/** One file as a descriptor whose names are not yet resolved. The maps are keyed by parts of the descriptor. */
export interface SourceFile {
  /** The path that it is imported by; empty for the root file. */
  path: string;
  proto: FileDescriptorProto;
  /** Empty when the file came as a descriptor. */
  text: string;
  offsets: Map<object, number>;
  importOffsets: number[];
  /** The names of the references that came with it. */
  references: string[];
  options: Map<object, OptionStatement[]>;
  /** Why values of custom options could not be parsed. Linking refuses them, unless it is tolerant. */
  optionFaults: GatewayError[];
  defaults: Map<object, ProtoLiteral>;
  /** The entry messages that stand for `map<…>` in the text. */
  impliedEntries: Set<object>;
}

export const EDITIONS: ReadonlyMap<string, Edition> = new Map([
  ['2023', Edition.EDITION_2023],
  ['2024', Edition.EDITION_2024],
]);

export function editionOf(proto: FileDescriptorProto): string | undefined {
  return [...EDITIONS].find(([, edition]) => edition === proto.edition)?.[0];
}

/** protoc's limit. It also bounds every recursion over a file. */
export const MAX_MESSAGE_NESTING = 31;
/** Each declaration costs a few kilobytes and some microseconds, and a schema is parsed without a pause. */
const MAX_DECLARATIONS = 100_000;
export const MAX_OPTION_NESTING = 100;
export const MAX_FIELD_NUMBER = 2 ** 29 - 1;
export const MAX_INT32 = 2 ** 31 - 1;

export function sourceFile(path: string, proto: FileDescriptorProto, text = ''): SourceFile {
  return {
    path,
    proto,
    text,
    offsets: new Map(),
    importOffsets: [],
    references: [],
    optionFaults: [],
    options: new Map(),
    defaults: new Map(),
    impliedEntries: new Set(),
  };
}

/** The refusal of a schema. `where` is an offset in the text, or the part of the descriptor that is at fault. */
export function invalidSchema(file: SourceFile, where: number | object | undefined, cause: string): GatewayError {
  const offset = typeof where === 'object' ? file.offsets.get(where) : where;
  const place = [file.path, offset === undefined ? '' : describePosition(file.text, offset)].filter(Boolean).join(', ');
  return new GatewayError('invalid_schema', `invalid Protobuf schema${place && ` (${place})`}: ${cause}`);
}

export function checkDeclarationCount(file: SourceFile, count: number, where: number | object): void {
  if (count > MAX_DECLARATIONS) {
    throw invalidSchema(file, where, `a file can declare at most ${MAX_DECLARATIONS} things; split it`);
  }
}
