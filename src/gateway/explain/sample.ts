import { compileReader, compileWriter } from '../../codec/plan.js';
import { loadInput, readRecord, rewindOutput, viewOutput, writeRecord } from '../../codec/transcode.js';
import { sampleOf } from '../../schema/sample.js';
import { codecOptions } from '../convert/codec-options.js';
import type { InputContext } from '../convert/contract.js';
import { type ConvertOptions, INPUT_OPTIONS, JSON_OUTPUT_OPTIONS } from '../convert/options.js';
import { checkSchemaNames, findSchema, typeOf } from '../convert/schemas.js';

const { subject, version, id, schema, message, json } = INPUT_OPTIONS;
export const SAMPLE_OPTIONS = { subject, version, id, schema, message, json, ...JSON_OUTPUT_OPTIONS };

/** A made-up record as JSON. It passes through the codec, so it converts, and is spelled as any other would be. */
export async function sampleRecord({ registry, limits }: InputContext, options: ConvertOptions): Promise<Buffer> {
  checkSchemaNames(options);
  const type = typeOf((await findSchema(options, registry, limits)).schema, options.message);
  const codec = codecOptions(options, limits);
  const text = Buffer.from(JSON.stringify(sampleOf(type, limits)));
  loadInput(text);
  rewindOutput(0);
  readRecord(compileReader('json', type, { ...codec, json: 'plain' }), 0, text.length);
  writeRecord(compileWriter('json', type, type, codec));
  return Buffer.from(viewOutput());
}
