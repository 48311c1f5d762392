/** Checks values that a caller has encoded against the schema of their topic, by reading them as a stream would. */
import { GatewayError } from '../base/errors.js';
import type { InputContext } from '../gateway/convert/contract.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import { findSchema, typeOf } from '../gateway/convert/schemas.js';
import { outputFormat } from '../gateway/formats/table.js';
import { SchemaHints } from '../gateway/framings/schema-hints.js';
import { defaultFraming, type FramingName, framingsReadAs } from '../gateway/framings/table.js';
import type { EncodedMessage } from '../gateway/stream-contract.js';
import { packPayloads } from '../pipeline/split/payloads.js';
import type { RecordType } from '../schema/model.js';
import { convertPayloads } from './convert-payloads.js';

/** A clause that suggests another framing. The topic's entry fixes that, so the caller cannot follow it. */
const FRAMING_ADVICE = /; [^;]*, use framing=[^;]*$/;

/** Gives the refusals, by the index of their message. A tombstone holds no record, and passes. */
export async function checkValues(
  context: InputContext,
  topic: string,
  entry: ConvertOptions,
  messages: readonly EncodedMessage[],
): Promise<Map<number, GatewayError>> {
  const options = await readingOf(context, entry);
  const { from, framing } = options;
  const takes = `the topic takes only records of its schema, as ${from} with ${framing} framing`;
  const refusals = new Map<number, GatewayError>();
  const hints = new SchemaHints('value');
  const [indexes, values]: [number[], Buffer[]] = [[], []];
  for (const [index, { value, headers, hasPrefix }] of messages.entries()) {
    if (value === null) continue;
    // Bytes in another framing could read as a record by chance.
    if (hasPrefix && !framingsReadAs(framing).includes('confluent')) {
      const cure = `send such bytes as binary data, or the record to /v1/topics/${topic}`;
      refusals.set(index, new GatewayError('bad_framing', `${takes}; ${cure}`));
      continue;
    }
    indexes.push(index);
    values.push(value);
    hints.add(
      topic,
      headers?.map(([name, bytes]) => ({ [name]: bytes })),
    );
  }
  const payloads = { ...packPayloads(values), hints: hints.runs };
  const { problems } = await convertPayloads(context, payloads, options, 'json', ({ type }) => ({ type }));
  for (const { code, detail, path, record = 0 } of problems) {
    const cause = detail.replace(FRAMING_ADVICE, '');
    refusals.set(indexes[record] as number, new GatewayError(code, `${takes}: ${cause}`, { path }));
  }
  return refusals;
}

/** The options that read what publishing writes to the topic. */
async function readingOf(
  { registry, limits }: InputContext,
  entry: ConvertOptions,
): Promise<ConvertOptions & { framing: FramingName }> {
  const { schema, registered } = await findSchema(entry, registry, limits);
  const type = typeOf(schema, entry.message);
  const isPrinted = schema.format !== 'json' && entry.to !== undefined && outputFormat(entry).codec === 'json';
  return {
    schema: entry.schema,
    subject: entry.subject,
    version: entry.version,
    id: entry.id,
    message: schema.format === 'protobuf' ? (type as RecordType).name : undefined,
    from: isPrinted ? 'json' : schema.format,
    framing: isPrinted ? 'raw' : ((entry.framing as FramingName | undefined) ?? defaultFraming({ type, registered })),
    json: isPrinted ? entry.json : undefined,
    mode: 'PERMISSIVE',
    unrelatedPayloads: true,
  };
}
