import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { DatasetsPage } from './datasets/page.js';
import { useWindowEvent } from './hooks.js';
import { InspectPage } from './inspect/page.js';
import { KeyDialog } from './key-dialog.js';
import { currentPlace, linkTo, PAGES, type PageName } from './route.js';
import { SchemasPage } from './schemas/page.js';
import { StreamsPage } from './streams/page.js';
import { Button } from './widgets.js';

const THEME_ITEM = 'serdegate-theme';

const VIEWS: Record<PageName, [string, (props: { name?: string }) => VNode]> = {
  inspect: ['Inspect', InspectPage],
  schemas: ['Schemas', SchemasPage],
  datasets: ['Datasets', DatasetsPage],
  streams: ['Streams', StreamsPage],
};

function App(): VNode {
  const [{ page, name }, setPlace] = useState(currentPlace);
  const [keyChanges, setKeyChanges] = useState(0);
  const [title, Page] = VIEWS[page];
  useWindowEvent('hashchange', () => setPlace(currentPlace()));
  useEffect(() => {
    document.title = `${title} · serdegate`;
  }, [title]);

  return (
    <>
      <header>
        <span class="brand">serdegate</span>
        <nav>
          {PAGES.map((each) => (
            <a key={each} href={linkTo(each)} aria-current={each === page ? 'page' : undefined}>
              {VIEWS[each][0]}
            </a>
          ))}
        </nav>
        <div class="tools">
          <a href="/docs">API docs</a>
          <KeyDialog onChange={() => setKeyChanges(keyChanges + 1)} />
          <Button label="Theme" class="quiet" onClick={switchTheme} />
        </div>
      </header>
      <main>
        <h1 class="unseen">{title}</h1>
        <Page key={keyChanges} name={name} />
      </main>
    </>
  );
}

/** Choosing what the system prefers goes back to following it. */
function switchTheme(): void {
  const opposite = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  localStorage.setItem(THEME_ITEM, localStorage.getItem(THEME_ITEM) === opposite ? '' : opposite);
  applyTheme();
}

function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME_ITEM) ?? '';
}

applyTheme();
render(<App />, document.body);
