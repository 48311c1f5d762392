import { stringify } from 'lossless-json';
import { GatewayError } from '../../base/errors.js';
import { parseJson } from '../avro/json.js';
import { printAvroSchema } from '../avro/print.js';
import { printJsonSchema } from '../json-schema/print.js';
import { describeType, type Type } from '../model.js';
import type { Schema } from '../schema.js';
import { printSparkDdl } from '../spark/print.js';
import { withinStack } from '../stack.js';
import { printTypeScript, type TypeScriptOptions } from '../typescript/print.js';
import { avroAsProto } from './avro-to-proto.js';
import { protobufAsAvro } from './protobuf-to-avro.js';

export const SCHEMA_LANGUAGES = ['avro', 'proto', 'json-schema', 'spark', 'typescript'] as const;

export interface Translation {
  text: string;
  /** What the other language cannot say or hold, a sentence each. */
  losses: string[];
}

/** `type` is that of the schema's records, which for a JSON Schema is its mapping. */
export function translateSchema(
  schema: Schema,
  type: Type,
  to: (typeof SCHEMA_LANGUAGES)[number],
  options?: TypeScriptOptions,
): Translation {
  if (schema.format !== 'json') return translateType(type, to, options);
  if (to === 'json-schema')
    return { text: withinStack(() => `${stringify(parseJson(schema.text), null, 2)}\n`), losses: [] };
  const { text, losses } = translateType(type, to, options);
  const mapping =
    'the JSON Schema is mapped to columns: constraints are left out, and what has no column type is JSON text';
  return { text, losses: [mapping, ...losses] };
}

/** An Avro type or a Protobuf message in another schema language. A message goes by way of its Avro record. */
export function translateType(
  type: Type,
  to: (typeof SCHEMA_LANGUAGES)[number],
  options?: TypeScriptOptions,
): Translation {
  if (to === 'typescript') return printTypeScript(type, options);
  if (to === 'json-schema') return printJsonSchema(type, options);
  if (type.kind === 'record' && type.protobuf) {
    const mapped = protobufAsAvro(type);
    const { text, losses } = translateType(mapped.type, to);
    return { text, losses: [...mapped.losses, ...losses] };
  }
  if (to === 'avro')
    return { text: withinStack(() => `${stringify(parseJson(printAvroSchema(type)), null, 2)}\n`), losses: [] };
  if (to === 'proto') return avroAsProto(type);
  if (type.kind !== 'record') {
    throw new GatewayError('invalid_schema', `Spark needs a record at the root, found ${describeType(type)}`);
  }
  const { text, losses } = printSparkDdl(type, { constraints: true });
  return { text: `${text}\n`, losses };
}
