import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { formatBytes } from '../format.js';
import { useAction, useLoad, useWindowEvent } from '../hooks.js';
import { loadSubjects } from '../subjects.js';
import { Button, CopyButton, Empty, Failure } from '../widgets.js';
import { Controls } from './controls.js';
import { BLANK, type InspectDraft, kept } from './draft.js';
import { inspect, sampleText } from './request.js';
import { Result } from './result.js';

const TYPING_PAUSE_MS = 150;

const EXAMPLE: Partial<InspectDraft> = {
  text: '82 80 80 80 80 80 80 20 06 41 64 61 04 0a 68 65 6c 6c 6f 0a 62 79 74 65 73 00',
  schema: `{"type": "record", "name": "Greeting", "fields": [
  {"name": "id", "type": "long"},
  {"name": "from", "type": "string"},
  {"name": "words", "type": {"type": "array", "items": "string"}}
]}`,
};

export function InspectPage(): VNode {
  const [draft, setDraft] = useState(kept.draft);
  const picker = useRef<HTMLInputElement>(null);
  const sampling = useAction();
  const subjects = useLoad(loadSubjects, []).data ?? [];
  const { data, error, isLoading } = useLoad(() => inspect(draft), [draft], TYPING_PAUSE_MS);
  const isBlank = !draft.file && draft.text.trim() === '';

  function change(changes: Partial<InspectDraft>): void {
    kept.draft = { ...kept.draft, ...changes };
    setDraft(kept.draft);
  }
  const clear = (changes: Partial<InspectDraft>): void =>
    change({ ...BLANK, file: undefined, schema: undefined, ...changes });

  useWindowEvent('dragover', (event: DragEvent) => {
    if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
  });
  useWindowEvent('drop', (event: DragEvent) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    change({ file });
  });

  async function fillSample(): Promise<void> {
    const subject = draft.subject || (draft.schema === undefined ? (subjects[0]?.name ?? '') : '');
    change({ subject, file: undefined, notation: '', text: await sampleText({ ...draft, subject }) });
  }

  return (
    <div class="stack">
      <section class="card inspect-input" aria-label="Input">
        <div class="stack">
          {draft.file ? (
            <p class="file">
              <strong>{draft.file.name}</strong> <span class="muted">{formatBytes(draft.file.size)}</span>
            </p>
          ) : (
            <textarea
              aria-label="Message"
              placeholder="Paste JSON, hex or base64, or drop a file"
              spellcheck={false}
              value={draft.text}
              onInput={(event) => change({ text: event.currentTarget.value })}
            />
          )}
          <div class="row">
            <Button label="Open a file" onClick={() => picker.current?.click()} />
            <Button
              label="Fill in a sample"
              disabled={draft.schema === undefined ? subjects.length === 0 : draft.schema.trim() === ''}
              onClick={() => sampling.run(fillSample)}
            />
            {data?.curl && <CopyButton label="Copy as curl" text={() => data.curl ?? ''} />}
            {!isBlank && <Button label="Clear" class="quiet" onClick={() => clear({})} />}
            <input
              ref={picker}
              type="file"
              hidden
              onChange={({ currentTarget }) => {
                change({ file: currentTarget.files?.[0] });
                currentTarget.value = '';
              }}
            />
          </div>
        </div>
        <Controls draft={draft} subjects={subjects} onChange={change} />
      </section>
      <Failure error={sampling.error ?? error} />
      <div aria-busy={isLoading}>
        {isBlank && (
          <Empty title="What do these bytes say?">
            <p>
              Paste a message from a log or a topic, or drop an Avro file. Confluent messages, single objects and
              container files name their own schema.
            </p>
            <Button label="Try an example" class="primary" onClick={() => clear(EXAMPLE)} />
          </Empty>
        )}
        {!isBlank && data?.needsSchema && (
          <Empty title="Choose a schema">
            <p>Text does not name its schema. Pick a subject above, or paste a schema, to see the bytes it becomes.</p>
          </Empty>
        )}
        {!isBlank && data?.explanation && <Result explanation={data.explanation} encoded={data.encoded} />}
      </div>
    </div>
  );
}
