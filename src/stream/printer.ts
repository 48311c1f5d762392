import type { Problem } from '../base/errors.js';
import type { WriteReply } from '../dataset/write-contract.js';
import type { Body } from '../gateway/convert/contract.js';
import type { InputContext } from '../gateway/convert/frames.js';
import { feed, type Sink } from '../gateway/convert/input.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import { feedInferred } from '../gateway/datasets/infer-schema.js';
import { type Payloads, payloadAt, unpackPayloads } from '../pipeline/split/payloads.js';
import { type Checkpoint, MemoryCheckpoint } from './checkpoint.js';
import type { MetadataColumns } from './columns.js';
import { describeOrigin, optionsFor, type StreamDestination, type StreamOptions } from './destination.js';
import type { Delivery } from './source.js';

const NEWLINE = Buffer.from('\n');
const OPEN_BRACE = 0x7b;

export interface Terminal {
  /** Resolves once the bytes have left the process. */
  print(bytes: Uint8Array): Promise<void>;
  warn(message: string): void;
}

function jsonSink(receive: Sink<'output'>['receive']): Sink<'output'> {
  const settings = { format: 'json', layout: 'payloads' } as const;
  return { consumer: 'output', settings, untyped: 'keep', target: ({ type }) => ({ type }), receive };
}

/** Prints records as NDJSON, and says what it leaves out. */
export class Printer implements StreamDestination {
  readonly permissive: boolean;

  constructor(
    private readonly context: InputContext,
    private readonly options: StreamOptions,
    private readonly terminal: Terminal,
  ) {
    this.permissive = options.mode !== 'FAILFAST';
  }

  async checkpoint(): Promise<Checkpoint> {
    return new MemoryCheckpoint();
  }

  async store(delivery: Delivery, checkpoint: Checkpoint): Promise<WriteReply> {
    const metadata = delivery.columns ? await this.asJson(delivery.columns) : [];
    const isFile = 'readFile' in delivery;
    const lines: Uint8Array[] = [];
    const problems: Problem[] = [];
    const flush = async (): Promise<void> => {
      for (const problem of problems.splice(0)) this.report(delivery, problem);
      if (lines.length > 0) await this.terminal.print(Buffer.concat(lines.splice(0)));
    };
    let record = 0;
    const sink = jsonSink((output, { records, rejections }) => {
      for (const { problem } of rejections) problems.push(problem);
      const rejected = new Set(rejections.map(({ problem }) => problem.record));
      for (let index = 0; index < records; index++, record++) {
        if (rejected.has(record)) continue;
        lines.push(withMembers(payloadAt(output, index), metadata[isFile ? 0 : record]), NEWLINE);
      }
      // Messages wait for the end: if the registry fails halfway, they are all read again.
      return isFile ? flush() : undefined;
    });
    const read = async (input: Body | Payloads): Promise<WriteReply> => {
      if ('bounds' in input && input.bounds.length === 0) return { written: 0, rejected: 0 };
      const options = optionsFor(delivery, this.options);
      const { records, rejected } = await (options.inferSchema ? feedInferred : feed)(this.context, options, input, [
        sink,
      ]);
      return { written: records, rejected };
    };
    const reply = await (isFile ? delivery.readFile(read) : read(delivery.messages));
    await flush();
    await checkpoint.move(delivery.moves);
    return reply;
  }

  refuse(delivery: Delivery, checkpoint: Checkpoint, problem: Problem): Promise<void> {
    this.report(delivery, problem);
    return checkpoint.move(delivery.movesIfRefused ?? []);
  }

  private report(delivery: Delivery, { record, path, detail, code }: Problem): void {
    this.terminal.warn(`skipped ${describeOrigin(delivery, record)}: ${path ? `${path}: ` : ''}${detail} [${code}]`);
  }

  private async asJson({ type: root, rows }: MetadataColumns): Promise<Buffer[]> {
    if (rows.bounds.length === 0) return [];
    const parts: Buffer[][] = [];
    const options: ConvertOptions = { from: 'avro', framing: 'raw', schema: { format: 'avro', root } };
    const sink = jsonSink((output) => void parts.push(unpackPayloads(output)));
    await feed(this.context, options, rows, [sink]);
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
