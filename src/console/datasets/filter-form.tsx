import type { ComponentChildren, VNode } from 'preact';
import { useDraft } from '../drafts.js';
import { refresh } from '../load.js';
import { changeView, currentView } from '../route.js';

interface Props {
  dataset: string;
  /** The part of the view that holds the filter. */
  name: string;
  placeholder: string;
  /** Called when the filter is edited or applied. */
  onChange(): void;
  /** Buttons that act on what the filter shows. They wait while another is typed but not applied. */
  children?: ComponentChildren;
}

export function FilterForm({ dataset, name, placeholder, onChange, children }: Props): VNode {
  const applied = currentView()[name] ?? '';
  const [typed = applied, keep] = useDraft<string>(JSON.stringify([dataset, name, applied]));

  function apply(event: Event): void {
    event.preventDefault();
    keep(undefined);
    onChange();
    changeView({ name: dataset, [name]: typed.trim() });
    refresh();
  }

  return (
    <form class="row" onSubmit={apply}>
      <input
        type="text"
        class="filter"
        aria-label="Filter"
        placeholder={placeholder}
        spellcheck={false}
        value={typed}
        onInput={(event) => {
          keep(event.currentTarget.value);
          onChange();
        }}
      />
      <button type="submit">Apply</button>
      <fieldset class="row" disabled={typed.trim() !== applied}>
        {children}
      </fieldset>
    </form>
  );
}
