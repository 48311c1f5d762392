import { afterEach, expect, test, vi } from 'vitest';
import { measureSuite } from '../../bench/measure-suite.js';
import { measureInTurns } from '../../bench/support/measure.js';
import { atCleanUp } from '../../bench/support/processes.js';

const pace = { rounds: 3, roundSeconds: 0, maxSeconds: 100, coldSeconds: 0 };
afterEach(() => vi.restoreAllMocks());

test('rounds in which a side was still getting quicker do not count', async () => {
  const jobOf = (seconds: number[]) => async () => ({ wallSeconds: seconds[0]!, cpuSeconds: 2 * seconds.shift()! });
  const rates = await measureInTurns([jobOf([8, 4, 2, 1, 1, 1]), jobOf([2, 2, 2])], pace);
  expect(rates).toEqual([
    { perSecond: 1, perCpuSecond: 0.5 },
    { perSecond: 0.5, perCpuSecond: 0.25 },
  ]);
});

test('a suite goes on, with new processes, after a cell that fails and one that hangs', async () => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  const events: string[] = [];
  const rate = { perSecond: 1, perCpuSecond: 1 };
  const cells = ['fails', 'hangs', 'works'].map((name) => ({ shape: { name: 'flat' }, route: { name } }));
  const start = async () => {
    events.push('start');
    atCleanUp(() => events.push('stop'));
    return async ({ route }) => {
      if (route.name === 'fails') throw new Error('The answers differ\nat length');
      return route.name === 'hangs' ? new Promise<never>(() => {}) : { ours: rate, peer: rate };
    };
  };
  const settings = { pace, patienceSeconds: 0.05, batchRecords: 1, largeRecords: 1, rivals: false };
  expect(await measureSuite({ name: 'test', description: '', cells, start }, cells, settings, '')).toMatchObject([
    { route: 'fails', error: 'The answers differ' },
    { route: 'hangs', error: 'no result in 0.05 s' },
    { route: 'works', ours: rate },
  ]);
  expect(events.join()).toBe('start,stop,start,stop,start,stop');
});
