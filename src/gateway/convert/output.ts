/** The sinks that collect a conversion's reply: one body, or one payload for each record. */

import type { Cancellation } from '../../base/cancellation.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { isEmptyInAvro } from '../../codec/plan.js';
import type { Output, OutputSettings, OutputTarget } from '../../pipeline/consumers/output.js';
import type { PassResult } from '../../pipeline/job.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import type { Spool } from '../../pipeline/spool.js';
import type { Type } from '../../schema/model.js';
import type { BodyOutput } from '../formats/format.js';
import { isFramed } from '../formats/format.js';
import { invalidOption } from '../options.js';
import type { ResolvedSource } from './contract.js';
import type { Sink } from './input.js';
import { type OutputPlan, requireWritable, targetFor } from './target.js';

/** JSON is often ten times the size of the Avro that it came from. Past this, an input is only filling the disk. */
const MAX_OUTPUT_PER_REQUEST_BYTE = 32;

abstract class OutputSink implements Sink<'output'> {
  readonly consumer = 'output';
  readonly jsonType?: Type;

  constructor(
    protected readonly plan: OutputPlan,
    readonly settings: OutputSettings,
  ) {
    this.jsonType = plan.target?.jsonSchema ? undefined : plan.target?.type;
  }

  target(source: ResolvedSource): OutputTarget {
    return targetFor(source, this.plan);
  }

  abstract receive(output: Output, pass: PassResult): void | Promise<void>;
}

export class BodySink extends OutputSink {
  /** The schema of the first records, which the header describes. */
  #firstType?: Type;
  #lacksHeader: boolean;

  constructor(
    plan: OutputPlan,
    private readonly output: BodyOutput,
    private readonly limits: Limits,
    private readonly spool: Spool,
    private readonly admit?: (byteLength: number) => void,
  ) {
    super(plan, output.settings);
    this.#firstType = plan.target?.type;
    this.#lacksHeader = output.header !== undefined;
  }

  override target(source: ResolvedSource): OutputTarget {
    const target = super.target(source);
    if (this.output.isConcatenated && this.plan.framing === 'raw' && isEmptyInAvro(target.type)) {
      throw invalidOption(
        "the schema's records take no bytes, so batch=concatenated would lose their count; use batch=delimited",
      );
    }
    this.#firstType ??= target.type;
    if (target.type === this.#firstType) return target;
    const { format, framing } = this.plan;
    if (this.output.header) {
      throw invalidOption(
        `the messages have different schemas and one ${format.title} file holds one; name it with toSubject`,
      );
    }
    if (!format.text && target.prefix === undefined && framing === undefined) {
      throw invalidOption(
        'the messages have different schemas, which raw output cannot tell apart; name one with toSubject',
      );
    }
    return target;
  }

  receive({ bytes }: Output): Promise<void> | undefined {
    if (this.spool.byteLength > MAX_OUTPUT_PER_REQUEST_BYTE * this.limits.maxRequestBytes) {
      const what = `the output, even divided by ${MAX_OUTPUT_PER_REQUEST_BYTE},`;
      throw limitExceeded(what, 'maxRequestBytes', this.limits);
    }
    this.admit?.(this.spool.byteLength + bytes.length);
    if (bytes.length === 0) return undefined;
    return this.#lacksHeader ? this.writeHeader().then(() => this.spool.write(bytes)) : this.spool.write(bytes);
  }

  get lacksHeader(): boolean {
    return this.#lacksHeader;
  }

  async writeHeader(): Promise<void> {
    // If every record was rejected, nothing has checked the target yet.
    if (this.#firstType) requireWritable(this.plan.format, this.#firstType);
    const header = this.#firstType && this.output.header?.(this.#firstType);
    if (header === undefined) throw invalidOption('no message gave the file a schema; name one with toSubject');
    this.#lacksHeader = false;
    await this.spool.write(header);
  }
}

export class PayloadSink extends OutputSink {
  readonly parts: Payloads[] = [];
  #byteLength = 0;

  constructor(
    plan: OutputPlan,
    private readonly limits: Limits,
    private readonly signal?: Cancellation,
  ) {
    super(plan, { format: plan.format.codec, layout: 'payloads', isFramed: isFramed(plan.framing) });
  }

  receive(output: Output, _pass: PassResult): void {
    this.#byteLength += output.bytes.length;
    requireRoomInMemory(this.#byteLength, this.limits, this.signal);
    this.parts.push(output);
  }
}

/** A list of payloads cannot be spooled, so it may take as much memory as a block. */
export function requireRoomInMemory(byteLength: number, limits: Limits, signal?: Cancellation): void {
  if (byteLength > limits.maxBlockBytes) throw limitExceeded('the list of output payloads', 'maxBlockBytes', limits);
  signal?.reserveUpTo?.(byteLength);
}
