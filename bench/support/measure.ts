import { readFileSync } from 'node:fs';

export interface Timing {
  wallSeconds: number;
  /** User and system time of the process that does the work, all its threads included. */
  cpuSeconds: number;
  peakMegabytes?: number;
}

/** Does one side's job `times` times. */
export interface Job {
  (times: number): Promise<Timing>;
  /** How many it does at once. A round is a multiple of that, however long it takes. */
  concurrency?: number;
}

export interface Pace {
  /** How many rounds count. */
  rounds: number;
  /** How long one side runs in one round. */
  roundSeconds: number;
  /** A side that has run for this long gets no further round. */
  maxSeconds: number;
  /** The unit of warm-up for code that has not run yet. */
  coldSeconds: number;
}

/** Jobs, or records, done in a second, and in a second of CPU time. */
export interface Rate {
  perSecond: number;
  perCpuSecond: number;
  peakMegabytes?: number;
}

/** A side whose last round beats the first that counts by more than this is still warming up. */
const STEADY_RATIO = 1.08;
/** The unit in which Linux gives a process's CPU time. */
const CPU_STEP_SECONDS = 0.01;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** Warms each job up for a round and `coldness` times the pace's `coldSeconds`, and then measures them in turns. */
export async function measureWarm(jobs: readonly Job[], pace: Pace, coldness = 0): Promise<Rate[]> {
  const times = [];
  for (const job of jobs) times.push(await warmUp(job, pace, coldness));
  return measureInTurns(jobs, pace, times);
}

/** Returns how many times the job fits into a round. */
export async function warmUp(job: Job, { roundSeconds, coldSeconds }: Pace, coldness: number): Promise<number> {
  const { concurrency: step = 1 } = job;
  let times = step;
  for (let spent = 0; spent < roundSeconds + coldness * coldSeconds; ) {
    const { wallSeconds, cpuSeconds } = await job(times);
    // Time spent waiting for a core warms nothing.
    spent += Math.min(wallSeconds, cpuSeconds || wallSeconds);
    times = step * Math.max(1, Math.round((times / step) * Math.min(16, roundSeconds / wallSeconds)));
  }
  return times;
}

/**
 * Runs jobs in turns, so that noise falls on all alike, and for as long as they get quicker. The last rounds count: by
 * the clock their median, and for CPU time, which comes in coarse steps, their sum.
 */
export async function measureInTurns(jobs: readonly Job[], pace: Pace, times = jobs.map(() => 1)): Promise<Rate[]> {
  const sides = jobs.map((job, at) => ({ job, times: times[at]!, spent: 0, kept: [] as Timing[] }));
  const goesOn = ({ spent, kept }: (typeof sides)[number]): boolean =>
    spent < pace.maxSeconds &&
    (kept.length < pace.rounds || kept[0]!.wallSeconds > STEADY_RATIO * kept.at(-1)!.wallSeconds);
  for (let turn = sides; turn.length > 0; turn = turn.filter(goesOn).reverse()) {
    for (const side of turn) {
      const timing = await side.job(side.times);
      side.spent += timing.wallSeconds;
      side.kept = [...side.kept, timing].slice(-pace.rounds);
    }
  }
  return sides.map(({ times, kept }) => ({
    perSecond: times / median(kept.map((timing) => timing.wallSeconds)),
    perCpuSecond:
      (times * kept.length) / (kept.reduce((sum, timing) => sum + timing.cpuSeconds, 0) || CPU_STEP_SECONDS),
    peakMegabytes: kept.at(-1)!.peakMegabytes,
  }));
}

/**
 * Tells how cold the next job of new processes is. The very first starts their threads and compiles the code that all
 * share; later ones have only a route's or a shape's own code to compile.
 */
export function coldnessGauge(scale = 1): (route: string, shape?: string) => number {
  const seen = new Set<string | undefined>();
  return (route, shape) => {
    const coldness = seen.size === 0 ? 4 : !seen.has(route) ? 1.2 : !seen.has(shape) ? 0.3 : 0;
    seen.add(route).add(shape);
    return scale * coldness;
  };
}

/** Times `work`, charging it the CPU time of this process or of the one given. */
export async function timed(work: () => unknown, pid?: number): Promise<Timing> {
  const cpuBefore = cpuSeconds(pid);
  const start = performance.now();
  await work();
  return { wallSeconds: (performance.now() - start) / 1000, cpuSeconds: cpuSeconds(pid) - cpuBefore };
}

/** CPU time used so far. Another process's is read from Linux's /proc. */
export function cpuSeconds(pid?: number): number {
  if (pid === undefined) {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  }
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
  return (Number(fields[11]) + Number(fields[12])) * CPU_STEP_SECONDS;
}

/** A running process's resident memory, now and at its highest. */
export function residentMegabytes(pid: number): { now: number; peak: number } {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const read = (key: string): number => Number(new RegExp(`${key}:\\s+(\\d+)`).exec(status)![1]) * 1024e-6;
  return { now: read('VmRSS'), peak: read('VmHWM') };
}
