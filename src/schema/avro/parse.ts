import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { DEFAULT_LIMITS, type Limits, limitExceeded } from '../../base/limits.js';
import type { Type } from '../model.js';
import type { ParseOptions, SchemaSource } from '../source.js';
import { withinStack } from '../stack.js';
import { type Stages, withoutPause } from '../stages.js';
import { idlToAvroJson } from './idl.js';
import { isIdl } from './idl-syntax.js';
import { parseJson } from './json.js';
import { TypeReader } from './type-reader.js';

export interface AvroSchema {
  format: 'avro';
  root: Type;
  /** The named types that its references define. */
  referencedNames?: readonly string[];
}

function documentOf(text: string, limits: Limits): unknown {
  if (Buffer.byteLength(text) > limits.maxSchemaBytes) throw limitExceeded('the schema', 'maxSchemaBytes', limits);
  return parseJson(isIdl(text) ? idlToAvroJson(text) : text);
}

/** Reads each reference after its own. One that several schemas share is read once. */
function readReferences(references: SchemaSource['references'], read: (text: string) => void, seen: Set<string>): void {
  for (const { name, source } of references) {
    if (seen.has(source.text)) continue;
    seen.add(source.text);
    readReferences(source.references, read, seen);
    try {
      if (source.format !== 'avro') throw new GatewayError('invalid_schema', `expected Avro, found ${source.format}`);
      read(source.text);
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      throw new GatewayError(error.code, `in the reference ${quote(name)}: ${error.detail}`);
    }
  }
}

export function parseAvroSchema(source: Omit<SchemaSource, 'format'>, options?: ParseOptions): AvroSchema {
  return withoutPause(avroSchemaStages(source, options));
}

export function* avroSchemaStages(
  { text, references }: Omit<SchemaSource, 'format'>,
  { limits = DEFAULT_LIMITS, tolerant = false }: ParseOptions = {},
): Stages<AvroSchema> {
  const reader = new TypeReader(limits, tolerant);
  withinStack(() => readReferences(references, (other) => reader.readSchema(documentOf(other, limits)), new Set()));
  const referencedNames = [...reader.names.keys()];
  const document = withinStack(() => documentOf(text, limits));
  yield;
  return { format: 'avro', root: withinStack(() => reader.readSchema(document)), referencedNames };
}

/** The type of a schema that references no other. */
export function parseAvroType(text: string, options?: ParseOptions): Type {
  return parseAvroSchema({ text, references: [] }, options).root;
}

/** The full names that a schema defines, and those that it uses without defining: what must be loaded before it. */
export function namesInAvroSchema(
  text: string,
  limits: Limits = DEFAULT_LIMITS,
): { defined: string[]; needed: string[] } {
  const needed = new Set<string>();
  const reader = new TypeReader(limits, true, (name) => {
    needed.add(name);
    return { kind: 'record', name, fields: [] };
  });
  withinStack(() => reader.readSchema(documentOf(text, limits)));
  return { defined: [...reader.names.keys()], needed: [...needed].filter((name) => !reader.names.has(name)) };
}
