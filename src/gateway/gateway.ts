import type { Logger } from 'pino';
import type { Caller } from '../base/access.js';
import type { Limits } from '../base/limits.js';
import type { Metric } from '../base/metrics.js';
import type { Datasets } from '../dataset/datasets.js';
import type { Registry } from '../registry/open.js';
import type { Converter } from './convert/contract.js';
import type { DatasetContext } from './datasets/declare.js';
import type { SqlService } from './sql/service.js';
import type { Streams, Topics } from './stream-contract.js';

/** Everything that routes and RPCs may use. */
export interface Gateway {
  registry: Registry;
  converterFor(caller: Caller): Converter;
  datasets: Datasets;
  /** What the dataset use cases need, with only the caller's subjects in sight. */
  datasetContextFor(caller: Caller): DatasetContext;
  sql: SqlService;
  streams: Streams;
  topics: Topics;
  limits: Limits;
  log: Logger;
  metrics: Metric[];
  /** By the name of what they probe. One that throws makes the gateway not ready. */
  readinessChecks: Record<string, () => Promise<unknown>>;
}
