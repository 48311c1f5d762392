import { GatewayError } from '../../src/base/errors.js';
import { compileReader, compileWriter, DEFAULT_CODEC_OPTIONS } from '../../src/codec/plan.js';
import { loadInput, readRecord, rewindOutput, viewOutput, writeRecord } from '../../src/codec/transcode.js';
import { parseAvroType } from '../../src/schema/avro/parse.js';
import { findMessage } from '../../src/schema/protobuf/messages.js';
import { parseProtobufSchema } from '../../src/schema/protobuf/schema.js';

export const avro = (schema) => parseAvroType(JSON.stringify(schema));

/** A record whose fields are given as `name: type` or `name: { type, default, aliases }` under `$`. */
export const record = (fields, name = 'R') => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, ...(type.$ ?? { type }) })),
});

const WELL_KNOWN = ['any', 'duration', 'field_mask', 'struct', 'timestamp', 'wrappers'];

/** The message `M` with this body. */
export function message(body, { syntax = 'proto3', beside = '' } = {}) {
  const imports = WELL_KNOWN.map((name) => `import "google/protobuf/${name}.proto";`).join('\n');
  const text = `syntax = "${syntax}";\n${imports}\nmessage M { ${body} }\n${beside}`;
  return findMessage(parseProtobufSchema({ format: 'protobuf', text, references: [] }), 'M');
}

const formatOf = (type) => (type.protobuf ? 'protobuf' : 'avro');

export function transcode(from, source, to, target, input, options = {}) {
  const all = { ...DEFAULT_CODEC_OPTIONS, ...options, limits: { ...DEFAULT_CODEC_OPTIONS.limits, ...options.limits } };
  const [reader, writer] = [compileReader(from, source, all), compileWriter(to, source, target, all)];
  rewindOutput(0);
  loadInput(input);
  readRecord(reader, 0, input.length);
  writeRecord(writer);
  return Buffer.from(viewOutput());
}

/** JSON to hex. */
export const encode = (type, json, options) =>
  transcode('json', type, formatOf(type), type, Buffer.from(json), options).toString('hex');

/** Hex to JSON. */
export const decode = (type, hex, options) => decodeAs(type, type, hex, options);

export const decodeAs = (source, target, hex, options) =>
  transcode(formatOf(source), source, 'json', target, Buffer.from(hex, 'hex'), options).toString();

/** Hex to hex. */
export const recode = (source, target, hex) =>
  transcode(formatOf(source), source, formatOf(target), target, Buffer.from(hex, 'hex')).toString('hex');

/** The problem that `action` is refused with. */
export function refusal(action) {
  let result;
  try {
    result = action();
  } catch (error) {
    if (error instanceof GatewayError) return error.toProblem();
    throw error;
  }
  throw new Error(`expected a refusal, got ${result}`);
}
