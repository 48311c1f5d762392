import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { readDeadLetters } from '../../src/gateway/datasets/read-dead-letters.js';
import { packPayloads } from '../../src/pipeline/split/payloads.js';
import { AvroRows, columnsType } from '../../src/stream/columns.js';
import { DRAINED, type SourcePlan } from '../../src/stream/source.js';

export const range = (count: number, from = 0) => Array.from({ length: count }, (_, index) => from + index);

export const until = (check: () => unknown, timeout = 30_000) =>
  vi.waitFor(async () => expect(await check()).toBeTruthy(), { timeout, interval: timeout > 30_000 ? 100 : 10 });

export const parseLines = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export async function deadLettersOf(context, dataset: string) {
  let text = '';
  for await (const chunk of readDeadLetters(context, dataset, {})) text += Buffer.from(chunk);
  return parseLines(text);
}

/** A source over a log of messages, with one offset in its checkpoint. `events` tells what was asked of it. */
export function logSource(log: (string | Uint8Array)[], { batch = 2, drains = true, includeMetadata = false } = {}) {
  const events: string[] = [];
  const hooks = { beforeFetch() {}, survey() {} };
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
          const messages = isHeld ? [] : log.slice(start, start + batch).map((message) => Buffer.from(message));
          if (messages.length === 0) return drains ? DRAINED : sleep(1, undefined);
          const to = String(start + messages.length);
          mark = to;
          const rows = new AvroRows();
          for (const offset of range(messages.length, start)) rows.long(offset).endRow();
          events.push(`fetch ${to}`);
          return {
            messages: packPayloads(messages),
            bytes: 0,
            moves: [{ key: 'offset', from, to }],
            originOf: (record) => ({ source: 'log', offset: start + record }),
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
        survey: async () => hooks.survey(),
        status: () => ({}),
        close: async () => void events.push('close'),
      };
    },
  };
  return { plan, events, hooks };
}
