import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Schemas } from '../../client/index.js';
import { formatCount } from '../format.js';
import { Button } from '../widgets.js';
import { ByteView, PAGE_BYTES, toneOf } from './byte-view.js';

type Side = 'bytes' | 'fields';

interface Props {
  section: Schemas['ExplainedSection'];
  bytes: Uint8Array;
}

/** Scrolls a pane, and never the page, until the lit element shows. */
function reveal(pane: HTMLElement | null, selector: string): void {
  const lit = pane?.querySelector<HTMLElement>(selector);
  if (!pane || !lit) return;
  const top = lit.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  if (top < 0 || top + lit.offsetHeight > pane.clientHeight) pane.scrollTop += top - pane.clientHeight / 2;
}

/** Bytes beside fields. Pointing at either lights up both. */
export function SideBySide({ section, bytes }: Props): VNode {
  const { parts, problem, isCut } = section;
  const [pointed, setPointed] = useState<{ index: number; from?: Side }>({ index: -1 });
  const [page, setPage] = useState(Math.floor((problem?.offset ?? 0) / PAGE_BYTES));
  const bytePane = useRef<HTMLDivElement>(null);
  const fieldPane = useRef<HTMLDivElement>(null);
  const { index, from } = pointed;

  useEffect(() => {
    if (from !== 'bytes') reveal(bytePane.current, index < 0 ? '.failing' : '.lit');
    if (from !== 'fields') reveal(fieldPane.current, index < 0 ? '.unfinished:last-child' : '.lit');
  }, [index, from]);

  function point(index: number, from?: Side): void {
    const part = parts[index];
    setPointed({ index, from });
    if (part && from !== 'bytes') setPage(Math.floor(part.start / PAGE_BYTES));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const last = parts.length - 1;
    const next = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: last }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    point(Math.max(0, Math.min(next, last)));
  }

  const pageEnd = Math.min((page + 1) * PAGE_BYTES, bytes.length);
  return (
    <div class="side-by-side">
      <div class="stack">
        <div class="pane well" ref={bytePane}>
          <ByteView
            section={section}
            bytes={bytes}
            page={page}
            lit={parts[index]}
            onPoint={(at) => point(at, 'bytes')}
          />
        </div>
        {bytes.length > PAGE_BYTES && (
          <div class="row">
            <Button label="Earlier" disabled={page === 0} onClick={() => setPage(page - 1)} />
            <Button label="Later" disabled={pageEnd === bytes.length} onClick={() => setPage(page + 1)} />
            <span class="muted">
              to {formatCount(pageEnd)} of {formatCount(bytes.length)}
            </span>
          </div>
        )}
      </div>
      <div
        class="pane well"
        ref={fieldPane}
        role="listbox"
        aria-label="Fields"
        aria-activedescendant={index < 0 ? undefined : `part-${index}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        {parts.map((part, each) => (
          <div
            key={each}
            id={`part-${each}`}
            role="option"
            tabIndex={-1}
            aria-selected={each === index}
            class={`part ${toneOf(parts, each)} ${each === index ? 'lit' : ''} ${problem && part.isUnfinished ? 'unfinished' : ''}`}
            style={{ '--depth': Math.min(part.depth, 12) }}
            onPointerMove={() => each !== index && point(each, 'fields')}
            onPointerDown={() => point(each, 'fields')}
          >
            <span class="name">{part.name}</span>
            <span class="value">{part.value}</span>
            <small>{[part.type, part.note].filter(Boolean).join(' · ')}</small>
          </div>
        ))}
        {parts.length === 0 && <p class="muted">{problem ? 'No field could be read.' : 'No field is set.'}</p>}
        {isCut && <p class="muted">More fields follow. The copied JSON has them all.</p>}
      </div>
    </div>
  );
}
