import { setTimeout as sleep } from 'node:timers/promises';
import { type ErrorCode, GatewayError, isInputFault, SetupError, toGatewayError } from '../base/errors.js';
import { UnfitSchemaError } from '../gateway/datasets/partition-sink.js';
import type { StreamCounts, StreamState, StreamStatus } from '../gateway/stream-contract.js';
import { Attempt, RejectionReasons } from './attempt.js';
import { type Checkpoint, PositionMoved } from './checkpoint.js';
import { describeOrigin, type StreamDestination } from './destination.js';
import { type Delivery, DRAINED, type SourcePlan, type StreamSource } from './source.js';

const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 3000;
const MONITOR_MS = 2000;
const MAX_PAUSE_WAIT_MS = 5000;

/** Faults of the set-up that somebody can fix while a gateway runs. A command reports these and ends. */
const FIXABLE: readonly ErrorCode[] = [
  'subject_not_found',
  'version_not_found',
  'topic_not_found',
  'file_not_found',
  'broker_refused',
];

type Step = 'open' | 'fetch' | 'store' | 'monitor' | 'source';

export interface StreamPlan {
  name: string;
  source: SourcePlan;
  destination: StreamDestination;
  /** Whether it waits for a fixable fault of the set-up, as it does for an outage. */
  waitsForSetup: boolean;
  warn(message: string, error?: GatewayError): void;
}

/** The one ingest loop: fetch, convert, commit records and position together, and only then acknowledge. */
export class Stream {
  readonly reasons = new RejectionReasons();
  private readonly counts: StreamCounts = {
    records: 0,
    deadLetters: 0,
    skipped: 0,
    rescued: 0,
    tombstones: 0,
    duplicates: 0,
    bytes: 0,
    batches: 0,
  };
  private readonly startedAt = new Date().toISOString();
  private readonly stopping = new AbortController();
  private readonly retriedErrors = new Map<Step, GatewayError>();
  private source?: StreamSource;
  private failure?: GatewayError;
  private lastCommitAt?: string;
  private paused = false;
  private idleRounds = 0;
  private ended = false;

  constructor(private readonly plan: StreamPlan) {}

  /** Runs until it is stopped or drained. After a failure it may be run again. */
  async run(): Promise<void> {
    const { source: plan, destination, warn } = this.plan;
    this.failure = undefined;
    this.ended = false;
    try {
      const context = { checkpoint: (name: string) => destination.checkpoint(name), warn, counts: this.counts };
      const source = await this.retrying('open', () => plan.open(context));
      const closing = new AbortController();
      const monitoring = this.keepMonitoring(source, closing.signal);
      let isFailure = true;
      try {
        // The source is opened first, so that `latest` is fixed while a gateway waits for a subject.
        await this.retrying('open', () => destination.checkSetup());
        this.source = source;
        source.hold(this.paused);
        await this.pump(source);
        isFailure = false;
      } finally {
        closing.abort();
        await Promise.all([source.close?.(isFailure), monitoring]);
      }
    } catch (error) {
      if (error === this.stopping.signal.reason) return;
      this.failure = toGatewayError(error);
      throw error;
    } finally {
      this.ended = true;
      this.source = undefined;
      this.retriedErrors.clear();
    }
  }

  /** `run` then stores what was fetched, and ends. It does not wait out an outage: the next run fetches that again. */
  stop(): void {
    this.stopping.abort();
  }

  /** A pause resolves once what was fetched is stored, unless an outage holds that up. */
  async setPaused(paused: boolean): Promise<void> {
    if (paused === this.paused) return;
    this.paused = paused;
    this.source?.hold(paused);
    // The first empty fetch may have begun before the hold.
    const quiet = this.idleRounds + 2;
    const deadline = Date.now() + MAX_PAUSE_WAIT_MS;
    while (this.paused && this.source && this.idleRounds < quiet && Date.now() < deadline) await sleep(10);
  }

  status(): StreamStatus {
    const { name, source, destination } = this.plan;
    // A source knows the cause, where the other steps may see only its effects.
    const [retried] = this.retriedErrors.values();
    const fault = this.retriedErrors.get('source');
    return {
      name,
      source: source.source,
      reads: source.reads,
      dataset: destination.dataset,
      state: this.state,
      error: (this.failure ?? fault ?? retried)?.toProblem(),
      startedAt: this.startedAt,
      lastCommitAt: this.lastCommitAt,
      ...this.counts,
      ...this.source?.status(),
    };
  }

  private get state(): StreamState {
    if (this.ended) return this.failure ? 'failed' : 'stopped';
    if (this.paused) return 'paused';
    if (this.retriedErrors.size > 0) return 'retrying';
    return this.source ? 'running' : 'starting';
  }

  /** It fetches one delivery ahead and no more, which is all the backpressure that it needs. */
  private async pump(source: StreamSource): Promise<void> {
    const fetch = (): ReturnType<StreamSource['fetch']> => {
      if (this.stopping.signal.aborted) return Promise.resolve(DRAINED);
      const fetched = this.retrying(
        'fetch',
        () => source.fetch(),
        () => ending,
      );
      // It is awaited later, and must not count as an unhandled rejection until then.
      fetched.catch(() => {});
      return fetched;
    };
    let ending = false;
    let next = fetch();
    try {
      for (let delivery = await next; delivery !== DRAINED; delivery = await next) {
        next = fetch();
        if (delivery === undefined) this.idleRounds++;
        else if (!(await this.deliverAll([delivery].flat(), source.checkpoint))) {
          await next;
          source.rewind();
          next = fetch();
        }
        this.heed(source.fault);
      }
    } finally {
      ending = true;
      await next.catch(() => {});
    }
  }

  private heed(fault: GatewayError | undefined): void {
    if (!fault) this.retriedErrors.delete('source');
    else if (this.waitsOut(fault)) this.note('source', fault);
    else throw fault;
  }

  /** False if the position had moved, so that some were not stored. */
  private async deliverAll(deliveries: Delivery[], checkpoint: Checkpoint): Promise<boolean> {
    const { destination } = this.plan;
    const storeTogether = destination.storeTogether?.bind(destination, deliveries);
    while (storeTogether && deliveries.length > 1) {
      // Whatever fails here comes up again below, where it is known which file is at fault.
      const attempt = await this.commit(checkpoint, storeTogether).catch((error: unknown) => {
        if (error === this.stopping.signal.reason) throw error;
      });
      if (!attempt) break;
      await this.acknowledge(deliveries.splice(0, attempt.deliveries), attempt);
    }
    for (const delivery of deliveries) if (!(await this.deliver(delivery, checkpoint))) return false;
    return true;
  }

  private async deliver(delivery: Delivery, checkpoint: Checkpoint): Promise<boolean> {
    let attempt: Attempt;
    try {
      attempt = await this.commit(checkpoint, (each) => this.store(delivery, each));
    } catch (error) {
      if (error instanceof PositionMoved) return false;
      // Another file may yet show that the declaration can be met, and so that this one is at fault.
      if (error instanceof SetupError && error.cause instanceof UnfitSchemaError && delivery.postpone?.()) return true;
      throw error;
    }
    await this.acknowledge([delivery], attempt);
    return true;
  }

  private async acknowledge(deliveries: Delivery[], attempt: Attempt): Promise<void> {
    const { counts } = this;
    for (const { problem, count } of attempt.reasons.commonestFirst()) {
      this.reasons.add(problem, count);
      counts.deadLetters += count;
    }
    counts.records += attempt.records;
    counts.skipped += attempt.skipped;
    counts.rescued += attempt.rescued;
    for (const { tombstones = 0, duplicates = 0, bytes } of deliveries) {
      counts.tombstones += tombstones;
      counts.duplicates += duplicates;
      counts.bytes += bytes;
      counts.batches++;
    }
    this.lastCommitAt = new Date().toISOString();
    await Promise.all(deliveries.map((delivery) => delivery.acknowledge()));
  }

  /** Returns the attempt that was committed, which may be one that reported an outage. */
  private commit(checkpoint: Checkpoint, store: (attempt: Attempt) => Promise<void>): Promise<Attempt> {
    let inDoubt: Attempt | undefined;
    return this.retrying('store', async () => {
      const attempt = new Attempt(checkpoint);
      try {
        await store(attempt);
        return attempt;
      } catch (error) {
        if (attempt.moves && this.waitsOut(error)) inDoubt = attempt;
        if (inDoubt && (await inDoubt.wasCommitted())) return inDoubt;
        throw error;
      }
    });
  }

  private async store(delivery: Delivery, attempt: Attempt): Promise<void> {
    const { destination } = this.plan;
    const { rejection } = delivery;
    const count = 'messages' in delivery ? delivery.messages.bounds.length / 2 : 1;
    try {
      await destination.store(delivery, attempt);
    } catch (error) {
      if (!isInputFault(error)) throw error;
      const isFile = 'readFile' in delivery;
      if ((isFile || rejection) && destination.options.mode !== 'FAILFAST') {
        await destination.reject(delivery, attempt, error).finally(() => attempt.reasons.add(error.toProblem(), count));
        return;
      }
      if (!isFile && error.record === undefined) throw error;
      const detail = `${error.detail} (${describeOrigin(delivery, error.record)})`;
      throw new GatewayError(error.code, detail, isFile ? error : { path: error.path, offset: error.offset });
    }
  }

  private async retrying<Result>(step: Step, work: () => Promise<Result>, givesUp = () => false): Promise<Result> {
    const { signal } = this.stopping;
    for (let waitMs = FIRST_RETRY_MS; ; waitMs = Math.min(2 * waitMs, LAST_RETRY_MS)) {
      try {
        const result = await work();
        this.retriedErrors.delete(step);
        return result;
      } catch (error) {
        if (!this.waitsOut(error) || givesUp()) {
          this.retriedErrors.delete(step);
          throw error;
        }
        this.note(step, error);
      }
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }

  private waitsOut(error: unknown): error is GatewayError {
    if (!(error instanceof GatewayError)) return false;
    const isOutage = error.category === 'unavailable' || error.category === 'overloaded';
    // The set-up has been seen to work, so the rights were withdrawn and may be given back.
    const isWithdrawn = error.code === 'broker_refused' && this.counts.batches > 0;
    return isOutage || isWithdrawn || (this.plan.waitsForSetup && FIXABLE.includes(error.code));
  }

  private note(step: Step, error: GatewayError): void {
    const isNew = [...this.retriedErrors.values()].every(({ code }) => code !== error.code);
    if (isNew) this.plan.warn(`${error.message}; it will be tried again`, error);
    this.retriedErrors.set(step, error);
  }

  private async keepMonitoring(source: StreamSource, signal: AbortSignal): Promise<void> {
    while (source.monitor && !signal.aborted) {
      await source.monitor().then(
        () => this.retriedErrors.delete('monitor'),
        (error) => signal.aborted || this.note('monitor', toGatewayError(error)),
      );
      await sleep(MONITOR_MS, undefined, { signal }).catch(() => {});
    }
  }
}
