import { ANY_READER } from '../../base/access.js';
import { quote } from '../../base/hints.js';
import type { Verification } from '../../dataset/verify.js';
import type { WriteReply } from '../../dataset/write-contract.js';
import { type DatasetDescription, describeDataset } from '../../gateway/datasets/describe.js';
import type { WriteOptions } from '../../gateway/datasets/options.js';
import { parseReadOptions, type RowStream, readDataset } from '../../gateway/datasets/read-records.js';
import { rowFile } from '../../gateway/datasets/row-file.js';
import { writeRecords } from '../../gateway/datasets/write-records.js';
import type { EncodeContext } from '../../gateway/formats/format.js';
import { invalidOption } from '../../gateway/options.js';
import { parseSqlOptions } from '../../gateway/sql/options.js';
import { VarintReader } from '../../pipeline/bytes.js';
import { type Payloads, packPayloads } from '../../pipeline/split/payloads.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { givenFields, type Rpc, type Service } from '../rpc.js';
import { ADMIN_RPCS } from './dataset-admin.js';
import { optionsIn, type WriteFields, type WriteRequest, writeWire } from './write-wire.js';

const write: Rpc<WriteRequest, WriteReply> = {
  access: { scope: 'write', resource: ({ fields }) => fields.dataset },
  wire: writeWire,
  async handle({ fields, payloads }, call, gateway) {
    const { dataset = '', messages, idempotencyKey, ifMatch } = fields;
    const options = optionsIn(fields);
    if (messages.length > 0 && payloads.bounds.length > 0) throw invalidOption('give payloads or messages, not both');
    const reply = await writeRecords(
      gateway.datasetContextFor(call.caller),
      dataset,
      messages.length > 0 ? optionsForMessages(options, messages) : options,
      messages.length > 0 ? messages.map(({ value }) => value ?? Buffer.alloc(0)) : payloads,
      { idempotencyKey: idempotencyKey || undefined, ifMatch: ifMatch || undefined, signal: call },
    );
    call.tally.records += reply.written;
    call.tally.rejected += reply.rejected;
    return reply;
  },
};

type ReadResponse = { schema: string; etag: string } | { payloads: Payloads };

/** This is well under the 4 MiB that clients take by default. */
const RESPONSE_BYTES = 1024 * 1024;

const read: Rpc<Record<string, unknown> & { dataset?: string; limit?: number }, ReadResponse> = {
  access: { scope: 'read', resource: (request) => request.dataset },
  handle({ dataset = '', limit, ...fields }, call, gateway) {
    const { caller } = call;
    const options = parseReadOptions({ ...givenFields({ ...fields, columns: String(fields.columns) }), limit });
    const mayName = (name: string): boolean => caller.may('read', name);
    let etag = '';
    const context = gateway.datasetContextFor(caller);
    const encoding = { spoolDir: context.spoolDir, signal: call };
    return readDataset(context, dataset, options, (rows) => responses(rows, etag, encoding), {
      onEtag(current) {
        etag = current;
      },
      marksEnds: true,
      signal: call,
      mayName,
    });
  },
};

const query: Rpc<object, ReadResponse> = {
  access: ANY_READER,
  handle: (request, call, { sql }) =>
    sql.run(parseSqlOptions(givenFields(request)), call, (rows, encoding) => responses(rows, '', encoding), true),
};

async function* responses(stream: RowStream, etag: string, context?: EncodeContext): AsyncGenerator<ReadResponse> {
  const { type, format, rows } = stream;
  yield { schema: printAvroSchema(type), etag };
  const output = format.output({}, true);
  // Such a file has no rows to cut at, so its payloads are its parts.
  if (output.encode) {
    for await (const part of rowFile(stream, output, context)) yield { payloads: packPayloads([part]) };
    return;
  }
  // A payload is one row, without the line feed after it or the length before it.
  const { header, settings } = output;
  const lineFeed = settings.layout === 'lines' ? 1 : 0;
  const isDelimited = format.codec === 'protobuf';
  if (header) yield { payloads: packPayloads([header(type).subarray(0, -lineFeed)]) };
  for await (const { bytes, ends } of rows) {
    let bounds: number[] = [];
    let start = 0;
    let sent = 0;
    for (const end of ends) {
      if (end - sent > RESPONSE_BYTES && bounds.length > 0) {
        yield { payloads: { bytes: bytes.subarray(sent, start), bounds } };
        bounds = [];
        sent = start;
      }
      const length = new VarintReader(bytes, start);
      if (isDelimited) length.unsigned();
      bounds.push(length.position - sent, end - lineFeed - sent);
      start = end;
    }
    if (bounds.length > 0) yield { payloads: { bytes: bytes.subarray(sent, start), bounds } };
  }
}

const getDataset: Rpc<{ dataset?: string }, DatasetDescription & { schema: string }> = {
  access: { scope: 'read', resource: (request) => request.dataset },
  async handle({ dataset = '' }, { caller }, { datasets }) {
    const description = await describeDataset(datasets, dataset, (name) => caller.may('read', name));
    return { ...description, schema: description.schemaText };
  },
};

const verify: Rpc<{ dataset?: string }, Verification> = {
  access: { scope: 'read', resource: (request) => request.dataset },
  handle: ({ dataset = '' }, { signal }, { datasets, limits }) => datasets.verify(dataset, limits, signal),
};

export const DATASET_SERVICE: Service = {
  name: 'DatasetService',
  file: 'dataset.proto',
  rpcs: { Write: write, Read: read, Query: query, GetDataset: getDataset, Verify: verify, ...ADMIN_RPCS },
};

/** The messages say how they are to be read. The options may repeat that, but not contradict it. */
function optionsForMessages(options: WriteOptions, messages: WriteFields['messages']): WriteOptions {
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
