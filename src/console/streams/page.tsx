import type { VNode } from 'preact';
import type { Schemas } from '../../client/index.js';
import { api, dataOf, unlessMissing } from '../api.js';
import { loadDataset } from '../datasets/describe.js';
import { formatBytes, formatCount, formatTime } from '../format.js';
import { useAction } from '../hooks.js';
import { Await, refresh, useLoad } from '../load.js';
import { linkTo } from '../route.js';
import { Button, Code, Empty, Failure, Stats, Table } from '../widgets.js';
import { extended, type History } from './history.js';
import { TimeChart } from './time-chart.js';

const POLL_MS = 1000;
const DATASET_POLL_MS = 5000;
const NO_RECORDS = { records: 0, deadLetters: 0 };
const NO_HISTORY: History = { rate: [], lag: [] };
const SOURCES: Record<string, string> = { kafka: 'Kafka', pubsub: 'Pub/Sub', files: 'Folder' };
const MOODS = { running: 'good', failed: 'bad', retrying: 'warn', starting: '', paused: 'warn', stopped: '' };

const EXAMPLE = `streams:
  reviews:
    kafka:
      bootstrapServers: broker:9092
      subscribe: reviews
    subject: review
    dataset: reviews`;

/** They outlast a visit to another page. */
const histories = new Map<string, History>();

async function loadStreams(): Promise<Schemas['Stream'][]> {
  const streams = await dataOf(api.GET('/v1/streams'));
  for (const stream of streams) {
    histories.set(stream.name, extended(histories.get(stream.name) ?? NO_HISTORY, stream, Date.now()));
  }
  return streams;
}

export function StreamsPage(): VNode {
  const loaded = useLoad(loadStreams, [], { everyMs: POLL_MS });
  const isSilent = loaded.isSlow || loaded.error !== undefined;
  return (
    <Await loaded={loaded}>
      {(streams) => (
        <>
          {streams.map((stream) => (
            <StreamCard key={stream.name} stream={stream} isSilent={isSilent} />
          ))}
          {streams.length === 0 && (
            <Empty title="No streams yet">
              <p>
                A stream drains Kafka, Pub/Sub or a folder into a dataset. Declare one in a file, and start the gateway
                with <code>--config serdegate.yaml</code>:
              </p>
              <Code text={EXAMPLE} />
            </Empty>
          )}
        </>
      )}
    </Await>
  );
}

/** A stream counts from its own start, so what it stored before a restart shows only in its dataset. */
function Totals({ stream }: { stream: Schemas['Stream'] }): VNode {
  const hasStored = stream.lastCommitAt !== undefined;
  // A stream's dataset is made by its first write.
  const load = async (): Promise<typeof NO_RECORDS> => (await unlessMissing(loadDataset(stream.dataset))) ?? NO_RECORDS;
  const { data: stored } = useLoad(load, [hasStored], { everyMs: DATASET_POLL_MS });
  return (
    <div class="charts">
      <div>
        <h3>In the dataset</h3>
        <Stats
          stats={{
            Records: stored ? formatCount(stored.records) : '–',
            'Dead letters': stored ? formatCount(stored.deadLetters) : '–',
          }}
        />
      </div>
      <div>
        <h3>Since the start, {formatTime(stream.startedAt)}</h3>
        <Stats
          stats={{
            Stored: formatCount(stream.records),
            Rejected: formatCount(stream.deadLetters),
            ...(stream.skipped > 0 && { Skipped: formatCount(stream.skipped) }),
            Read: formatBytes(stream.bytes),
            ...(stream.lastCommitAt && { 'Last stored': formatTime(stream.lastCommitAt) }),
          }}
        />
      </div>
    </div>
  );
}

/** `isSilent`: the gateway has stopped answering, so the stream's last state may no longer hold. */
function StreamCard({ stream, isSilent }: { stream: Schemas['Stream']; isSilent: boolean }): VNode {
  const { name, state, source, reads, dataset, error, partitions = [] } = stream;
  const { rate, lag } = histories.get(name) ?? NO_HISTORY;
  const steering = useAction();
  const isHalted = state === 'paused' || state === 'failed';

  async function steer(): Promise<void> {
    const route = isHalted ? '/v1/streams/{name}/resume' : '/v1/streams/{name}/pause';
    await dataOf(api.POST(route, { params: { path: { name } } }));
    refresh();
  }

  return (
    <section class="card stack" aria-label={name}>
      <div class="row">
        <h2>{name}</h2>
        <span class={`chip ${isSilent ? '' : MOODS[state]}`} role="status">
          {isSilent ? 'unknown' : state}
        </span>
        <span class="muted route">
          {SOURCES[source] ?? source} <code>{reads}</code>
          {dataset !== undefined && (
            <>
              {' → '}
              <a href={linkTo('datasets', { name: dataset })}>{dataset}</a>
            </>
          )}
        </span>
        <span class="spacer" />
        <Button
          label={isHalted ? 'Resume' : 'Pause'}
          class={isHalted ? 'primary' : undefined}
          onClick={() => steering.run(steer)}
        />
      </div>
      <Failure error={steering.error ?? (error && { message: error.detail })} />
      <div class="charts">
        <TimeChart title="Records a second" points={rate} />
        <TimeChart title={source === 'files' ? 'Lag, in files' : 'Lag, in messages'} points={lag} />
      </div>
      <Totals stream={stream} />
      {partitions.length > 0 && (
        <details>
          <summary>Partitions</summary>
          <Table
            header={['Topic', 'Partition', 'Offset', 'Lag']}
            numeric={[1, 2, 3]}
            items={partitions}
            cells={({ topic, partition, offset, lag }) => [
              topic,
              partition,
              String(offset),
              lag === undefined ? '–' : formatCount(lag),
            ]}
          />
        </details>
      )}
    </section>
  );
}
