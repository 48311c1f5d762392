import type { Route } from '../route.js';
import { staticRoute } from './static-file.js';

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** The page holds no data and must load before it can ask for a key, so it is public. */
export const CONSOLE_ROUTES: Route[] = [
  staticRoute('/ui', 'dist/ui/index.html', 'public', POLICY),
  ...['console.js', 'console.css'].map((name) => staticRoute(`/ui/${name}`, `dist/ui/${name}`, 'public', POLICY)),
];
