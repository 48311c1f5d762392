import { GatewayError } from '../../base/errors.js';
import { compileReader, compileWriter, type Reader } from '../../codec/plan.js';
import { loadInput, readRecord, rewindOutput, viewOutput, writeRecord } from '../../codec/transcode.js';
import { toJsonText } from '../../schema/avro/json.js';
import { jsonSchemaSamples } from '../../schema/json-schema/sample.js';
import { sampleOf } from '../../schema/sample.js';
import { codecOptions } from '../convert/codec-options.js';
import type { InputContext } from '../convert/contract.js';
import { type ConvertOptions, INPUT_OPTIONS, JSON_OUTPUT_OPTIONS } from '../convert/options.js';
import { checkSchemaNames, findSchema, sourceOf } from '../convert/schemas.js';

const { subject, version, id, schema, message, json } = INPUT_OPTIONS;
export const SAMPLE_OPTIONS = { subject, version, id, schema, message, json, ...JSON_OUTPUT_OPTIONS };

/** A made-up record as JSON. It passes through the codec, so it converts, and is spelled as any other would be. */
export async function sampleRecord({ registry, limits }: InputContext, options: ConvertOptions): Promise<Buffer> {
  checkSchemaNames(options);
  const { schema } = await findSchema(options, registry, limits);
  const { type, jsonSchema } = sourceOf('json', { schema }, options.message);
  const codec = codecOptions(options, limits);
  if (schema.format === 'json')
    return firstValid(jsonSchemaSamples(schema.resolve()), compileReader('json', type, { ...codec, jsonSchema }, []));
  const text = Buffer.from(JSON.stringify(sampleOf(type, limits)));
  loadInput(text);
  rewindOutput(0);
  readRecord(compileReader('json', type, { ...codec, json: 'plain' }), 0, text.length);
  writeRecord(compileWriter('json', type, type, codec));
  return Buffer.from(viewOutput());
}

function firstValid(candidates: Iterable<unknown>, reader: Reader): Buffer {
  let fault: GatewayError | undefined;
  for (const candidate of candidates) {
    const text = Buffer.from(toJsonText(candidate));
    try {
      loadInput(text);
      readRecord(reader, 0, text.length);
      return text;
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      fault ??= error;
    }
  }
  const detail = `no made-up record fits this schema (${fault?.message}); give that part of it \`examples\``;
  throw new GatewayError('invalid_schema', detail);
}
