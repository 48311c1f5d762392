import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { stringifyJson } from '../../client/index.js';
import { api, dataOf } from '../api.js';
import { formatBytes, formatCount } from '../format.js';
import { useLoad } from '../hooks.js';
import { NameList } from '../name-list.js';
import { linkTo } from '../route.js';
import { Button, Code, Empty, Failure, Stats, Table, Tabs } from '../widgets.js';
import { DeadLetters } from './dead-letters.js';
import { PartitionChart } from './partition-chart.js';
import { Preview } from './preview.js';
import { SparkRecipe } from './spark-recipe.js';

const TABS = ['Preview', 'Files', 'Dead letters', 'Schema'] as const;

export function DatasetsPage({ name }: { name?: string }): VNode {
  const { data: datasets, error } = useLoad(() => dataOf(api.GET('/v1/datasets')), []);
  if (!datasets) return <Failure error={error} />;
  const current = name ?? datasets[0]?.name;
  if (current === undefined) {
    return (
      <Empty title="No datasets yet">
        <p>A dataset is a folder of partitioned Avro files. The first write makes one:</p>
        <Code
          text={`curl '${location.origin}/v1/datasets/sales/records?inferSchema=true' \\\n  -H 'Content-Type: text/csv' --data-binary @sales.csv`}
        />
      </Empty>
    );
  }
  const entries = datasets.map(({ name, subject }) => ({ name, detail: subject }));
  return (
    <div class="with-names">
      <NameList page="datasets" placeholder="Search datasets" entries={entries} current={current} />
      <DatasetView key={current} name={current} />
    </div>
  );
}

function DatasetView({ name }: { name: string }): VNode {
  const [tab, setTab] = useState<(typeof TABS)[number]>('Preview');
  const [refreshes, setRefreshes] = useState(0);
  const { data, error } = useLoad(
    () => dataOf(api.GET('/v1/datasets/{name}', { params: { path: { name } } })),
    [refreshes],
  );
  if (!data) return <Failure error={error} />;
  return (
    <div class="stack">
      <section class="card stack">
        <div class="row">
          <h2>{name}</h2>
          {data.subject !== undefined && (
            <a class="chip" href={linkTo('schemas', data.subject)}>
              {data.subject}
            </a>
          )}
          <span class="chip">{data.compression}</span>
          <span class="spacer" />
          <Button label="Refresh" onClick={() => setRefreshes(refreshes + 1)} />
        </div>
        <Stats
          stats={{
            Records: formatCount(data.records),
            'Not yet in files': formatCount(data.pendingRecords),
            Files: formatCount(data.files.length),
            Size: formatBytes(data.bytes),
            'Dead letters': formatCount(data.deadLetters),
          }}
        />
        <PartitionChart partitions={data.partitions} />
      </section>
      <section class="card stack">
        <Tabs names={TABS} current={tab} onChange={setTab} />
        {tab === 'Preview' && <Preview name={name} refreshes={refreshes} />}
        {tab === 'Dead letters' && <DeadLetters key={refreshes} dataset={data} />}
        {tab === 'Files' && data.files.length === 0 && (
          <Empty title="No files yet">
            <p>
              Records are durable at once, and become files when enough have gathered or time is up. To seal them now:
            </p>
            <Code text={`curl -X POST ${location.origin}/v1/datasets/${encodeURIComponent(name)}/flush`} />
          </Empty>
        )}
        {tab === 'Files' && data.files.length > 0 && (
          <Table
            header={[`In ${data.location}`, 'Records', 'Size']}
            numeric={[1, 2]}
            items={data.files}
            cells={({ path, records, bytes }) => [
              path,
              records === undefined ? '?' : formatCount(records),
              formatBytes(bytes),
            ]}
          />
        )}
        {tab === 'Schema' && data.sparkDdl !== undefined && (
          <>
            <h3>For Spark</h3>
            <SparkRecipe dataset={data} />
            <h3>Avro</h3>
          </>
        )}
        {tab === 'Schema' && <Code text={stringifyJson(data.schema, 2)} />}
      </section>
    </div>
  );
}
