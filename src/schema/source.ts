import type { Limits } from '../base/limits.js';

export type SchemaFormat = 'avro' | 'protobuf' | 'json';

/** A schema's text with all that it refers to. Plain data, so it crosses to worker threads. */
export interface SchemaSource {
  format: SchemaFormat;
  text: string;
  /** `name` is an Avro full name, a Protobuf import path or a JSON Schema `$ref`. */
  references: { name: string; source: SchemaSource }[];
}

/** The source of each Protobuf schema, whose imports could not be printed again from what was parsed. */
export const PROTOBUF_SOURCES = new WeakMap<object, SchemaSource>();

export interface ParseOptions {
  limits?: Limits;
  /**
   * For schemas found in files or already registered. Avro: takes illegal names and unions, and ignores bad defaults.
   * Protobuf: as `allowUndeclared`, and takes faulty options and names that clash only in JSON or generated code.
   * JSON Schema: takes any object, and checks it only when it is used.
   */
  tolerant?: boolean;
  /** Protobuf, as in Confluent's registry: takes custom options that nothing declares, and imports that are not given. */
  allowUndeclared?: boolean;
}
