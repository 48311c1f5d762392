import type { VNode } from 'preact';
import { api, dataOf } from '../api.js';
import { CodeEditor } from '../code-editor.js';
import { useDraft } from '../drafts.js';
import { counted, formatCount } from '../format.js';
import { useAction } from '../hooks.js';
import { Await, refresh, useLoad } from '../load.js';
import { NameList } from '../name-list.js';
import { RecordTable } from '../record-table.js';
import { currentView } from '../route.js';
import { Button, Failure } from '../widgets.js';
import { download, MAX_ROWS, type QueryPreview, quotedName, runQuery } from './query.js';

export function SqlPage(): VNode {
  const tables = useLoad(() => dataOf(api.GET('/v1/datasets')), []);
  const current = currentView().name ?? tables.data?.[0]?.name;
  return (
    <div class="with-names">
      <div class="stack tables">
        <Await loaded={tables}>
          {(datasets) => (
            <NameList placeholder="Search tables" entries={datasets} current={current}>
              {current === undefined && <p class="muted">Each dataset is a table, and there is none yet.</p>}
              {current !== undefined && <Columns key={current} table={current} />}
            </NameList>
          )}
        </Await>
      </div>
      <Query
        example={current === undefined ? 'SELECT 1 + 1 AS two' : `SELECT * FROM ${quotedName(current)} LIMIT 100`}
      />
    </div>
  );
}

function Columns({ table }: { table: string }): VNode {
  const loaded = useLoad((signal) => runQuery(`DESCRIBE ${quotedName(table)}`, signal), []);
  return (
    <section class="card stack" aria-label="Columns">
      <h3>Columns of {table}</h3>
      <Await loaded={loaded}>
        {({ rows }) => (
          <dl class="columns">
            {rows.map(({ column_name: name, column_type: type }) => (
              <div key={name}>
                <dt>{String(name)}</dt>
                <dd>{String(type)}</dd>
              </div>
            ))}
          </dl>
        )}
      </Await>
    </section>
  );
}

/** The reply to `CREATE TABLE`. */
function isCreation({ rows: [row = {}] }: QueryPreview): boolean {
  return Object.keys(row).join() === 'created,written';
}

/** A statement can create a table, so it runs only when the user asks, and never from an address or on a retry. */
function Query({ example }: { example: string }): VNode {
  const [query = example, keep] = useDraft<string>('query');
  const { run, reset, result, error, isBusy } = useAction<QueryPreview>();

  function start(): void {
    run(async (signal) => {
      const result = await runQuery(query, signal);
      if (isCreation(result)) refresh();
      return result;
    });
  }

  return (
    <section class="card stack query">
      <CodeEditor
        label="Query"
        value={query}
        onText={keep}
        onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && start()}
      />
      <div class="row">
        <Button label="Run" class="primary" disabled={query.trim() === ''} onClick={start} />
        {isBusy && <Button label="Stop" onClick={reset} />}
        <span class="muted">{isBusy ? 'Running…' : "One statement, in DuckDB's dialect. Ctrl+Enter runs it."}</span>
      </div>
      <Failure error={error} />
      {result && <Rows result={result} isStale={result.query !== query} />}
    </section>
  );
}

function Rows({ result, isStale }: { result: QueryPreview; isStale: boolean }): VNode {
  const { query, rows, hasMore } = result;
  const saving = useAction();
  return (
    <div class="stack loaded" aria-busy={isStale}>
      <div class="row">
        <span role="status">
          {hasMore ? `The first ${formatCount(MAX_ROWS)} rows. A download has them all.` : counted(rows.length, 'row')}
        </span>
        <span class="spacer" />
        {saving.isBusy && <Button label="Stop the download" onClick={saving.reset} />}
        {!isCreation(result) && (
          <fieldset class="row" disabled={saving.isBusy || isStale}>
            <Button label="Download CSV" onClick={() => saving.run((signal) => download(query, 'csv', signal))} />
            <Button
              label="Download Parquet"
              onClick={() => saving.run((signal) => download(query, 'parquet', signal))}
            />
          </fieldset>
        )}
      </div>
      <Failure error={saving.error} />
      {rows.length > 0 && <RecordTable rows={rows} />}
    </div>
  );
}
