import { GatewayError } from '../../../src/base/errors.js';
import { DEFAULT_CODEC_OPTIONS } from '../../../src/codec/plan.js';
import { resolveBody } from '../../../src/gateway/convert/resolve.js';
import { csvSegments } from '../../../src/pipeline/csv/segments.js';
import { runPass } from '../../../src/pipeline/pass.js';
import { ByteSource } from '../../../src/pipeline/split/byte-source.js';
import { parseAvroType } from '../../../src/schema/avro/parse.js';
import { record } from '../../support/scan.js';

export function inChunks(text, chunkSize) {
  const bytes = Buffer.from(text);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
  }
  return new ByteSource(chunks());
}

/** Each row as its JSON, or as its located error and its text. */
export async function read(csv, fields, options = {}, chunkSize = 1 << 20) {
  const type = parseAvroType(JSON.stringify(record(fields)));
  const codec = { ...DEFAULT_CODEC_OPTIONS, ...options };
  const consumers = [{ consumer: 'output', settings: { format: 'json', layout: 'lines' } }];
  const job = { codec, consumers, permissive: true, keepRejected: true };
  const binding = { source: { format: 'json', type }, targets: [{ type }] };
  const rows = [];
  const body = { bytes: inChunks(csv, chunkSize).rest(chunkSize) };
  const { bytes } = await resolveBody(body, { ...options, from: 'csv' }, 'store', codec.limits);
  for await (const { segment } of csvSegments(bytes, binding, codec)) {
    for (let rest = segment; rest !== undefined; ) {
      const pass = await runPass(job, rest, binding);
      if (pass.failure) throw GatewayError.from(pass.failure);
      const lines = String(pass.results[0].bytes).split('\n').slice(0, -1);
      for (const { problem, payload } of pass.rejections) {
        lines[problem.record] = `${GatewayError.from(problem).message} <${Buffer.from(payload)}>`;
      }
      for (const line of lines) rows.push(line);
      rest = pass.rest;
    }
  }
  return rows;
}
