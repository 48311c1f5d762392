import type { Problem } from '../base/errors.js';
import { RESCUED_DATA } from '../dataset/layout.js';
import type { Body, InputContext, InputForm } from '../gateway/convert/contract.js';
import { feed, type Sink } from '../gateway/convert/input.js';
import type { ConvertOptions } from '../gateway/convert/options.js';
import { resolveInput } from '../gateway/convert/resolve.js';
import { findSchema, namesSchema, typeOf } from '../gateway/convert/schemas.js';
import { findTarget } from '../gateway/convert/target.js';
import { feedInferred } from '../gateway/datasets/infer-schema.js';
import { storedAs } from '../gateway/datasets/write-target.js';
import { FORMATS } from '../gateway/formats/table.js';
import type { Rescues } from '../pipeline/consumers/rescues.js';
import { type Payloads, payloadAt, unpackPayloads } from '../pipeline/split/payloads.js';
import { requireSharedField } from '../schema/field-pairs.js';
import { protobufAsAvro } from '../schema/mapping/protobuf-to-avro.js';
import type { Type } from '../schema/model.js';
import { withKeptColumns } from './added-columns.js';
import type { Attempt } from './attempt.js';
import { checkKeySetup } from './change-options.js';
import { type ChangePart, inDelivery, isKeyed, sortChanges } from './changes.js';
import { type Checkpoint, MemoryCheckpoint } from './checkpoint.js';
import { convertPayloads } from './convert-payloads.js';
import { describeOrigin, optionsFor, type StreamDestination, type StreamOptions } from './destination.js';
import type { Delivery, MetadataColumns } from './source.js';

const NEWLINE = Buffer.from('\n');
const OPEN_BRACE = 0x7b;

export interface Terminal {
  /** Resolves once the bytes have left the process. */
  print(bytes: Uint8Array): Promise<void>;
  warn(message: string): void;
}

/** Where the lines of a delivery go, and the warnings of what it leaves out. */
interface Printout {
  take(line: Uint8Array, record: number): unknown;
  warnings: string[];
  afterPass?(): Promise<void>;
}

function jsonSink(receive: Sink<'output'>['receive'], into?: Type): Sink<'output'> {
  const settings = { format: 'json', layout: 'payloads' } as const;
  const target: Sink<'output'>['target'] = ({ type, jsonSchema }) => {
    if (into) requireSharedField(type, into);
    return into ? { type: into } : { type, jsonSchema };
  };
  return { consumer: 'output', settings, target, receive };
}

/** Finds what a dataset would keep beside a message's columns. The JSON's sink takes it from the same pass. */
const RESCUES: Sink<'rescues'> = {
  consumer: 'rescues',
  settings: undefined,
  target: ({ type }) => (type.kind === 'record' && type.protobuf ? protobufAsAvro(type).type : undefined),
  receive() {},
};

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
    await checkKeySetup(context, options.added?.changes);
    await this.targetOf();
    if (!namesSchema(options)) return;
    const { schema } = await findSchema(options, context.registry, context.limits);
    if (options.message !== undefined) typeOf(schema, options.message);
  }

  async store(given: Delivery, attempt: Attempt): Promise<void> {
    if (given.rejection) throw given.rejection;
    const delivery = await withKeptColumns(this.context, given, this.options.added);
    /** By the index of the record, or of its message. */
    const lines: Uint8Array[] = [];
    const warnings: string[] = [];
    const flush = async (): Promise<void> => {
      for (const warning of warnings.splice(0)) this.terminal.warn(warning);
      const text = Buffer.concat(lines.splice(0).flatMap((line) => [line, NEWLINE]));
      if (text.length > 0) await this.terminal.print(text);
    };
    if (isKeyed(delivery)) {
      const { parts, rejected } = await sortChanges(this.context, delivery, this.options);
      for (const { problem } of rejected) {
        attempt.reasons.add(problem);
        warnings.push(warningOf(delivery, problem));
      }
      for (const part of parts) {
        const take = (line: Uint8Array, record: number): void => {
          lines[part.indexes[record] as number] = line;
        };
        await this.convert(part, attempt, { take, warnings }).catch((error) => Promise.reject(inDelivery(error, part)));
      }
    } else {
      // Messages wait for the end: if the registry fails halfway, they are all read again.
      const afterPass = 'readFile' in delivery ? flush : undefined;
      await this.convert(delivery, attempt, { take: (line) => lines.push(line), warnings, afterPass });
    }
    await flush();
    await attempt.move(delivery.moves);
  }

  private async convert(delivery: Delivery | ChangePart, attempt: Attempt, printout: Printout): Promise<void> {
    const metadata = delivery.columns ? await this.asJson(delivery.columns) : [];
    if ('isTombstones' in delivery && delivery.isTombstones) {
      for (const [record, line] of metadata.entries()) printout.take(line, record);
      attempt.records += metadata.length;
      return;
    }
    const isFile = 'readFile' in delivery;
    let record = 0;
    const receive: Sink<'output'>['receive'] = (output, pass) => {
      const rescues = ((pass.results[1] ?? []) as Rescues).values();
      const { records, rejections } = pass;
      attempt.count(pass);
      for (const { problem } of rejections) printout.warnings.push(warningOf(delivery, problem));
      const rejected = new Set(rejections.map(({ problem }) => problem.record));
      for (let index = 0; index < records; index++, record++) {
        if (rejected.has(record)) continue;
        const rescued = rescues.next().value;
        const extra = rescued === undefined ? undefined : Buffer.from(JSON.stringify({ [RESCUED_DATA.name]: rescued }));
        printout.take(withMembers(withMembers(payloadAt(output, index), extra), metadata[isFile ? 0 : record]), record);
      }
      return printout.afterPass?.();
    };
    const options = optionsFor(delivery, this.options);
    const read = async (given: Body | Payloads): Promise<unknown> => {
      const input = await resolveInput(given, options, options.inferSchema ? 'infer' : 'store', this.context.limits);
      const into = await this.targetOf(input.layout);
      const sinks = into ? [jsonSink(receive, into)] : [jsonSink(receive), RESCUES];
      return (options.inferSchema ? feedInferred : feed)(this.context, options, input, sinks);
    };
    if (isFile) await delivery.readFile(read);
    else if (delivery.messages.bounds.length > 0) await read(delivery.messages);
  }

  reject(delivery: Delivery, attempt: Attempt, problem: Problem): Promise<void> {
    const count = 'messages' in delivery ? delivery.messages.bounds.length / 2 : 1;
    const { path, detail, code } = problem;
    for (let record = 0; record < count; record++)
      this.terminal.warn(warningOf(delivery, { record, path, detail, code }));
    return attempt.move(delivery.movesIfRejected ?? delivery.moves);
  }

  private async targetOf(layout?: InputForm['layout']): Promise<Type | undefined> {
    const names = storedAs(this.options, layout);
    return names && (await findTarget(this.context, names, FORMATS.json)).type;
  }

  private async asJson({ type: root, rows }: MetadataColumns): Promise<Buffer[]> {
    const options: ConvertOptions = { from: 'avro', framing: 'raw', schema: { format: 'avro', root } };
    return unpackPayloads(
      (await convertPayloads(this.context, rows, options, 'json', ({ type }) => ({ type }))).payloads,
    );
  }
}

function warningOf(delivery: Delivery, { record, path, detail, code }: Problem): string {
  return `skipped ${describeOrigin(delivery, record)}: ${path ? `${path}: ` : ''}${detail} [${code}]`;
}

/** A JSON value with the members of another object after its own. One that is no object goes under `value`. */
function withMembers(value: Buffer, members: Buffer | undefined): Buffer {
  if (members === undefined) return value;
  if (value[0] !== OPEN_BRACE) return Buffer.from(`{"value":${value},${members.subarray(1)}`);
  const own = value.toString().slice(1, -1).trim();
  return own === '' ? members : Buffer.from(`{${own},${members.subarray(1)}`);
}
