import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../../test/interop/support/install.js';
import type { Figures } from '../suite.js';

/** The latest result of each cell, a line each, from which the page is made. */
const FILE = join(PROJECT_ROOT, 'bench/results.ndjson');

export interface Origin {
  suite: string;
  shape: string;
  route: string;
  /** The command and the machine. */
  run: string;
}

export type Measured = Origin & Figures;
export type Failed = Origin & { error: string };
export type Result = Measured | Failed;

export const isMeasured = (result: Result): result is Measured => 'ours' in result;
export const speedup = ({ ours, peer }: Measured): number => ours.perSecond / peer.perSecond;
export const speedupPerCore = ({ ours, peer }: Measured): number => ours.perCpuSecond / peer.perCpuSecond;
export const times = (ratio: number): string => `${ratio.toFixed(ratio < 2 ? 2 : 1)}x`;
/** The `sparse` shape measures a weakness of the peer, so it is in no mean. */
export const forMeans = (cells: Measured[]): Measured[] =>
  cells.every(isSparse) ? cells : cells.filter((cell) => !isSparse(cell));
const isSparse = ({ shape }: Origin): boolean => shape === 'sparse';
export const nameOf = ({ shape, route }: Origin): string => `${shape} ${route}`;

/** `fresh`, all of one suite, in the place of the same cells of `stored`, or with `isWhole` of all that suite's. */
export function merge(stored: Result[], fresh: Result[], isWhole: boolean): Result[] {
  const keyOf = (result: Result): string => `${result.suite} ${nameOf(result)}`;
  const kept = stored.filter(({ suite }) => !isWhole || suite !== fresh[0]?.suite);
  return [...new Map([...kept, ...fresh].map((result) => [keyOf(result), result])).values()];
}

export function loadResults(): Result[] {
  const lines = existsSync(FILE) ? readFileSync(FILE, 'utf8').split('\n').filter(Boolean) : [];
  return lines.map((line) => JSON.parse(line));
}

export function saveResults(results: Result[]): void {
  const round = (_key: string, value: unknown): unknown => (typeof value === 'number' ? +value.toPrecision(4) : value);
  const sorted = results.toSorted((left, right) => left.suite.localeCompare(right.suite));
  writeFileSync(FILE, sorted.map((result) => `${JSON.stringify(result, round)}\n`).join(''));
}
