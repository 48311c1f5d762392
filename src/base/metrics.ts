/** Labels must come from a bounded set: routes, codes, configured names. */
export interface Sample {
  value: number;
  labels?: Record<string, string>;
  /** Added to the metric's name, as in a histogram's `_bucket`. */
  suffix?: string;
}

/** A metric is asked for its samples at each scrape, so that the code that it watches only adds to plain numbers. */
export interface Metric {
  /** Without the `serdegate_` in front. */
  name: string;
  help: string;
  type: 'counter' | 'gauge' | 'histogram';
  collect(): Sample[] | Promise<Sample[]>;
}

/** A gauge of one value, with no labels. */
export function gauge(name: string, help: string, read: () => number | Promise<number>): Metric {
  return { name, help, type: 'gauge', collect: async () => [{ value: await read() }] };
}
