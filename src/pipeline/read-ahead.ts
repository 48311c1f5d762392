import { memoryBytes } from '../base/memory-bounds.js';
import { maxPassBytes } from './record-loop.js';
import { TASKS_PER_THREAD } from './threads/channel.js';
import { threadCount } from './threads/pool.js';

/** Segments that are ahead may come to this share of `memory`, or to this many jobs' worth. */
const MEMORY_SHARE = 1 / 32;
const JOBS_AHEAD = 3;

let lentSegments = 0;

/**
 * A request is charged for one segment at a time. Those that its job starts ahead, to keep the threads busy, are lent
 * by the whole process, so that clients which take their replies slowly cannot pile them up.
 */
export class ReadAhead {
  #borrowed = 0;

  /** Whether a job with so many segments under way may start another. It gives back those that it no longer needs. */
  allows(running: number): boolean {
    const others = lentSegments - this.#borrowed;
    const most = threadCount() * TASKS_PER_THREAD + 1;
    const lendable = Math.min(JOBS_AHEAD * most, (memoryBytes() * MEMORY_SHARE) / maxPassBytes());
    const isAllowed = running === 0 || (running <= most && others + running <= lendable);
    this.#borrowed = isAllowed ? running : running - 1;
    lentSegments = others + this.#borrowed;
    return isAllowed;
  }

  end(): void {
    this.allows(0);
  }
}
