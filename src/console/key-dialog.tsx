import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { apiKey, KEY_NEEDED, setApiKey } from './api.js';
import { useWindowEvent } from './hooks.js';
import { refresh } from './load.js';
import { Button, Field } from './widgets.js';

/** The button for the API key, and the dialog that opens by itself when the gateway refuses a request. */
export function KeyDialog(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [key, setKey] = useState(apiKey);
  const [wasRefused, setRefused] = useState(false);
  useWindowEvent(KEY_NEEDED, () => {
    if (wasRefused) return;
    setRefused(true);
    dialog.current?.showModal();
  });

  function save(): void {
    setApiKey(key.trim());
    setRefused(false);
    refresh();
  }

  return (
    <>
      <Button label="API key" class="quiet" onClick={() => dialog.current?.showModal()} />
      <dialog ref={dialog} aria-label="API key">
        <form method="dialog" class="stack" onSubmit={save}>
          <h2>API key</h2>
          {wasRefused && (
            <p class="notice bad">{apiKey() ? 'The gateway refused this key.' : 'This gateway needs a key.'}</p>
          )}
          <Field label="Key or token">
            <input
              type="password"
              autocomplete="off"
              pattern="[ -~]*"
              value={key}
              onInput={(event) => setKey(event.currentTarget.value)}
            />
          </Field>
          <p class="muted">It is kept until this tab closes.</p>
          <div class="row">
            <button type="submit" class="primary">
              Use key
            </button>
            <Button label="Cancel" onClick={() => dialog.current?.close()} />
          </div>
        </form>
      </dialog>
    </>
  );
}
