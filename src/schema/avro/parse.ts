import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { DEFAULT_LIMITS, type Limits, limitExceeded } from '../../base/limits.js';
import type { Type } from '../model.js';
import type { ParseOptions, SchemaSource } from '../source.js';
import { withinStack } from '../stack.js';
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

function readText(text: string, reader: TypeReader, limits: Limits): Type {
  if (Buffer.byteLength(text) > limits.maxSchemaBytes) throw limitExceeded('the schema', 'maxSchemaBytes', limits);
  return reader.readSchema(parseJson(isIdl(text) ? idlToAvroJson(text) : text));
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

export function parseAvroSchema(
  { text, references }: Omit<SchemaSource, 'format'>,
  { limits = DEFAULT_LIMITS, tolerant = false }: ParseOptions = {},
): AvroSchema {
  return withinStack(() => {
    const reader = new TypeReader(limits, tolerant);
    readReferences(references, (referenced) => readText(referenced, reader, limits), new Set());
    const referencedNames = [...reader.names.keys()];
    return { format: 'avro', root: readText(text, reader, limits), referencedNames };
  });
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
  withinStack(() => readText(text, reader, limits));
  return { defined: [...reader.names.keys()], needed: [...needed].filter((name) => !reader.names.has(name)) };
}
