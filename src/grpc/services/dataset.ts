import { quote } from '../../base/hints.js';
import type { WriteReply } from '../../dataset/write-contract.js';
import { parseWriteOptions, type WriteOptions } from '../../gateway/datasets/options.js';
import { parseReadOptions, type RowStream, readDataset } from '../../gateway/datasets/read-records.js';
import type { WriteInput } from '../../gateway/datasets/write-input.js';
import { writeRecords } from '../../gateway/datasets/write-records.js';
import { invalidOption } from '../../gateway/options.js';
import { isContainer } from '../../pipeline/container/format.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import type { Rpc, Service } from '../rpc.js';

interface WriteRequest extends Record<string, unknown> {
  dataset?: string;
  payloads: Buffer[];
  messages: { type_url?: string; value?: Buffer }[];
  partitionBy: string[];
  keepPartitionColumns?: boolean;
  idempotencyKey?: string;
}

const write: Rpc<WriteRequest, WriteReply> = {
  access: { scope: 'write', resource: (request) => request.dataset },
  async handle(request, call, gateway) {
    const { dataset = '', payloads, messages, partitionBy, keepPartitionColumns, idempotencyKey, ...fields } = request;
    const given = Object.entries({ ...fields, partitionBy: partitionBy.join() }).filter(([, value]) => value);
    const options = parseWriteOptions({ ...Object.fromEntries(given), keepPartitionColumns });
    if (messages.length > 0 && payloads.length > 0) throw invalidOption('give payloads or messages, not both');
    const reply = await writeRecords(
      gateway.datasetContextFor(call.caller),
      dataset,
      messages.length > 0
        ? { ...options, from: 'protobuf', framing: 'raw', message: messageNameOf(messages) }
        : options,
      messages.length > 0 ? messages.map(({ value }) => value ?? Buffer.alloc(0)) : inputOf(payloads, options),
      { idempotencyKey: idempotencyKey || undefined, signal: call },
    );
    call.tally.records += reply.written;
    call.tally.rejected += reply.rejected;
    return reply;
  },
};

interface ReadResponse {
  payloads: Uint8Array[];
  schema?: string;
}

/** Well under the 4 MiB that clients take by default. */
const RESPONSE_BYTES = 1024 * 1024;

const read: Rpc<Record<string, unknown> & { dataset?: string; limit?: number }, ReadResponse> = {
  access: { scope: 'read', resource: (request) => request.dataset },
  handle({ dataset = '', limit, ...fields }, { caller, signal }, gateway) {
    const options = parseReadOptions({
      ...Object.fromEntries(Object.entries(fields).filter(([, value]) => String(value))),
      limit,
      columns: String(fields.columns),
    });
    if (options.to === 'csv') throw invalidOption('to must be json or avro; CSV is for the HTTP API');
    const mayName = (name: string): boolean => caller.may('read', name);
    return readDataset(gateway.datasetContextFor(caller), dataset, options, responses, {
      marksEnds: true,
      signal,
      mayName,
    });
  },
};

async function* responses({ type, format, rows }: RowStream): AsyncGenerator<ReadResponse> {
  yield { schema: printAvroSchema(type), payloads: [] };
  const lineFeed = format === 'json' ? 1 : 0;
  for await (const { bytes, ends } of rows) {
    let payloads: Uint8Array[] = [];
    let start = 0;
    let sent = 0;
    for (const end of ends) {
      if (end - sent > RESPONSE_BYTES && payloads.length > 0) {
        yield { payloads };
        payloads = [];
        sent = start;
      }
      payloads.push(bytes.subarray(start, end - lineFeed));
      start = end;
    }
    yield { payloads };
  }
}

export const DATASET_SERVICE: Service = {
  name: 'DatasetService',
  file: 'dataset.proto',
  rpcs: { Write: write, Read: read },
};

function messageNameOf(messages: WriteRequest['messages']): string {
  const names = new Set(messages.map(({ type_url: url = '' }) => url.slice(url.lastIndexOf('/') + 1)));
  const [name = '', other] = names;
  if (other !== undefined) throw invalidOption(`the messages are of two types, ${quote(name)} and ${quote(other)}`);
  return name;
}

function inputOf(payloads: Buffer[], { batch, from, framing }: WriteOptions): WriteInput {
  const [bytes, ...others] = payloads;
  const isFile =
    framing === 'container' || (framing === undefined && from !== 'protobuf' && bytes && isContainer(bytes));
  if (bytes === undefined || !(batch !== undefined || from === 'csv' || isFile)) return payloads;
  if (others.length > 0) throw invalidOption('send one batch or file in each request');
  return { bytes };
}
