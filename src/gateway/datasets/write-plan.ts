/** Keeps how a small write was read, since finding that out costs several times as much as converting its record. */
import type { Cancellation } from '../../base/cancellation.js';
import { after } from '../../base/eager.js';
import { attempt } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { memoized } from '../../base/memoized.js';
import type { PartitionedRecords, PartitionSettings } from '../../pipeline/consumers/partitions.js';
import type { Binding, PassResult } from '../../pipeline/job.js';
import type { BoundConsumers } from '../../pipeline/record-loop.js';
import type { SchemaLookup } from '../../registry/lookup.js';
import { LookupLog } from '../../registry/lookup-log.js';
import type {
  Counts,
  InputContext,
  InputForm,
  Recut,
  ResolvedInput,
  ResolvedSource,
  Segmenter,
} from '../convert/contract.js';
import { consumersOf, feed, feedNow, type Sink } from '../convert/input.js';
import { openInput } from '../convert/open.js';
import type { ConvertOptions } from '../convert/options.js';
import { isSmall } from '../convert/plans.js';
import type { DatasetWrite } from './dataset-write.js';

/** For inputs of one form whose records all have one writer schema. */
interface WritePlan extends Bound {
  form: InputForm;
  isList: boolean;
  recut: Recut;
  lookups: LookupLog;
  /** Those of the last write that used it. */
  consumers?: BoundConsumers;
}

interface Bound {
  source: ResolvedSource;
  binding: Binding;
}

export interface WriteFeed {
  options: ConvertOptions;
  input: ResolvedInput;
  signal: Cancellation | undefined;
  /** Gives a fresh write, and gives up the one before. */
  begin(): Promise<DatasetWrite>;
}

/** The last plan of each caller and set of options. It is held weakly, as a conversion's is. */
const plansOf = memoized((_registry: SchemaLookup) => new WeakMap<ConvertOptions, WeakRef<WritePlan>>());

/** Reads an input into a write. Only frozen options come again, so only with those may it begin a second write. */
export async function feedWrite(context: InputContext, request: WriteFeed): Promise<Counts> {
  const { options, input, signal, begin } = request;
  if (!Object.isFrozen(options) || !isSmall(input)) return feed(context, options, input, [await begin()], signal);
  const plans = plansOf(context.registry);
  const plan = plans.get(options)?.deref();
  const planned = plan && (await feedByPlan(context, request, plan));
  if (planned) return planned;

  const lookups = new LookupLog(context.registry);
  const logged = { ...context, registry: lookups };
  const segmenter = await openInput(logged, options, input);
  const bounds: Bound[] = [];
  const counts = await feed(logged, options, input, [await begin()], signal, noting(segmenter, bounds));
  if (lookups.isRepeatable && segmenter.recut && bounds.length === 1 && counts.rejected === 0) {
    const form = { format: input.format, layout: input.layout };
    plans.set(
      options,
      new WeakRef({ form, isList: 'payloads' in input, recut: segmenter.recut(), lookups, ...(bounds[0] as Bound) }),
    );
  }
  return counts;
}

function noting({ many, segments }: Segmenter, bounds: Bound[]): Segmenter {
  return {
    many,
    segments: (bind) =>
      segments((source) =>
        after(bind(source), (binding) => {
          bounds.push({ source, binding });
          return binding;
        }),
      ),
  };
}

/** Gives nothing if the plan does not fit. A fault in the input's form or schema is then reported in its turn. */
async function feedByPlan(context: InputContext, request: WriteFeed, plan: WritePlan): Promise<Counts | undefined> {
  const { options, input, signal } = request;
  const { form, source, binding } = plan;
  if (form.format !== input.format || form.layout !== input.layout || plan.isList !== 'payloads' in input)
    return undefined;
  const segments = attempt(() => plan.recut(input));
  if (!Array.isArray(segments) || segments.length === 0) return undefined;
  const holds = plan.lookups.holds();
  if (holds !== true && !(await holds)) return undefined;

  const write = await request.begin();
  write.begin(input);
  // The dataset decides anew whether it takes the schema, and how.
  const target = attempt(() => write.target(source));
  if ((target instanceof Promise ? await target.catch(() => {}) : target) !== binding.targets[0]) return undefined;
  signal?.throwIfAborted();
  // A write may have to wait for its spool, so it gets the passes afterwards.
  const passes: PassResult[] = [];
  const receiver: Sink = {
    consumer: write.consumer,
    settings: write.settings,
    target: (found) => write.target(found),
    receive: (_records, pass) => void passes.push(pass),
  };
  const counts = feedNow(consumersFor(plan, write, options, context.limits), options, input, receiver, segments, true);
  for (const pass of counts ? passes : []) await write.receive(pass.results[0] as PartitionedRecords, pass);
  return counts;
}

/** The writes of one second have the same settings, unless they add columns. */
function consumersFor(plan: WritePlan, write: DatasetWrite, options: ConvertOptions, limits: Limits): BoundConsumers {
  const last = plan.consumers?.job.consumers[0]?.settings as PartitionSettings | undefined;
  const { ingestSeconds, timeZone, trailers } = write.settings;
  const isSame = last?.ingestSeconds === ingestSeconds && last.timeZone === timeZone && last.trailers === trailers;
  if (!plan.consumers || !isSame) plan.consumers = consumersOf(options, limits, write);
  return plan.consumers;
}
