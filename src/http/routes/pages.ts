import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { ANY_READER } from '../../base/access.js';
import { packageFile } from '../../base/package-file.js';
import { jsonReply, type Route } from '../route.js';

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
};

const OWN_FILES_ONLY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";
const CONSOLE_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const DOCS_FILES = ['start.js', 'swagger-ui-bundle.js', 'swagger-ui.css'];
const CONSOLE_FILES = ['console.js', 'console.css'];

/** The API's documentation, and the console. */
export const PAGE_ROUTES: Route[] = [
  {
    method: 'GET',
    url: '/openapi.json',
    access: ANY_READER,
    lenient: {},
    handle: async () => jsonReply((await import('../openapi/document.js')).describeApi()),
  },
  staticRoute('/docs', 'dist/docs/index.html', ANY_READER),
  ...DOCS_FILES.map((name) => staticRoute(`/docs/${name}`, `dist/docs/${name}`, ANY_READER)),
  // The console holds no data and must load before it can ask for a key, so it is public.
  staticRoute('/ui', 'dist/ui/index.html', 'public', CONSOLE_POLICY),
  ...CONSOLE_FILES.map((name) => staticRoute(`/ui/${name}`, `dist/ui/${name}`, 'public', CONSOLE_POLICY)),
];

/** Serves one file of the package. Its content security policy stops the page from loading anything from elsewhere. */
function staticRoute(url: string, file: string, access: Route['access'], policy = OWN_FILES_ONLY): Route {
  const headers = {
    'content-security-policy': policy,
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-cache',
  };
  return {
    method: 'GET',
    url,
    access,
    lenient: {},
    handle: async () => ({ type: TYPES[extname(file)], headers, body: await readFile(packageFile(file)) }),
  };
}
