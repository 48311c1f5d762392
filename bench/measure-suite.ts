import { setTimeout as sleep } from 'node:timers/promises';
import { type Result, speedup, speedupPerCore, times } from './report/results.js';
import type { Measure, Place, Settings, Suite } from './suite.js';
import { cleanUp } from './support/processes.js';

/** After this many failures in a row, the fault is taken to be the suite's, and its other cells are not tried. */
const MAX_FAILURES = 3;

/** Measures each cell. One that fails or hangs is reported as failed, and the next starts with new processes. */
export async function measureSuite<Cell extends Place>(
  suite: Suite<Cell>,
  cells: Cell[],
  settings: Settings,
  run: string,
): Promise<Result[]> {
  const results: Result[] = [];
  let started: Promise<Measure<Cell>> | undefined;
  let failures = 0;
  for (const cell of cells) {
    const origin = { suite: suite.name, shape: cell.shape.name, route: cell.route.name, run };
    const label = `  ${origin.shape} ${origin.route}:`;
    if (failures === MAX_FAILURES) {
      results.push({ ...origin, error: `not tried after ${MAX_FAILURES} failures in a row` });
      continue;
    }
    const began = performance.now();
    const timer = new AbortController();
    const timeout = sleep(1000 * settings.patienceSeconds, undefined, { signal: timer.signal }).then(() =>
      Promise.reject(new Error(`no result in ${settings.patienceSeconds} s`)),
    );
    try {
      started ??= suite.start(cells, settings);
      const result = { ...origin, ...(await Promise.race([started.then((measure) => measure(cell)), timeout])) };
      const seconds = ((performance.now() - began) / 1000).toFixed(1);
      console.error(label, `${times(speedup(result))}, ${times(speedupPerCore(result))} per core (${seconds} s)`);
      results.push(result);
      failures = 0;
    } catch (error) {
      console.error(label, 'FAILED', error);
      results.push({
        ...origin,
        error: String((error as Error).message)
          .split('\n', 1)[0]!
          .slice(0, 200),
      });
      failures++;
      started = undefined;
      await cleanUp();
    } finally {
      timer.abort();
    }
  }
  await cleanUp();
  return results;
}
