import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatBytes } from '../format.js';
import { useAction, useWindowEvent } from '../hooks.js';
import { Await, useLoad } from '../load.js';
import { loadSubjectNames } from '../subjects.js';
import { Button, CopyButton, Empty } from '../widgets.js';
import { Controls, MoreOptions } from './controls.js';
import { changeDraft, currentDraft, openInInspector } from './draft.js';
import { inspect, sampleText } from './inspection.js';
import { Problem } from './problem.js';
import { curlFor } from './request.js';
import { Result } from './result.js';

const TYPING_PAUSE_MS = 150;

const EXAMPLE = '82 80 80 80 80 80 80 20 06 41 64 61 04 0a 68 65 6c 6c 6f 0a 62 79 74 65 73 00';
const EXAMPLE_SCHEMA = `{"type": "record", "name": "Greeting", "fields": [
  {"name": "id", "type": "long"},
  {"name": "from", "type": "string"},
  {"name": "words", "type": {"type": "array", "items": "string"}}
]}`;

export function InspectPage(): VNode {
  const draft = currentDraft();
  const { text, file, settings } = draft;
  const inputs = [text, file, JSON.stringify(settings)];
  const picker = useRef<HTMLInputElement>(null);
  const message = useRef<HTMLTextAreaElement>(null);
  const sampling = useAction();
  const subjects = useLoad(loadSubjectNames, []).data ?? [];
  const loaded = useLoad((signal) => inspect(draft, signal), inputs, { delayMs: TYPING_PAUSE_MS });
  const isBlank = !file && text.trim() === '';
  const command = loaded.isStale ? undefined : loaded.data?.command;
  useLayoutEffect(sampling.reset, inputs);

  useWindowEvent('dragover', (event: DragEvent) => {
    if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
  });
  useWindowEvent('drop', (event: DragEvent) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    changeDraft({ file });
  });

  async function fillSample(signal: AbortSignal): Promise<void> {
    const subject = settings.schema === undefined ? (settings.subject ?? subjects[0]) : undefined;
    const text = await sampleText({ ...settings, subject });
    if (!signal.aborted) changeDraft({ text, file: undefined, settings: { subject, input: '' } });
  }

  function clear(): void {
    sampling.reset();
    openInInspector('', {});
    // The box is hidden while a file is shown, until the page is drawn again.
    setTimeout(() => message.current?.focus());
  }

  return (
    <div class="stack">
      <section class="card inspect-input" aria-label="Input">
        <div class="stack">
          {file ? (
            <p class="file">
              <strong>{file.name}</strong> <span class="muted">{formatBytes(file.size)}</span>
            </p>
          ) : (
            <textarea
              ref={message}
              aria-label="Message"
              placeholder="Paste JSON, CSV, hex or base64, or drop a file"
              spellcheck={false}
              value={text}
              onInput={(event) => changeDraft({ text: event.currentTarget.value })}
            />
          )}
          <div class="row">
            <Button label="Open a file" onClick={() => picker.current?.click()} />
            <Button
              label="Fill in a sample"
              disabled={settings.schema === undefined ? subjects.length === 0 : settings.schema.trim() === ''}
              onClick={() => sampling.run(fillSample)}
            />
            <CopyButton label="Copy as curl" disabled={!command} text={() => (command ? curlFor(command) : '')} />
            <Button label="Clear" class="quiet" onClick={clear} />
            <input
              ref={picker}
              type="file"
              hidden
              onChange={({ currentTarget }) => {
                changeDraft({ file: currentTarget.files?.[0] });
                currentTarget.value = '';
              }}
            />
          </div>
        </div>
        <Controls settings={settings} subjects={subjects} />
        <MoreOptions settings={settings} />
      </section>
      {sampling.error && <Problem detail={sampling.error.message} />}
      {isBlank ? (
        <Empty title="What do these bytes say?">
          <p>
            Paste a message from a log or a topic, or drop a file. Confluent messages, single objects and Avro files
            name their own schema, and one is inferred for JSON and CSV.
          </p>
          <Button
            label="Try an example"
            class="primary"
            onClick={() => openInInspector(EXAMPLE, { schema: EXAMPLE_SCHEMA })}
          />
        </Empty>
      ) : (
        <Await loaded={loaded} failure={({ message }) => <Problem detail={message} />}>
          {(inspection) => inspection && <Result inspection={inspection} />}
        </Await>
      )}
    </div>
  );
}
