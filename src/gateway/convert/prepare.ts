/** Conversions that never wait, since their schemas are given inline and their inputs are in memory. */
import { type Eventually, eagerly, type Sequence } from '../../base/eager.js';
import type { BoundSegment } from '../../pipeline/run.js';
import { Spool } from '../../pipeline/spool.js';
import { FORMATS } from '../formats/table.js';
import { invalidOption } from '../options.js';
import type { Body, Converted, InputContext, ResolvedBody } from './contract.js';
import { asksForFile, convertNow, isBatchOf, openBody, purposeOf } from './converter.js';
import { bindTo, consumersOf, explained } from './input.js';
import type { ConvertOptions } from './options.js';
import { BodySink } from './output.js';
import { Plans } from './plans.js';
import { loadProtobufMapping } from './protobuf-mapping.js';
import { planRecord } from './record-plan.js';
import { resolveBody } from './resolve.js';
import { checkSchemaNames, findSchema, targetNames } from './schemas.js';

const INLINE_SCHEMAS = ['schema', 'avroSchema', 'toSchema'] as const;
const NEEDS_CONVERT =
  'a prepared conversion takes plain JSON in UTF-8, and messages; use convert for CSV, container files, gzip and other character sets';

/** Parses the schemas and loads the code that a conversion may need, so that nothing is left to wait for. */
export async function prepareConversion(
  context: InputContext,
  given: ConvertOptions,
): Promise<(body: Body) => Converted> {
  checkSchemaNames(given);
  const target = targetNames(given);
  if (
    (given.subject ?? given.id ?? target?.subject ?? target?.id ?? given.dataset ?? given.partitionBy) !== undefined
  ) {
    throw invalidOption('a prepared conversion has no registry and no datasets; give its schemas inline');
  }
  if ((given.schema ?? target?.schema) === undefined) throw invalidOption('no schema is named; give schema');
  if (asksForFile(given) || !FORMATS[given.from ?? 'json'].hasMessages) throw invalidOption(NEEDS_CONVERT);
  const options = { ...given };
  for (const name of INLINE_SCHEMAS) {
    const schema = given[name];
    if (schema !== undefined) options[name] = (await findSchema({ schema }, context.registry, context.limits)).schema;
  }
  if (given.from === 'protobuf' || given.to === 'protobuf') await loadProtobufMapping();

  const plans = new Plans();
  const [purpose, isBatch] = [purposeOf(options), isBatchOf(options)];
  return (body) => {
    const known = plans.matchRecord(body, context.limits);
    const converted = known?.record.convert(known.frame, known.bytes);
    if (converted !== undefined) return converted;
    const input = atOnce(resolveBody(body, options, purpose, context.limits, isBatch));
    const match = plans.match(input);
    if (match === undefined) return planAndConvert(context, options, body, input, plans);
    return convertNow(match.plan, options, input, match.segments, false) as Converted;
  };
}

function planAndConvert(
  context: InputContext,
  options: ConvertOptions,
  given: Body,
  input: ResolvedBody,
  plans: Plans,
): Converted {
  if (input.layout === 'container') throw invalidOption(NEEDS_CONVERT);
  const { segmenter, output, bodyOutput: body } = atOnce(eagerly(openBody(context, options, input)));
  // This sink only names the targets. The plan keeps it, so it must hold no output.
  const sink = new BodySink(output, body, context.limits, new Spool());
  const consumers = consumersOf(options, context.limits, sink);
  let segments: Iterable<BoundSegment>;
  try {
    const cut = atOnce(segmenter.segments(bindTo([sink])));
    segments = 'segment' in cut ? [cut] : eachAtOnce(cut as Sequence<BoundSegment>);
  } catch (error) {
    throw explained(error, input, options);
  }
  const converted = convertNow({ consumers, output, body }, options, input, segments, false) as Converted;
  const form = { format: input.format, layout: input.layout };
  const record = planRecord(given, converted, segmenter, consumers, body);
  if (segmenter.recut)
    plans.add({ form, recut: segmenter.recut(), consumers, output, body, lookups: undefined, record });
  return converted;
}

function atOnce<Value>(value: Eventually<Value>): Value {
  if (!(value instanceof Promise)) return value;
  value.catch(() => {});
  throw invalidOption(NEEDS_CONVERT);
}

function* eachAtOnce<Item>(sequence: Sequence<Item>): Iterable<Item> {
  for (const item of sequence) yield atOnce<unknown>(item) as Item;
}
