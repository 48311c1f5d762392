import type { ComponentChildren, VNode } from 'preact';
import { formatCount } from './format.js';
import { changeView, currentPage, currentView, linkTo } from './route.js';

const MAX_SHOWN = 200;

export interface Entry {
  name: string;
  detail?: string;
  /** Searched as well as the name. */
  content?: string;
}

interface Props {
  placeholder: string;
  entries: Entry[];
  current: string | undefined;
  children?: ComponentChildren;
}

/** The side bar of a page: names to search and to open. */
export function NameList({ placeholder, entries, current, children }: Props): VNode {
  const { search = '' } = currentView();
  const words = search.toLowerCase().split(/\s+/);
  const found = entries.filter(({ name, content = '' }) => {
    const text = `${name} ${content}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  return (
    <aside class="names stack">
      <input
        type="search"
        aria-label={placeholder}
        placeholder={placeholder}
        value={search}
        onInput={(event) => changeView({ search: event.currentTarget.value }, 'replaceState')}
      />
      <ul>
        {found.slice(0, MAX_SHOWN).map(({ name, detail }) => (
          <li key={name}>
            <a href={linkTo(currentPage(), { name, search })} aria-current={name === current ? 'true' : undefined}>
              <span>{name}</span>
              <small>{detail}</small>
            </a>
          </li>
        ))}
      </ul>
      {found.length === 0 && search !== '' && <p class="muted">Nothing matches. Try fewer letters.</p>}
      {found.length > MAX_SHOWN && (
        <p class="muted">Search to see the other {formatCount(found.length - MAX_SHOWN)}.</p>
      )}
      {children}
    </aside>
  );
}
