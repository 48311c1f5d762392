import { setTimeout as sleep } from 'node:timers/promises';
import { type ErrorCode, GatewayError, isInputFault, toGatewayError } from '../base/errors.js';
import type { WriteReply } from '../dataset/write-contract.js';
import type { StreamCounts, StreamState, StreamStatus } from '../gateway/stream-contract.js';
import { type Checkpoint, PositionMoved } from './checkpoint.js';
import { describeOrigin, type StreamDestination } from './destination.js';
import { type Delivery, DRAINED, type SourcePlan, type StreamSource } from './source.js';

const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 3000;
const SURVEY_MS = 2000;
const MAX_PAUSE_WAIT_MS = 5000;

/** What somebody may put right while a gateway runs. A command reports these and ends. */
const MENDABLE: readonly ErrorCode[] = [
  'subject_not_found',
  'version_not_found',
  'topic_not_found',
  'file_not_found',
  'broker_refused',
];

type Step = 'open' | 'fetch' | 'store' | 'survey';

export interface StreamPlan {
  name: string;
  source: SourcePlan;
  destination: StreamDestination;
  /** Whether it waits for what is mendable, as it does for an outage. */
  patient: boolean;
  warn(message: string, error?: GatewayError): void;
}

/** The one ingest loop: fetch, convert, commit records and position together, and only then acknowledge. */
export class Stream {
  private readonly counts: StreamCounts = {
    records: 0,
    deadLetters: 0,
    tombstones: 0,
    duplicates: 0,
    bytes: 0,
    batches: 0,
  };
  private readonly startedAt = new Date().toISOString();
  private readonly stopping = new AbortController();
  private readonly troubles = new Map<Step, GatewayError>();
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
      const context = { checkpoint: (name: string) => destination.checkpoint(name), warn };
      const source = await this.retrying('open', () => plan.open(context));
      const closing = new AbortController();
      const surveys = this.keepSurveying(source, closing.signal);
      this.source = source;
      source.hold(this.paused);
      let isFailure = true;
      try {
        await this.pump(source);
        isFailure = false;
      } finally {
        closing.abort();
        await Promise.all([source.close(isFailure), surveys]);
      }
    } catch (error) {
      if (error === this.stopping.signal.reason) return;
      this.failure = toGatewayError(error);
      throw error;
    } finally {
      this.ended = true;
      this.source = undefined;
      this.troubles.clear();
    }
  }

  /** `run` then stores what was fetched, and ends. It does not wait out an outage: that much is fetched again. */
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
    const [trouble] = this.troubles.values();
    return {
      name,
      source: source.source,
      reads: source.reads,
      dataset: destination.dataset,
      state: this.state,
      error: (this.failure ?? trouble)?.toProblem(),
      startedAt: this.startedAt,
      lastCommitAt: this.lastCommitAt,
      ...this.counts,
      ...this.source?.status(),
    };
  }

  private get state(): StreamState {
    if (this.ended) return this.failure ? 'failed' : 'stopped';
    if (this.paused) return 'paused';
    if (this.troubles.size > 0) return 'retrying';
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
      // It is awaited in its turn.
      fetched.catch(() => {});
      return fetched;
    };
    let ending = false;
    let next = fetch();
    try {
      for (let delivery = await next; delivery !== DRAINED; delivery = await next) {
        next = fetch();
        if (delivery === undefined) this.idleRounds++;
        else if (!(await this.deliver(delivery, source.checkpoint))) {
          await next;
          source.rewind();
          next = fetch();
        }
      }
    } finally {
      ending = true;
      await next.catch(() => {});
    }
  }

  /** False if the position had moved, so that nothing was stored. */
  private async deliver(delivery: Delivery, checkpoint: Checkpoint): Promise<boolean> {
    let reply: WriteReply;
    try {
      // If a commit that failed has happened after all, the next try finds the position moved.
      reply = await this.retrying('store', () => this.store(delivery, checkpoint));
    } catch (error) {
      if (error instanceof PositionMoved) return false;
      throw error;
    }
    const { counts } = this;
    counts.records += reply.written;
    counts.deadLetters += reply.rejected;
    counts.tombstones += delivery.tombstones ?? 0;
    counts.duplicates += delivery.duplicates ?? 0;
    counts.bytes += delivery.bytes;
    counts.batches++;
    this.lastCommitAt = new Date().toISOString();
    await delivery.acknowledge();
    return true;
  }

  private async store(delivery: Delivery, checkpoint: Checkpoint): Promise<WriteReply> {
    const { destination } = this.plan;
    try {
      return await destination.store(delivery, checkpoint);
    } catch (error) {
      if (!isInputFault(error)) throw error;
      const isFile = 'readFile' in delivery;
      if (isFile && destination.permissive) {
        await destination.refuse(delivery, checkpoint, error);
        return { written: 0, rejected: 1 };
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
        this.troubles.delete(step);
        return result;
      } catch (error) {
        if (!this.waitsOut(error) || givesUp()) {
          this.troubles.delete(step);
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
    return isOutage || (this.plan.patient && MENDABLE.includes(error.code));
  }

  private note(step: Step, error: GatewayError): void {
    const isNews = [...this.troubles.values()].every(({ code }) => code !== error.code);
    if (isNews) this.plan.warn(`${error.message}; it will be tried again`, error);
    this.troubles.set(step, error);
  }

  private async keepSurveying(source: StreamSource, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await source.survey().then(
        () => this.troubles.delete('survey'),
        (error) => signal.aborted || this.note('survey', toGatewayError(error)),
      );
      await sleep(SURVEY_MS, undefined, { signal }).catch(() => {});
    }
  }
}
