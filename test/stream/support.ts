import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { readDeadLetters } from '../../src/gateway/datasets/read-dead-letters.js';
import { packPayloads } from '../../src/pipeline/split/payloads.js';
import { AvroRows, columnsType } from '../../src/stream/columns.js';
import { DatasetDestination } from '../../src/stream/destination.js';
import { FOLDER } from '../../src/stream/folder/descriptor.js';
import { DRAINED, type SourcePlan } from '../../src/stream/source.js';
import { Stream } from '../../src/stream/stream.js';

export const range = (count: number, from = 0) => Array.from({ length: count }, (_, index) => from + index);

export const until = (check: () => unknown, timeout = 30_000) =>
  vi.waitFor(async () => expect(await check()).toBeTruthy(), { timeout, interval: timeout > 30_000 ? 100 : 10 });

export const parseLines = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A source over a folder that takes its files at once, and ends when it has taken all. */
export function folderSource(path: string, given = {}): SourcePlan {
  const defaults = { includeExistingFiles: true, allowOverwrites: false, settleTime: 0, limits: DEFAULT_LIMITS };
  const settings = { path, ...defaults, availableNow: true, commits: true, ...given };
  return { source: 'files', ...FOLDER.plan(settings as never) };
}

export function streamInto(context, source: SourcePlan, options: object) {
  const destination = new DatasetDestination(context, 'd', options);
  return new Stream({ name: 's', source, destination, waitsForSetup: false, warn() {} });
}

export async function deadLettersOf(context, dataset: string) {
  let text = '';
  for await (const chunk of readDeadLetters(context, dataset, {})) text += Buffer.from(chunk);
  return parseLines(text);
}

/** A source over a log of messages, where null is a tombstone. `events` tells what was asked of it. */
export function logSource(
  log: (string | Uint8Array | null)[],
  { batch = 2, drains = true, includeMetadata = false } = {},
) {
  const events: string[] = [];
  const hooks = { beforeFetch() {}, monitor() {} };
  const plan: SourcePlan = {
    source: 'kafka',
    reads: 'log',
    async open(context) {
      const checkpoint = await context.checkpoint('log');
      let mark: string | undefined;
      let [isStale, isHeld] = [true, false];
      return {
        checkpoint,
        async fetch() {
          hooks.beforeFetch();
          if (isStale) mark = (await checkpoint.read()).get('offset');
          isStale = false;
          const [from, start] = [mark, Number(mark ?? 0)];
          const taken = isHeld ? [] : log.slice(start, start + batch);
          if (taken.length === 0) return drains ? DRAINED : sleep(1, undefined);
          const to = String(start + taken.length);
          mark = to;
          const offsets = range(taken.length, start).filter((offset) => log[offset] !== null);
          const rows = new AvroRows();
          for (const offset of offsets) rows.long(offset).endRow();
          events.push(`fetch ${to}`);
          return {
            messages: packPayloads(offsets.map((offset) => Buffer.from(log[offset]!))),
            tombstones: taken.length - offsets.length,
            bytes: 0,
            moves: [{ key: 'offset', from, to }],
            originOf: (record) => ({ source: 'log', offset: offsets[record]! }),
            columns: includeMetadata ? { type: columnsType({ _offset: 'long' }), rows } : undefined,
            acknowledge: () => void events.push(`ack ${to}`),
          };
        },
        rewind() {
          isStale = true;
          events.push('rewind');
        },
        hold(held) {
          isHeld = held;
        },
        monitor: async () => hooks.monitor(),
        status: () => ({}),
        close: async () => void events.push('close'),
      };
    },
  };
  return { plan, events, hooks };
}
