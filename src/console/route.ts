/** The address holds the view, so that Reload, Back and a link all show the same thing. */
export const PAGES = ['inspect', 'schemas', 'datasets', 'sql', 'streams'] as const;
export type PageName = (typeof PAGES)[number];

/** What a page shows: the name that is open, its tab, its filter and so on. */
export type View = Readonly<Record<string, string | undefined>>;

export function currentPage(): PageName {
  return PAGES.find((page) => location.hash.split('?')[0] === `#${page}`) ?? 'inspect';
}

export function currentView(): View {
  return Object.fromEntries(new URLSearchParams(location.hash.replace(/^[^?]*/, '')));
}

export function linkTo(page: PageName, view: View = {}): string {
  const query = new URLSearchParams(Object.entries(view).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return query.size === 0 ? `#${page}` : `#${page}?${query}`;
}

/** `replaceState` is for typing, where Back must not go letter by letter. */
export function go(page: PageName, view: View, how: 'pushState' | 'replaceState' = 'pushState'): void {
  const link = linkTo(page, view);
  if (link !== location.hash) history[how](null, '', link);
  dispatchEvent(new PopStateEvent('popstate'));
}

export function changeView(changes: View, how?: 'replaceState'): void {
  go(currentPage(), { ...currentView(), ...changes }, how);
}

/** The tab that the address names, or else the first. */
export function currentTab<Name extends string>(names: readonly [Name, ...Name[]]): Name {
  return names.find((name) => name === currentView().tab) ?? names[0];
}
