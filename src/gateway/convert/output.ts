import type { Cancellation } from '../../base/cancellation.js';
import { GatewayError, type Problem } from '../../base/errors.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import type { Output, OutputSettings, OutputTarget } from '../../pipeline/consumers/output.js';
import { encodeHeader, newSync } from '../../pipeline/container/write.js';
import type { PassResult } from '../../pipeline/job.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import type { Spool } from '../../pipeline/spool.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import type { Type } from '../../schema/model.js';
import { invalidOption } from '../options.js';
import type { ResolvedSource } from './frames.js';
import type { Sink } from './input.js';
import type { ConvertOptions } from './options.js';
import { defaultDestination, frameDestination, type TargetSchema } from './target.js';

/** JSON is often ten times the size of the Avro that it came from. Past this, an input is only filling the disk. */
const MAX_OUTPUT_PER_REQUEST_BYTE = 32;

const schemaTexts = new WeakMap<Type, string>();

export interface OutputPlan {
  options: ConvertOptions;
  framing: ConvertOptions['framing'];
  destination: TargetSchema | undefined;
}

/** What both kinds of reply share: the schema and framing that each source is written in. */
abstract class OutputSink implements Sink<'output'> {
  readonly consumer = 'output';
  readonly untyped?: Type | 'keep';
  lossy = 0;

  constructor(
    protected readonly plan: OutputPlan,
    readonly settings: OutputSettings,
  ) {
    this.untyped = plan.destination?.type ?? (settings.format === 'json' ? 'keep' : undefined);
  }

  target(source: ResolvedSource): OutputTarget {
    const { options, framing } = this.plan;
    const destination = this.plan.destination ?? defaultDestination(source, options.to, framing);
    return this.settings.format === 'json' ? { type: destination.type } : frameDestination(destination, framing);
  }

  abstract receive(output: Output, batch: PassResult): void | Promise<void>;
}

function bodySettings({ options, framing }: OutputPlan, many: boolean): OutputSettings {
  const { to: format = 'json', batch, compression = 'snappy' } = options;
  if (format === 'json') return { format, layout: many ? 'lines' : 'payloads' };
  if (framing === 'container') return { format, layout: 'blocks', compression, sync: newSync() };
  return { format, layout: batch ?? (many ? 'delimited' : 'payloads') };
}

/** Collects one body. */
export class BodySink extends OutputSink {
  /** The schema of the first records, which a container's header names. */
  #firstType?: Type;
  #hasHeader = false;

  constructor(
    plan: OutputPlan,
    many: boolean,
    private readonly limits: Limits,
    private readonly spool: Spool,
    private readonly admit?: (byteLength: number) => void,
  ) {
    super(plan, bodySettings(plan, many));
    this.#firstType = plan.destination?.type;
  }

  get contentType(): string {
    const { format, layout } = this.settings;
    if (format === 'json') return layout === 'lines' ? 'application/x-ndjson' : 'application/json';
    if (layout === 'blocks') return 'application/avro';
    return layout === 'base64' || layout === 'hex' ? 'text/plain' : 'application/octet-stream';
  }

  override target(source: ResolvedSource): OutputTarget {
    const target = super.target(source);
    this.#firstType ??= target.type;
    if (target.type === this.#firstType) return target;
    if (this.settings.layout === 'blocks') {
      throw invalidOption('the messages have different schemas and a container holds one; name it with toSubject');
    }
    if (this.settings.format !== 'json' && target.prefix === undefined && this.plan.framing === undefined) {
      throw invalidOption(
        'the messages have different schemas, which raw output cannot tell apart; name one with toSubject',
      );
    }
    return target;
  }

  receive({ bytes }: Output, { lossy }: PassResult): Promise<void> | undefined {
    this.lossy += lossy;
    if (this.spool.byteLength > MAX_OUTPUT_PER_REQUEST_BYTE * this.limits.maxRequestBytes) {
      throw limitExceeded(
        `the output, even divided by ${MAX_OUTPUT_PER_REQUEST_BYTE},`,
        'maxRequestBytes',
        this.limits,
      );
    }
    this.admit?.(this.spool.byteLength + bytes.length);
    if (bytes.length === 0) return undefined;
    return this.lacksHeader ? this.#writeFirst(bytes) : this.spool.write(bytes);
  }

  async #writeFirst(block: Uint8Array): Promise<void> {
    await this.spool.write(this.header());
    await this.spool.write(block);
  }

  get lacksHeader(): boolean {
    return this.settings.layout === 'blocks' && !this.#hasHeader;
  }

  header(): Buffer {
    if (this.settings.layout !== 'blocks' || this.#firstType === undefined) {
      throw new GatewayError('invalid_option', 'no message gave the container a schema; name one with toSubject');
    }
    this.#hasHeader = true;
    const { compression, sync } = this.settings;
    const schema = schemaTexts.get(this.#firstType) ?? printAvroSchema(this.#firstType);
    schemaTexts.set(this.#firstType, schema);
    return encodeHeader({ schema, compression, sync });
  }
}

/** Collects one payload for each record. */
export class PayloadSink extends OutputSink {
  readonly parts: Payloads[] = [];
  readonly problems: Problem[] = [];
  #byteLength = 0;

  constructor(
    plan: OutputPlan,
    private readonly limits: Limits,
    private readonly signal?: Cancellation,
  ) {
    super(plan, { format: plan.options.to ?? 'json', layout: 'payloads' });
  }

  receive({ bytes, bounds }: Output, { rejections, lossy }: PassResult): void {
    this.lossy += lossy;
    this.#byteLength += bytes.length;
    requireRoomInMemory(this.#byteLength, this.limits, this.signal);
    this.parts.push({ bytes, bounds });
    for (const { problem } of rejections) this.problems.push(problem);
  }
}

/** A list of payloads cannot be spooled, so it may take as much memory as a block. */
export function requireRoomInMemory(byteLength: number, limits: Limits, signal?: Cancellation): void {
  if (byteLength > limits.maxBlockBytes) throw limitExceeded('the list of output payloads', 'maxBlockBytes', limits);
  signal?.reserveUpTo?.(byteLength);
}
