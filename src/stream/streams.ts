import type { Logger } from 'pino';
import type { Metric } from '../base/metrics.js';
import { STREAM_STATES, STREAM_TOTALS, type StreamStatus, type Streams } from '../gateway/stream-contract.js';
import type { Catalog } from '../store/catalog/catalog.js';
import { SOURCES } from './sources.js';
import { Stream, type StreamPlan } from './stream.js';

const PAUSE_POLL_MS = 1000;

const metricName = (field: string): string => `stream_${field.replace(/[A-Z]/g, '_$&').toLowerCase()}`;

/** Runs a gateway's streams. A pause is kept in the catalog, so it holds for all replicas and across restarts. */
export class RunningStreams implements Streams {
  private readonly streams = new Map<string, Stream>();
  private readonly runs = new Map<string, Promise<void>>();
  private timer?: NodeJS.Timeout;
  private closed = false;

  constructor(
    plans: readonly Pick<StreamPlan, 'name' | 'source' | 'destination'>[],
    private readonly catalog: Catalog,
    private readonly log: Logger,
  ) {
    for (const plan of plans) {
      const warn: StreamPlan['warn'] = (message, err) => log.warn({ stream: plan.name, err }, message);
      this.streams.set(plan.name, new Stream({ ...plan, waitsForSetup: true, warn }));
    }
  }

  async start(): Promise<void> {
    if (this.streams.size === 0) return;
    await this.followPauses();
    for (const [name, stream] of this.streams) this.run(name, stream);
    // While the catalog is away, each stream says so itself.
    if (this.catalog.shared) this.timer = setInterval(() => this.followPauses().catch(() => {}), PAUSE_POLL_MS);
  }

  list(): StreamStatus[] {
    return Array.from(this.streams.values(), (stream) => stream.status());
  }

  async setPaused(name: string, paused: boolean): Promise<void> {
    const { db } = this.catalog;
    const pause = db.insertInto('stream_pauses').values({ name });
    if (paused) await pause.onConflict((conflict) => conflict.doNothing()).execute();
    else await db.deleteFrom('stream_pauses').where('name', '=', name).execute();
    const stream = this.streams.get(name);
    await stream?.setPaused(paused);
    if (stream && !paused) this.run(name, stream);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.timer);
    for (const stream of this.streams.values()) stream.stop();
    await Promise.all(this.runs.values());
  }

  metrics(): Metric[] {
    const each =
      (field: string): Metric['collect'] =>
      () =>
        this.list().flatMap(({ name, [field]: value }) =>
          typeof value === 'number' ? { value, labels: { stream: name } } : [],
        );
    const counters = Object.entries(STREAM_TOTALS).map(([total, help]): Metric => {
      return { name: `${metricName(total)}_total`, help, type: 'counter', collect: each(total) };
    });
    const gauges = SOURCES.flatMap(({ statusFields = {} }) => Object.entries(statusFields)).map(
      ([field, help]): Metric => ({ name: metricName(field), help, type: 'gauge', collect: each(field) }),
    );
    const states: Metric['collect'] = () =>
      this.list().flatMap(({ name, state: current }) =>
        STREAM_STATES.map((state) => ({ value: Number(state === current), labels: { stream: name, state } })),
      );
    return [
      ...counters,
      ...gauges,
      { name: 'stream_lag', help: 'Messages or files that wait', type: 'gauge', collect: each('lag') },
      { name: 'stream_state', help: '1 for the state that a stream is in', type: 'gauge', collect: states },
    ];
  }

  private run(name: string, stream: Stream): void {
    if (this.closed || this.runs.has(name)) return;
    const run = stream
      .run()
      .catch((err) => this.log.error({ stream: name, err }, 'the stream has failed; its status says why'))
      .finally(() => this.runs.delete(name));
    this.runs.set(name, run);
  }

  private async followPauses(): Promise<void> {
    const rows = await this.catalog.db.selectFrom('stream_pauses').select('name').execute();
    for (const [name, stream] of this.streams) void stream.setPaused(rows.some((row) => row.name === name));
  }
}
