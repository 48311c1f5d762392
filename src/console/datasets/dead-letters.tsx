import type { VNode } from 'preact';
import type { Schemas } from '../../client/index.js';
import { api, dataOf } from '../api.js';
import { type ConfirmStep, useSteps } from '../confirm.js';
import { counted, formatTime, fromBase64, printableText, shortened } from '../format.js';
import { useAction } from '../hooks.js';
import { Await, useLoad } from '../load.js';
import { currentView } from '../route.js';
import { Button, Empty, Failure, Table } from '../widgets.js';
import { proposeDeletion } from './deletion.js';
import { FilterForm } from './filter-form.js';
import { inspectLetter, type ListedLetter } from './inspect-letter.js';

const ROUTE = '/v1/datasets/{name}/dead-letters';
const COLUMNS = 'rejectedAt,origin,reason,path,payload,reading';
const LIMIT = 100;
/** Only a deletion with a filter replies with its count. */
const EVERY_LETTER = 'rejectedAt IS NOT NULL';

export function DeadLetters({ dataset }: { dataset: Schemas['Dataset'] }): VNode {
  const { letters: filter } = currentView();
  const path = { name: dataset.name };
  const steps = useSteps(filter);
  const opening = useAction();
  const loaded = useLoad(
    (signal) => {
      const query = { filter, columns: COLUMNS, limit: LIMIT };
      return dataOf(api.GET(ROUTE, { params: { path, query }, signal })) as Promise<ListedLetter[]>;
    },
    [filter],
  );
  const isIdle = !steps.isBusy && !!loaded.data?.length;

  const remove = (dryRun: boolean): Promise<Schemas['DeleteResult']> =>
    dataOf(api.DELETE(ROUTE, { params: { path, query: { filter: filter ?? EVERY_LETTER, dryRun } } }));

  async function replay(): Promise<ConfirmStep> {
    const reply = await dataOf(api.POST(`${ROUTE}/replay`, { params: { path, query: { filter } } }));
    const { written, rejected, skipped = 0, erased = 0 } = reply;
    const removed = counted(skipped + erased, 'dead letter');
    const rest = skipped + erased > 0 ? ` Removed ${removed} that “where” or an earlier deletion rules out.` : '';
    return {
      text: `Wrote ${counted(written, 'record')}, and rejected ${counted(rejected, 'dead letter')} again.${rest}`,
    };
  }

  return (
    <>
      <FilterForm dataset={dataset.name} name="letters" placeholder="code = 'type_mismatch'" onChange={steps.reset}>
        <Button
          label={filter ? 'Replay these' : 'Replay all'}
          title="Writes them again, by the subject's latest version"
          disabled={!isIdle}
          onClick={() => steps.start(replay)}
        />
        <Button
          label={filter ? 'Delete these…' : 'Delete all…'}
          disabled={!isIdle}
          onClick={() => steps.start(() => proposeDeletion('dead letter', remove))}
        />
      </FilterForm>
      {steps.notice}
      <Failure error={opening.error} />
      <Await loaded={loaded}>
        {(letters) => (
          <>
            {letters.length === 0 && (
              <Empty title={filter ? 'No dead letter matches' : 'No dead letters'}>
                <p>
                  Under <code>mode=PERMISSIVE</code>, which streams use, a bad record is kept here with its reason.
                </p>
              </Empty>
            )}
            {letters.length > 0 && (
              <Table
                header={['Reason and payload', 'Origin', 'Rejected', '']}
                items={letters}
                cells={(letter) => [
                  <span key="reason" class="prose">
                    {letter.path && <strong>{letter.path}: </strong>}
                    {letter.reason}
                    <br />
                    <code class="muted">{shortened(printableText(fromBase64(letter.payload)) ?? letter.payload)}</code>
                  </span>,
                  Object.values(letter.origin).join(' '),
                  formatTime(letter.rejectedAt),
                  letter.payload !== '' && (
                    <Button label="Inspect" onClick={() => opening.run(() => inspectLetter(letter, dataset))} />
                  ),
                ]}
              />
            )}
            {letters.length === LIMIT && <p class="muted">These are the oldest {LIMIT}. A filter finds others.</p>}
          </>
        )}
      </Await>
    </>
  );
}
