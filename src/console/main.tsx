import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { DatasetsPage } from './datasets/page.js';
import { useWindowEvent } from './hooks.js';
import { InspectPage } from './inspect/page.js';
import { KeyDialog } from './key-dialog.js';
import { currentPage, linkTo, PAGES, type PageName } from './route.js';
import { SchemasPage } from './schemas/page.js';
import { SqlPage } from './sql/page.js';
import { StreamsPage } from './streams/page.js';
import { Button } from './widgets.js';

const THEME_ITEM = 'serdegate-theme';

const VIEWS: Record<PageName, [string, () => VNode]> = {
  inspect: ['Inspect', InspectPage],
  schemas: ['Schemas', SchemasPage],
  datasets: ['Datasets', DatasetsPage],
  sql: ['SQL', SqlPage],
  streams: ['Streams', StreamsPage],
};

/** A page opens as it was left. */
const lastLinks = new Map<PageName, string>();

function App(): VNode {
  // Pages read the address and the drafts as they are drawn, so each change of either draws them again.
  const [, setLastChange] = useState<Event>();
  const page = currentPage();
  lastLinks.set(page, location.hash);
  const [title, Page] = VIEWS[page];
  useWindowEvent('popstate', setLastChange);
  useEffect(() => {
    document.title = `${title} · serdegate`;
  }, [title]);

  return (
    <>
      <header>
        <span class="brand">serdegate</span>
        <nav>
          {PAGES.map((each) => (
            <a key={each} href={lastLinks.get(each) || linkTo(each)} aria-current={each === page ? 'page' : undefined}>
              {VIEWS[each][0]}
            </a>
          ))}
        </nav>
        <div class="tools">
          <a href="/docs">API docs</a>
          <KeyDialog />
          <Button label="Theme" class="quiet" onClick={switchTheme} />
        </div>
      </header>
      <main>
        <h1 class="unseen">{title}</h1>
        <Page />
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
