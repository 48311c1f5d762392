import type { VNode } from 'preact';
import { type Schemas, stringifyJson } from '../../client/index.js';
import { api, dataOf } from '../api.js';
import { byPath, formatBytes, formatCount } from '../format.js';
import { Await, refresh, useLoad } from '../load.js';
import { NameList } from '../name-list.js';
import { changeView, currentTab, currentView, linkTo } from '../route.js';
import { Button, Code, Empty, Stats, Table, Tabs } from '../widgets.js';
import { DeadLetters } from './dead-letters.js';
import { loadDataset } from './describe.js';
import { PartitionChart } from './partition-chart.js';
import { Records } from './records.js';
import { Retention } from './retention.js';
import { SparkRecipe } from './spark-recipe.js';

const TABS = ['Records', 'Files', 'Dead letters', 'Retention', 'Schema'] as const;
const PANELS = { Records, Files, 'Dead letters': DeadLetters, Retention, Schema };

export function DatasetsPage(): VNode {
  return (
    <Await loaded={useLoad(() => dataOf(api.GET('/v1/datasets')), [])}>
      {(datasets) => {
        const current = currentView().name ?? datasets[0]?.name;
        if (current === undefined) return <NoDatasets />;
        const entries = datasets.map(({ name, subject }) => ({ name, detail: subject }));
        return (
          <div class="with-names">
            <NameList placeholder="Search datasets" entries={entries} current={current} />
            <div class="stack">
              <DatasetView key={current} name={current} />
            </div>
          </div>
        );
      }}
    </Await>
  );
}

function NoDatasets(): VNode {
  return (
    <Empty title="No datasets yet">
      <p>A dataset is a folder of partitioned Avro files. The first write makes one:</p>
      <Code
        text={`curl '${location.origin}/v1/datasets/sales/records?inferSchema=true' \\\n  -H 'Content-Type: text/csv' --data-binary @sales.csv`}
      />
    </Empty>
  );
}

function DatasetView({ name }: { name: string }): VNode {
  const tab = currentTab(TABS);
  const Panel = PANELS[tab];
  return (
    <Await loaded={useLoad(() => loadDataset(name), [tab])}>
      {(dataset) => (
        <>
          <Summary dataset={dataset} />
          <section class="card stack">
            <Tabs names={TABS} current={tab} onChange={(tab) => changeView({ name, tab })} />
            <Panel dataset={dataset} />
          </section>
        </>
      )}
    </Await>
  );
}

function Summary({ dataset }: { dataset: Schemas['Dataset'] }): VNode {
  const { name, subject, compression, retain } = dataset;
  return (
    <section class="card stack">
      <div class="row">
        <h2>{name}</h2>
        {subject !== undefined && (
          <a class="chip" href={linkTo('schemas', { name: subject })}>
            {subject}
          </a>
        )}
        <span class="chip">{compression}</span>
        {retain !== undefined && <span class="chip">kept for {retain}</span>}
        <span class="spacer" />
        <a class="button" href={linkTo('sql', { name })}>
          Query
        </a>
        <Button label="Refresh" onClick={refresh} />
      </div>
      <Stats
        stats={{
          Records: formatCount(dataset.records),
          'Not yet in files': formatCount(dataset.pendingRecords),
          Files: formatCount(dataset.files.length),
          Size: formatBytes(dataset.bytes),
          'Dead letters': formatCount(dataset.deadLetters),
        }}
      />
      <PartitionChart partitions={dataset.partitions} />
    </section>
  );
}

function Files({ dataset }: { dataset: Schemas['Dataset'] }): VNode {
  if (dataset.files.length === 0) {
    return (
      <Empty title="No files yet">
        <p>Records are durable at once, and become files when enough have gathered or time is up. To seal them now:</p>
        <Code text={`curl -X POST ${location.origin}/v1/datasets/${encodeURIComponent(dataset.name)}/flush`} />
      </Empty>
    );
  }
  return (
    <Table
      header={[`In ${dataset.location}`, 'Records', 'Size']}
      numeric={[1, 2]}
      items={dataset.files.toSorted(byPath)}
      cells={({ path, records, bytes }) => [
        path,
        records === undefined ? '?' : formatCount(records),
        formatBytes(bytes),
      ]}
    />
  );
}

function Schema({ dataset }: { dataset: Schemas['Dataset'] }): VNode {
  return (
    <>
      {dataset.sparkDdl !== undefined && (
        <>
          <h3>For Spark</h3>
          <SparkRecipe dataset={dataset} />
          <h3>Avro</h3>
        </>
      )}
      <Code text={stringifyJson(dataset.schema, 2)} />
    </>
  );
}
