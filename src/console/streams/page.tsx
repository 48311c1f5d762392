import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Schemas } from '../../client/index.js';
import { api, dataOf } from '../api.js';
import { formatBytes, formatCount, formatTime } from '../format.js';
import { useAction, useLoad } from '../hooks.js';
import { linkTo } from '../route.js';
import { Button, Code, Empty, Failure, Stats, Table } from '../widgets.js';
import { extended, type History } from './history.js';
import { TimeChart } from './time-chart.js';

const POLL_MS = 1000;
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
  const [polls, setPolls] = useState(0);
  const { data: streams, error, isLoading } = useLoad(loadStreams, [polls]);
  useEffect(() => {
    const timer = isLoading ? undefined : setTimeout(() => setPolls(polls + 1), POLL_MS);
    return () => clearTimeout(timer);
  }, [isLoading, polls]);

  if (!streams) return <Failure error={error} />;
  if (streams.length === 0) {
    return (
      <Empty title="No streams yet">
        <p>
          A stream drains Kafka, Pub/Sub or a folder into a dataset. Declare one in a file, and start the gateway with{' '}
          <code>--config serdegate.yaml</code>:
        </p>
        <Code text={EXAMPLE} />
      </Empty>
    );
  }
  return (
    <div class="stack">
      {streams.map((stream) => (
        <StreamCard key={stream.name} stream={stream} onChange={() => setPolls((count) => count + 1)} />
      ))}
    </div>
  );
}

function StreamCard({ stream, onChange }: { stream: Schemas['Stream']; onChange(): void }): VNode {
  const { name, state, source, reads, dataset, error, partitions = [] } = stream;
  const { rate, lag } = histories.get(name) ?? NO_HISTORY;
  const steering = useAction();
  const isHalted = state === 'paused' || state === 'failed';

  async function steer(): Promise<void> {
    const route = isHalted ? '/v1/streams/{name}/resume' : '/v1/streams/{name}/pause';
    await dataOf(api.POST(route, { params: { path: { name } } }));
    onChange();
  }

  return (
    <section class="card stack" aria-label={name}>
      <div class="row">
        <h2>{name}</h2>
        <span class={`chip ${MOODS[state]}`} role="status">
          {state}
        </span>
        <span class="muted route">
          {SOURCES[source] ?? source} <code>{reads}</code>
          {dataset !== undefined && (
            <>
              {' → '}
              <a href={linkTo('datasets', dataset)}>{dataset}</a>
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
      <Failure error={steering.error ?? error?.detail} />
      <div class="charts">
        <TimeChart title="Records a second" points={rate} />
        <TimeChart title={source === 'files' ? 'Lag, in files' : 'Lag, in messages'} points={lag} />
      </div>
      <Stats
        stats={{
          Records: formatCount(stream.records),
          'Dead letters': formatCount(stream.deadLetters),
          Read: formatBytes(stream.bytes),
          'Last stored': stream.lastCommitAt ? formatTime(stream.lastCommitAt) : 'Not yet',
        }}
      />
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
