/** Keeps what a conversion has resolved, since resolving costs several times as much as converting a small record. */
import { isInputFault } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { asBuffer } from '../../pipeline/bytes.js';
import type { Frame } from '../../pipeline/job.js';
import type { BoundConsumers } from '../../pipeline/record-loop.js';
import type { BoundSegment } from '../../pipeline/run.js';
import type { LookupLog } from '../../registry/lookup-log.js';
import type { BodyOutput } from '../formats/format.js';
import type { Body, InputForm, Recut, ResolvedInput } from './contract.js';
import type { ConvertOptions } from './options.js';
import type { RecordPlan } from './record-plan.js';
import type { OutputPlan } from './target.js';

/** A larger input hardly gains, and may belong on another thread. */
const MAX_SMALL_BYTES = 16 * 1024;
/** Inputs with the same options differ in their form, and in the schemas that their messages name. */
const MAX_PLANS = 8;

/** All that one set of options comes to for inputs of one kind. */
export interface Plan {
  form: InputForm;
  recut: Recut;
  consumers: BoundConsumers;
  output: OutputPlan;
  /** Absent for a list of payloads. */
  body: BodyOutput | undefined;
  /** Absent where there is no registry. */
  lookups: LookupLog | undefined;
  /** Present if the input was a body of one record. */
  record: RecordPlan | undefined;
}

interface Match {
  plan: Plan;
  segments: BoundSegment[];
}

interface RecordMatch {
  record: RecordPlan;
  frame: Frame;
  bytes: Buffer;
  lookups: LookupLog | undefined;
}

/** The plans of one set of options, the newest first. */
export class Plans {
  #plans: Plan[] = [];

  /** Finds a plan that can cut the input, which stays as it is. Check its `lookups` before using it. */
  match(input: ResolvedInput): Match | undefined {
    const isList = 'payloads' in input;
    try {
      for (const plan of this.#plans) {
        const { form, body } = plan;
        if (form.format !== input.format || form.layout !== input.layout || isList !== (body === undefined)) continue;
        const segments = plan.recut(input);
        if (segments !== undefined) return { plan, segments };
      }
    } catch (error) {
      // An earlier record may be bad too, so this is reported in its turn when the input is cut with no plan.
      if (!isInputFault(error)) throw error;
    }
    return undefined;
  }

  /** The same for a body that has not been resolved, and may be one record. */
  matchRecord(body: Body, { maxRequestBytes }: Limits): RecordMatch | undefined {
    if (!(body.bytes instanceof Uint8Array) || body.bytes.length >= Math.min(MAX_SMALL_BYTES, maxRequestBytes))
      return undefined;
    const bytes = asBuffer(body.bytes);
    for (const { record, lookups } of this.#plans) {
      const frame = record?.frameOf(body, bytes);
      if (frame !== undefined) return { record: record as RecordPlan, frame, bytes, lookups };
    }
    return undefined;
  }

  add(plan: Plan): void {
    this.#plans = [plan, ...this.#plans.slice(0, MAX_PLANS - 1)];
  }

  drop(plan: Plan): void {
    this.#plans = this.#plans.filter((other) => other !== plan);
  }
}

/** The plans of one converter, and so of one caller. */
export class PlanCache {
  /** Held weakly, so that no plan keeps a schema in memory that the bounded caches have let go. */
  readonly #plans = new WeakMap<ConvertOptions, WeakRef<Plans>>();

  /** Those that have been made for the options. */
  known(options: ConvertOptions): Plans | undefined {
    return this.#plans.get(options)?.deref();
  }

  /** Nothing unless the input is small, nothing is stored, and the options are frozen, as remembered ones are. */
  of(options: ConvertOptions, input: ResolvedInput): Plans | undefined {
    if (!isSmall(input)) return undefined;
    let plans = this.known(options);
    if (plans === undefined && options.dataset === undefined && Object.isFrozen(options)) {
      plans = new Plans();
      this.#plans.set(options, new WeakRef(plans));
    }
    return plans;
  }
}

export function isSmall(input: ResolvedInput): boolean {
  if (!('payloads' in input)) return input.bytes.ended && input.bytes.bytes.length < MAX_SMALL_BYTES;
  const { bytes, bounds, hints } = input.payloads;
  return hints === undefined && bytes.length + bounds.length < MAX_SMALL_BYTES;
}
