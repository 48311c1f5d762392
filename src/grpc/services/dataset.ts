import { quote } from '../../base/hints.js';
import type { WriteReply } from '../../dataset/write-contract.js';
import { parseWriteOptions, type WriteOptions } from '../../gateway/datasets/options.js';
import { parseReadOptions, type RowStream, readDataset } from '../../gateway/datasets/read-records.js';
import type { WriteInput } from '../../gateway/datasets/write-input.js';
import { writeRecords } from '../../gateway/datasets/write-records.js';
import { invalidOption } from '../../gateway/options.js';
import { isContainer } from '../../pipeline/container/format.js';
import { type Payloads, payloadAt } from '../../pipeline/split/payloads.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { frameMessage } from '../messages.js';
import { givenFields, type Rpc, type Service } from '../rpc.js';
import { readPayloadField, writePayloadField } from './payload-field.js';

interface WriteRequest extends Record<string, unknown> {
  dataset?: string;
  payloads: Payloads;
  messages: { type_url?: string; value?: Buffer }[];
  partitionBy: string[];
  keepPartitionColumns?: boolean;
  idempotencyKey?: string;
}

const WRITE_PAYLOADS_FIELD = 2;
const NO_FIELDS = new Uint8Array();

const write: Rpc<WriteRequest, WriteReply> = {
  access: { scope: 'write', resource: (request) => request.dataset },
  wire: ({ requestDeserialize }) => ({
    decode(message) {
      const { payloads, rest } = readPayloadField(message, WRITE_PAYLOADS_FIELD);
      return { ...requestDeserialize(rest), payloads };
    },
  }),
  async handle(request, call, gateway) {
    const { dataset = '', payloads, messages, partitionBy, keepPartitionColumns, idempotencyKey, ...fields } = request;
    const given = givenFields({ ...fields, partitionBy: partitionBy.join() });
    const options = parseWriteOptions({ ...given, keepPartitionColumns });
    if (messages.length > 0 && payloads.bounds.length > 0) throw invalidOption('give payloads or messages, not both');
    const reply = await writeRecords(
      gateway.datasetContextFor(call.caller),
      dataset,
      messages.length > 0 ? optionsForMessages(options, messages) : options,
      messages.length > 0 ? messages.map(({ value }) => value ?? Buffer.alloc(0)) : inputOf(payloads, options),
      { idempotencyKey: idempotencyKey || undefined, signal: call },
    );
    call.tally.records += reply.written;
    call.tally.rejected += reply.rejected;
    return reply;
  },
};

type ReadResponse = { schema: string } | Payloads;

/** Well under the 4 MiB that clients take by default. */
const RESPONSE_BYTES = 1024 * 1024;

const read: Rpc<Record<string, unknown> & { dataset?: string; limit?: number }, ReadResponse> = {
  access: { scope: 'read', resource: (request) => request.dataset },
  wire: ({ responseSerialize }) => ({
    encode: (response) =>
      'bounds' in response ? writePayloadField(response, NO_FIELDS) : frameMessage(responseSerialize(response)),
  }),
  handle({ dataset = '', limit, ...fields }, { caller, signal }, gateway) {
    const options = parseReadOptions({ ...givenFields({ ...fields, columns: String(fields.columns) }), limit });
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
  yield { schema: printAvroSchema(type) };
  const lineFeed = format === 'json' ? 1 : 0;
  for await (const { bytes, ends } of rows) {
    let bounds: number[] = [];
    let start = 0;
    let sent = 0;
    for (const end of ends) {
      if (end - sent > RESPONSE_BYTES && bounds.length > 0) {
        yield { bytes: bytes.subarray(sent, start), bounds };
        bounds = [];
        sent = start;
      }
      bounds.push(start - sent, end - lineFeed - sent);
      start = end;
    }
    if (bounds.length > 0) yield { bytes: bytes.subarray(sent, start), bounds };
  }
}

export const DATASET_SERVICE: Service = {
  name: 'DatasetService',
  file: 'dataset.proto',
  rpcs: { Write: write, Read: read },
};

/** The messages say how they are to be read. The options may repeat that, but not contradict it. */
function optionsForMessages(options: WriteOptions, messages: WriteRequest['messages']): WriteOptions {
  const names = new Set(messages.map(({ type_url: url = '' }) => url.slice(url.lastIndexOf('/') + 1)));
  const [name = '', other] = names;
  if (other !== undefined) throw invalidOption(`the messages are of two types, ${quote(name)} and ${quote(other)}`);
  const implied = { from: 'protobuf', framing: 'raw', message: name, batch: undefined } as const;
  for (const option of ['from', 'framing', 'message', 'batch'] as const) {
    const given = options[option];
    // A message may be named without its package.
    if (given !== undefined && !`.${implied[option]}`.endsWith(`.${given}`)) {
      throw invalidOption(`${option} ${quote(given)} does not fit messages, each a raw ${quote(name)}; leave it out`);
    }
  }
  return { ...options, ...implied };
}

function inputOf(payloads: Payloads, { batch, from, framing }: WriteOptions): WriteInput {
  const bytes = payloadAt(payloads, 0);
  const isFile = framing === 'container' || (framing === undefined && from !== 'protobuf' && isContainer(bytes));
  if (payloads.bounds.length === 0 || !(batch !== undefined || from === 'csv' || isFile)) return payloads;
  if (payloads.bounds.length > 2) throw invalidOption('send one batch or file in each request');
  return { bytes };
}
