import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Schemas } from '../../client/index.js';
import { api, dataOf } from '../api.js';
import { useAction } from '../hooks.js';
import { prettyJson } from '../pretty-json.js';
import { TYPE_NAMES } from '../subjects.js';
import { Button, Failure, Field, Select } from '../widgets.js';
import { Diff } from './diff.js';

const REASON = /^\{errorType:'[^']*', description:'(.*?)', additionalInfo:'(.*)'\}$/s;
/** The registry's messages also repeat the old schema and the level, which the page shows anyway. */
const ASIDE = /^\{(oldSchema|validateFields|compatibility)/;

interface Props {
  /** Absent for a new subject. */
  latest?: Schemas['RegisteredSchema'];
  onRegistered(subject: string): void;
}

/** A schema is registered only after its verdict has been seen. */
export function Editor({ latest, onRegistered }: Props): VNode {
  const [form, setForm] = useState({
    subject: latest?.subject ?? '',
    schemaType: (latest?.schemaType ?? 'AVRO') as string,
    schema: prettyJson(latest?.schema ?? ''),
  });
  const [checked, setChecked] = useState<{ form: object; verdict: Schemas['CompatibilityVerdict'] }>();
  const action = useAction();
  const { subject, schemaType, schema } = form;
  const verdict = checked?.form === form ? checked.verdict : undefined;
  const path = { subject: subject.trim() };
  const body = { schemaType, schema, references: latest?.references };

  async function check(): Promise<void> {
    const params = { path, query: { verbose: true } };
    setChecked({
      form,
      verdict: await dataOf(api.POST('/compatibility/subjects/{subject}/versions', { params, body })),
    });
  }

  async function register(): Promise<void> {
    await dataOf(api.POST('/subjects/{subject}/versions', { params: { path }, body }));
    onRegistered(path.subject);
  }

  return (
    <div class="stack">
      {!latest && (
        <div class="row">
          <Field label="Subject">
            <input
              type="text"
              placeholder="orders-value"
              value={subject}
              onInput={(event) => setForm({ ...form, subject: event.currentTarget.value })}
            />
          </Field>
          <Select
            label="Format"
            value={schemaType}
            options={Object.entries(TYPE_NAMES)}
            onChange={(schemaType) => setForm({ ...form, schemaType })}
          />
        </div>
      )}
      <textarea
        class="tall"
        aria-label="Schema text"
        spellcheck={false}
        value={schema}
        onInput={(event) => setForm({ ...form, schema: event.currentTarget.value })}
      />
      <div class="row">
        <Button
          label="Check compatibility"
          disabled={!path.subject || !schema.trim()}
          onClick={() => action.run(check)}
        />
        <Button
          label="Register"
          class="primary"
          disabled={!verdict?.is_compatible || action.isBusy}
          onClick={() => action.run(register)}
        />
      </div>
      <Failure error={action.error} />
      {verdict && (
        <div class={`notice ${verdict.is_compatible ? 'good' : 'bad'}`} role="status">
          <strong>{verdict.is_compatible ? 'Compatible.' : 'Not compatible.'}</strong>
          {verdict.is_compatible && ' It can be registered.'}
          <ul>
            {verdict.messages?.map((message) => !ASIDE.test(message) && <li>{message.replace(REASON, '$1; $2')}</li>)}
          </ul>
        </div>
      )}
      {verdict && latest && <Diff before={latest.schema} after={schema} />}
    </div>
  );
}
