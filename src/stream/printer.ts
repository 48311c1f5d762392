import type { Problem } from '../base/errors.js';
import type { Body, InputContext } from '../gateway/convert/contract.js';
import { feed, type Sink } from '../gateway/convert/input.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import { resolveInput, resolvePayloads } from '../gateway/convert/resolve.js';
import { findSchema, namesSchema, typeOf } from '../gateway/convert/schemas.js';
import { feedInferred } from '../gateway/datasets/infer-schema.js';
import { type Payloads, payloadAt, unpackPayloads } from '../pipeline/split/payloads.js';
import type { Attempt } from './attempt.js';
import { type Checkpoint, MemoryCheckpoint } from './checkpoint.js';
import { describeOrigin, optionsFor, type StreamDestination, type StreamOptions } from './destination.js';
import type { Delivery, MetadataColumns } from './source.js';

const NEWLINE = Buffer.from('\n');
const OPEN_BRACE = 0x7b;

export interface Terminal {
  /** Resolves once the bytes have left the process. */
  print(bytes: Uint8Array): Promise<void>;
  warn(message: string): void;
}

function jsonSink(receive: Sink<'output'>['receive']): Sink<'output'> {
  const settings = { format: 'json', layout: 'payloads' } as const;
  return { consumer: 'output', settings, target: ({ type, jsonSchema }) => ({ type, jsonSchema }), receive };
}

/** Prints records as NDJSON, and says what it leaves out. */
export class Printer implements StreamDestination {
  constructor(
    private readonly context: InputContext,
    readonly options: StreamOptions,
    private readonly terminal: Terminal,
  ) {}

  async checkpoint(): Promise<Checkpoint> {
    return new MemoryCheckpoint();
  }

  async checkSetup(): Promise<void> {
    const { options, context } = this;
    if (!namesSchema(options)) return;
    const { schema } = await findSchema(options, context.registry, context.limits);
    if (options.message !== undefined) typeOf(schema, options.message);
  }

  async store(delivery: Delivery, attempt: Attempt): Promise<void> {
    const metadata = delivery.columns ? await this.asJson(delivery.columns) : [];
    const isFile = 'readFile' in delivery;
    const lines: Uint8Array[] = [];
    const problems: Problem[] = [];
    const flush = async (): Promise<void> => {
      for (const problem of problems.splice(0)) this.report(delivery, problem);
      if (lines.length > 0) await this.terminal.print(Buffer.concat(lines.splice(0)));
    };
    let record = 0;
    const sink = jsonSink((output, pass) => {
      const { records, rejections } = pass;
      attempt.count(pass);
      for (const { problem } of rejections) problems.push(problem);
      const rejected = new Set(rejections.map(({ problem }) => problem.record));
      for (let index = 0; index < records; index++, record++) {
        if (rejected.has(record)) continue;
        lines.push(withMembers(payloadAt(output, index), metadata[isFile ? 0 : record]), NEWLINE);
      }
      // Messages wait for the end: if the registry fails halfway, they are all read again.
      return isFile ? flush() : undefined;
    });
    const options = optionsFor(delivery, this.options);
    const read = async (given: Body | Payloads): Promise<unknown> => {
      const input = await resolveInput(given, options, options.inferSchema ? 'infer' : 'store', this.context.limits);
      return (options.inferSchema ? feedInferred : feed)(this.context, options, input, [sink]);
    };
    if (isFile) await delivery.readFile(read);
    else if (delivery.messages.bounds.length > 0) await read(delivery.messages);
    await flush();
    await attempt.move(delivery.moves);
  }

  reject(delivery: Delivery, attempt: Attempt, problem: Problem): Promise<void> {
    this.report(delivery, problem);
    return attempt.move(delivery.movesIfRejected ?? []);
  }

  private report(delivery: Delivery, { record, path, detail, code }: Problem): void {
    this.terminal.warn(`skipped ${describeOrigin(delivery, record)}: ${path ? `${path}: ` : ''}${detail} [${code}]`);
  }

  private async asJson({ type: root, rows }: MetadataColumns): Promise<Buffer[]> {
    if (rows.bounds.length === 0) return [];
    const parts: Buffer[][] = [];
    const options: ConvertOptions = { from: 'avro', framing: 'raw', schema: { format: 'avro', root } };
    const sink = jsonSink((output) => void parts.push(unpackPayloads(output)));
    await feed(this.context, options, resolvePayloads(rows, options, 'decode'), [sink]);
    return parts.flat();
  }
}

/** A JSON value with the members of another object after its own. One that is no object goes under `value`. */
function withMembers(value: Buffer, members: Buffer | undefined): Buffer {
  if (members === undefined) return value;
  if (value[0] !== OPEN_BRACE) return Buffer.from(`{"value":${value},${members.subarray(1)}`);
  const own = value.toString().slice(1, -1).trim();
  return own === '' ? members : Buffer.from(`{${own},${members.subarray(1)}`);
}
