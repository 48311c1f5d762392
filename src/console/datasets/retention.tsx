import type { VNode } from 'preact';
import type { Schemas } from '../../client/index.js';
import { api, dataOf } from '../api.js';
import { type ConfirmStep, useSteps } from '../confirm.js';
import { useDraft } from '../drafts.js';
import { Button, Select, TextField } from '../widgets.js';
import { deletedText } from './deletion.js';
import { columnsOf } from './describe.js';

interface Rule {
  retain: string;
  retainBy: string;
}

export function Retention({ dataset }: { dataset: Schemas['Dataset'] }): VNode {
  const { name } = dataset;
  const params = { path: { name } };
  const times = columnsOf(dataset).flatMap(({ name, type }) => (/^date$|timestamp/.test(type) ? name : []));
  const columns = [...new Set([dataset.retainBy ?? [], times].flat())];
  const [typed, keep] = useDraft<Rule>(`retention ${name}`);
  const rule = typed ?? { retain: dataset.retain ?? '', retainBy: columns[0] ?? '' };
  const steps = useSteps(typed && JSON.stringify(typed));

  async function save(body: Schemas['DatasetChanges'], text: string): Promise<ConfirmStep> {
    await dataOf(api.PATCH('/v1/datasets/{name}', { params, body }));
    return { text };
  }
  const proposeRule = async (): Promise<ConfirmStep> => ({
    text: `Records whose ${rule.retainBy} is more than ${rule.retain} ago will be deleted, those already stored too. It cannot be undone.`,
    next: { label: 'Set retention', run: () => save(rule, 'Retention is set.') },
  });
  const keepAll = (): Promise<ConfirmStep> => save({ retain: null, retainBy: null }, 'Retention is removed.');
  const expire = async (): Promise<ConfirmStep> => ({
    text: deletedText(await dataOf(api.POST('/v1/datasets/{name}/expire', { params })), 'record', 'Deleted'),
  });

  return (
    <>
      <p>
        {dataset.retain === undefined
          ? 'Records are kept until they are deleted.'
          : `Records are kept for ${dataset.retain} from their ${dataset.retainBy}, and dead letters for as long from their rejection.`}
        {columns.length === 0 && ' Retention counts from a date or timestamp column, and this dataset has none.'}
      </p>
      {columns.length > 0 && (
        <fieldset class="row bottom" disabled={steps.isBusy}>
          <TextField
            label="Keep for"
            placeholder="30d"
            size={8}
            value={rule.retain}
            onText={(retain) => keep({ ...rule, retain })}
          />
          <Select
            label="Counted from"
            value={rule.retainBy}
            options={columns.map((column) => [column, column])}
            onChange={(retainBy) => keep({ ...rule, retainBy })}
          />
          <Button label="Save…" disabled={rule.retain.trim() === ''} onClick={() => steps.start(proposeRule)} />
          <span class="spacer" />
          {dataset.retain !== undefined && <Button label="Expire now" onClick={() => steps.start(expire)} />}
          {dataset.retain !== undefined && <Button label="Keep everything" onClick={() => steps.start(keepAll)} />}
        </fieldset>
      )}
      {steps.notice}
    </>
  );
}
