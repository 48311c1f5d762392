import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { packageFile } from '../../base/package-file.js';
import type { Route } from '../route.js';

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
};

const OWN_FILES_ONLY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

/** Serves one file of the package. Its content security policy stops the page from loading anything from elsewhere. */
export function staticRoute(url: string, file: string, access: Route['access'], policy = OWN_FILES_ONLY): Route {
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
