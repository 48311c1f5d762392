/** Everything that the console reads comes through here, so it all waits, goes stale and recovers in one way. */
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { ApiError } from './api.js';
import { useWindowEvent } from './hooks.js';
import { Failure } from './widgets.js';

const REFRESH = 'serdegate-refresh';
const SLOW_MS = 1500;
const RETRY_MS = 2000;

export interface Loaded<Data> {
  /** The last answer. It stays in sight while another is awaited, and through an outage. */
  data?: Data;
  error?: Error;
  /** `data` answers an earlier question, or the gateway has stopped confirming it. */
  isStale: boolean;
  isSlow: boolean;
}

interface Timing {
  /** Waits for a pause in typing. */
  delayMs?: number;
  /** Asks again so long after each answer. */
  everyMs?: number;
}

/** Loads everything on the page again. */
export function refresh(): void {
  dispatchEvent(new Event(REFRESH));
}

function isOutage(error: unknown): boolean {
  return error instanceof ApiError && error.isOutage;
}

/** Runs `load` whenever `inputs` change, and again until an outage ends. A late answer is dropped. */
export function useLoad<Data>(
  load: (signal: AbortSignal) => Promise<Data>,
  inputs: unknown[],
  { delayMs = 0, everyMs }: Timing = {},
): Loaded<Data> {
  const [refreshes, setRefreshes] = useState(0);
  useWindowEvent(REFRESH, () => setRefreshes((count) => count + 1));
  const question = useMemo(() => ({}), [...inputs, refreshes]);
  const [answer, setAnswer] = useState<{ question?: object; data?: Data; error?: Error; isSlow?: boolean }>({});

  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    let timer = setTimeout(attempt, delayMs);
    async function attempt(): Promise<void> {
      const slowTimer = setTimeout(() => setAnswer((last) => ({ ...last, isSlow: true })), SLOW_MS);
      timer = slowTimer;
      const { data, error }: { data?: Data; error?: Error } = await load(signal).then(
        (data) => ({ data }),
        (error: Error) => ({ error }),
      );
      clearTimeout(slowTimer);
      if (signal.aborted) return;
      setAnswer((last) => ({ question, data: isOutage(error) ? last.data : data, error }));
      const nextMs = isOutage(error) ? RETRY_MS : everyMs;
      if (nextMs !== undefined) timer = setTimeout(attempt, nextMs);
    }
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [question]);

  const { data, error, isSlow = false } = answer;
  return { data, error, isSlow, isStale: answer.question !== question || isSlow || isOutage(error) };
}

interface Props<Data> {
  loaded: Loaded<Data>;
  /** Shows an error that the user can mend. */
  failure?(error: Error): VNode;
  children(data: Data): ComponentChildren;
}

/** Shows what was loaded, dimmed while it is stale, and says what it waits for. */
export function Await<Data>({ loaded, failure, children }: Props<Data>): VNode {
  const { data, error, isStale, isSlow } = loaded;
  const isDown = isOutage(error);
  return (
    <>
      {(isDown || isSlow) && (
        <p class="notice warn waiting" role="alert">
          {isDown ? `${error?.message} Trying again…` : 'Waiting for the gateway…'}
          {data !== undefined && ' What is shown may be out of date.'}
        </p>
      )}
      <div class="stack loaded" aria-busy={isStale}>
        {error && !isDown && (failure?.(error) ?? <Failure error={error} />)}
        {data !== undefined && children(data)}
      </div>
    </>
  );
}
