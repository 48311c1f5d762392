import { mkdirSync } from 'node:fs';
import type { Logger } from 'pino';
import { UNRESTRICTED } from '../../base/access.js';
import { sumOf } from '../../base/lists.js';
import { gauge } from '../../base/metrics.js';
import { convertersOver } from '../../gateway/convert/access.js';
import type { Gateway } from '../../gateway/gateway.js';
import { SqlService } from '../../gateway/sql/service.js';
import { lookupFor } from '../../registry/narrowed-lookup.js';
import { openCatalog } from '../../store/catalog/catalog.js';
import { limitsOf, type Settings } from '../settings/settings.js';
import { openDatasets } from './open-datasets.js';
import { openConfiguredRegistry } from './open-registry.js';
import { openStreams } from './open-streams.js';

/** Registers a step of the shutdown. Steps run in reverse order, also when a later part fails to open. */
export type OnClose = (close: () => unknown) => void;

/** Opens the gateway's parts from the bottom layer up. */
export async function openGateway(settings: Settings, log: Logger, onClose: OnClose): Promise<Gateway> {
  const limits = limitsOf(settings);

  const catalog = await openCatalog({ dataDir: settings.dataDir, url: settings.catalog });
  onClose(() => catalog.close());
  const registry = await openConfiguredRegistry(settings, catalog, log);

  const datasets = await openDatasets(settings, catalog, { registry: lookupFor(UNRESTRICTED, registry), limits }, log);
  onClose(() => datasets.close());
  const { spoolDir } = settings;
  if (spoolDir) mkdirSync(spoolDir, { recursive: true });
  const datasetContextFor: Gateway['datasetContextFor'] = (caller) => ({
    datasets,
    registry: lookupFor(caller, registry),
    limits,
    spoolDir,
  });

  const { streams, topics } = await openStreams(settings, datasetContextFor(UNRESTRICTED), log);
  onClose(() => Promise.all([streams.close(), topics.close()]));

  const sql = new SqlService(datasetContextFor, settings);
  const pendingBytes = async (): Promise<number> => sumOf(await datasets.list(), (each) => each.pendingBytes);
  return {
    registry,
    converterFor: convertersOver(datasetContextFor),
    datasets,
    datasetContextFor,
    sql,
    streams,
    topics,
    limits,
    log,
    metrics: [
      gauge('cached_schemas', 'Registered schemas held parsed, with their plans', () => registry.lookup.parsedCount),
      gauge('pending_bytes', 'Bytes of records that are durable in the catalog but not yet sealed', pendingBytes),
      gauge('running_queries', 'SQL statements that are running', () => sql.running),
      ...streams.metrics(),
    ],
    readinessChecks: { catalog: () => catalog.probe(), store: () => datasets.writes.probe() },
  };
}
