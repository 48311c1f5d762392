import type { Logger } from 'pino';
import type { DatasetContext } from '../../gateway/datasets/declare.js';
import { RunningStreams } from '../../stream/streams.js';
import { ConfiguredTopics } from '../../stream/topics.js';
import type { Settings } from '../settings/settings.js';

/** Starts the configured streams. It does not wait for their brokers. */
export async function openStreams(
  settings: Settings,
  context: DatasetContext,
  log: Logger,
): Promise<{ streams: RunningStreams; topics: ConfiguredTopics }> {
  const config = settings.streams || settings.topics ? await import('./stream-config.js') : undefined;
  const topics = new ConfiguredTopics(config?.planTopics(settings.topics ?? {}, context.limits) ?? [], context);
  const plans = config?.planStreams(settings.streams ?? {}, context) ?? [];
  const streams = new RunningStreams(plans, context.datasets.storage.catalog, log);
  await streams.start();
  return { streams, topics };
}
