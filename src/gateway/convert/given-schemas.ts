import { memoized } from '../../base/memoized.js';
import { type ProtobufjsType, protobufjsSource } from '../../schema/protobuf/from-protobufjs.js';
import { parseSchema, type Schema } from '../../schema/schema.js';
import { invalidOption } from '../options.js';
import type { ConvertOptions } from './options.js';

/** A `Type` of avsc. */
export interface AvscType {
  toBuffer(value: unknown): unknown;
  toJSON(): unknown;
}

/** A schema as a program gives it to the library. */
export type GivenSchema = string | Schema | AvscType | ProtobufjsType;

/** Each option that takes a schema, with the one that names its Protobuf message. */
const MESSAGE_OPTIONS = { schema: 'message', avroSchema: 'toMessage', toSchema: 'toMessage' } as const;

export type SchemaOptionName = keyof typeof MESSAGE_OPTIONS;

const parseType = memoized(
  (type: AvscType | ProtobufjsType): Schema =>
    parseSchema(
      'fieldsArray' in type ? protobufjsSource(type) : { format: 'avro', text: JSON.stringify(type), references: [] },
    ),
);

/** Sets a schema option. A protobufjs type also says which of its file's messages is meant. */
export function setGivenSchema(options: ConvertOptions, name: SchemaOptionName, given: GivenSchema | undefined): void {
  if (typeof given !== 'object') {
    options[name] ??= given;
  } else if (given !== null && ('toBuffer' in given || 'fieldsArray' in given)) {
    options[name] = parseType(given);
    if ('fieldsArray' in given) setMessage(options, MESSAGE_OPTIONS[name], given.fullName);
  } else if (given !== null && 'format' in given && !('type' in given)) {
    options[name] = given;
  } else {
    throw invalidOption(
      'a schema is text, a Type of avsc or protobufjs, or what parseSchema gives; pass Avro JSON through JSON.stringify',
    );
  }
}

function setMessage(options: ConvertOptions, name: 'message' | 'toMessage', fullName: string): void {
  if (options[name] !== undefined) throw invalidOption(`a protobufjs Type names its message; leave \`${name}\` out`);
  options[name] = fullName;
}
