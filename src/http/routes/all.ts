import { REGISTRY_ROUTES } from '../registry/routes.js';
import { REST_PROXY_ROUTES } from '../rest-proxy/routes.js';
import type { Route } from '../route.js';
import { CONVERT_ROUTES } from './convert.js';
import { DATASET_ROUTES } from './datasets.js';
import { EXPLAIN_ROUTES } from './explain.js';
import { OPERATIONS_ROUTES } from './operations.js';
import { PAGE_ROUTES } from './pages.js';
import { SQL_ROUTES } from './sql.js';
import { STREAM_ROUTES } from './streams.js';

export const ROUTES: readonly Route[] = [
  ...CONVERT_ROUTES,
  ...EXPLAIN_ROUTES,
  ...DATASET_ROUTES,
  ...SQL_ROUTES,
  ...STREAM_ROUTES,
  ...OPERATIONS_ROUTES,
  ...PAGE_ROUTES,
  ...REST_PROXY_ROUTES,
  ...REGISTRY_ROUTES,
];
