import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';
import { resolveSettings } from '../../../src/cli/settings/resolve.js';
import { planStream } from '../../../src/cli/wiring/stream-plans.js';
import { zigzagBytes } from '../../../src/pipeline/bytes.js';
import { DatasetDestination } from '../../../src/stream/destination.js';
import { SOURCES } from '../../../src/stream/sources.js';
import { Stream } from '../../../src/stream/stream.js';
import { readFolder } from '../../support/avro-files.js';
import { EVENT } from '../../support/datasets.js';

const root = mkdtempSync(join(tmpdir(), 'serdegate-test-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(root, 'run-'));

/** A name that no earlier run has used, should the broker be a real one. */
export const unique = (name: string) => `${name}-${process.pid}-${Date.now() % 1e6}`;

export const RAW_EVENTS = { from: 'avro', framing: 'raw', schema: EVENT } as const;
export const RAW_EVENT_FLAGS = ['--from', 'avro', '--framing', 'raw', '--schema', EVENT];
export const event = (id: number) => Buffer.from([...zigzagBytes(id), 2 * (id % 3)]);

/** The mock makes a group wait for a whole session at each rebalance. */
export const QUICK_GROUP = { 'session.timeout.ms': '3000', 'heartbeat.interval.ms': '300' };

export function configFile(settings: object) {
  const path = join(scratch(), 'serdegate.yaml');
  writeFileSync(path, JSON.stringify(settings));
  return path;
}

export function ingest(...args: string[]): Promise<{ status: unknown; stdout: string; stderr: string }> {
  const options = { timeout: 120_000, killSignal: 'SIGKILL', maxBuffer: 2 ** 28 } as const;
  return promisify(execFile)(process.execPath, ['dist/serdegate.js', 'ingest', ...args], options).then(
    (output) => ({ status: 0, ...output }),
    ({ code, stdout, stderr }) => ({ status: code, stdout, stderr }),
  );
}

export async function recordsIn(dataDir: string, dataset: string) {
  return (await readFolder(join(dataDir, 'datasets', dataset))).flatMap(({ records }) => records);
}

export const idsOf = (records: { id: number }[]) => records.map(({ id }) => id).sort((a, b) => a - b);

/** A stream in this process into the dataset `d`, so that a test can stall its store. */
export async function startStream(kind: 'kafka' | 'pubsub', typed: Record<string, unknown>, { context }, mode = {}) {
  const descriptor = SOURCES.find(({ name }) => name === kind)!;
  const values = await resolveSettings(descriptor.settings, typed, {});
  const setup = { limits: context.limits, availableNow: false, commits: true, ...mode };
  const { source } = planStream(descriptor, values, { ...RAW_EVENTS, dataset: 'd' }, setup);
  const destination = new DatasetDestination(context, 'd', RAW_EVENTS);
  const stream = new Stream({ name: kind, source, destination, waitsForSetup: false, warn() {} });
  const run = stream.run();
  run.catch(() => {});
  return {
    status: () => stream.status(),
    stop() {
      stream.stop();
      return run;
    },
  };
}
