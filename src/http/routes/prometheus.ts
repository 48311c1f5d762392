import { setTimeout } from 'node:timers/promises';
import { collectDefaultMetrics, type Metric as PrometheusMetric, Registry } from 'prom-client';
import type { Metric, Sample } from '../../base/metrics.js';
import type { Gateway } from '../../gateway/gateway.js';
import type { Reply } from '../route.js';

/** A catalog that hangs must not make the scrape time out. */
const COLLECT_TIMEOUT_MS = 2000;

const processMetrics = new Registry();
collectDefaultMetrics({ register: processMetrics });

export async function scrape({ metrics, log }: Gateway): Promise<Reply> {
  const registry = Registry.merge([processMetrics]);
  const tooLate = setTimeout<Sample[]>(COLLECT_TIMEOUT_MS, [], { ref: false });

  // prom-client's registry needs only a metric's name and this snapshot.
  async function snapshot(name: string, { help, type, collect }: Metric): Promise<object> {
    try {
      const samples = await Promise.race([collect(), tooLate]);
      const values = samples.map(({ suffix = '', ...sample }) => ({ ...sample, metricName: name + suffix }));
      return { name, help, type, values };
    } catch (err) {
      // An outage of the catalog is when the other metrics are needed most.
      log.warn({ metric: name, err }, 'a metric could not be read');
      return { name, help, type, values: [] };
    }
  }

  for (const metric of metrics) {
    const name = `serdegate_${metric.name}`;
    registry.registerMetric({ name, get: () => snapshot(name, metric) } as unknown as PrometheusMetric);
  }
  return { type: registry.contentType, body: await registry.metrics() };
}
