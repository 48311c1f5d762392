import type { VNode } from 'preact';
import type { Schemas } from '../../client/index.js';
import { api, dataOf } from '../api.js';
import { useSteps } from '../confirm.js';
import { Await, useLoad } from '../load.js';
import { RecordTable, type Row } from '../record-table.js';
import { currentView } from '../route.js';
import { Button, Empty } from '../widgets.js';
import { proposeDeletion } from './deletion.js';
import { FilterForm } from './filter-form.js';

const ROUTE = '/v1/datasets/{name}/records';
const LIMIT = 50;

export function Records({ dataset: { name } }: { dataset: Schemas['Dataset'] }): VNode {
  const { filter } = currentView();
  const path = { name };
  const steps = useSteps(filter);
  const loaded = useLoad(
    (signal) => dataOf(api.GET(ROUTE, { params: { path, query: { filter, limit: LIMIT } }, signal })) as Promise<Row[]>,
    [filter],
  );
  const remove = (dryRun: boolean): Promise<Schemas['DeleteResult']> =>
    dataOf(api.DELETE(ROUTE, { params: { path, query: { filter, dryRun } } }));
  return (
    <>
      <FilterForm dataset={name} name="filter" placeholder="year = 2026 AND rating >= 4" onChange={steps.reset}>
        <Button
          label="Delete these…"
          title={filter ? undefined : 'Apply a filter first'}
          disabled={!filter || steps.isBusy}
          onClick={() => steps.start(() => proposeDeletion('record', remove))}
        />
      </FilterForm>
      {steps.notice}
      <Await loaded={loaded}>
        {(rows) => (
          <>
            {rows.length > 0 && <RecordTable rows={rows} />}
            {rows.length === LIMIT && <p class="muted">These are the first {LIMIT}. A filter finds others.</p>}
            {rows.length === 0 && (
              <Empty title={filter ? 'No record matches' : 'No records yet'}>
                <p>{filter ? 'Loosen the filter, or clear it.' : `Post some to /v1/datasets/${name}/records.`}</p>
              </Empty>
            )}
          </>
        )}
      </Await>
    </>
  );
}
