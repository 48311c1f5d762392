import { useLayoutEffect, useRef, useState } from 'preact/hooks';

export interface Action<Result> {
  /** Starts the work, and gives up any that is under way. */
  run(work: (signal: AbortSignal) => Promise<Result>): void;
  /** Gives up the work, and forgets its result or error. */
  reset(): void;
  result?: Result;
  error?: Error;
  isBusy: boolean;
}

/** For what a button does. Unlike a load, it is never repeated by itself. */
export function useAction<Result = unknown>(): Action<Result> {
  const [state, setState] = useState<Omit<Action<Result>, 'run' | 'reset'>>({ isBusy: false });
  const running = useRef<AbortController | undefined>(undefined);
  function reset(): void {
    running.current?.abort();
    setState({ isBusy: false });
  }
  async function run(work: (signal: AbortSignal) => Promise<Result>): Promise<void> {
    reset();
    running.current = new AbortController();
    const { signal } = running.current;
    setState({ isBusy: true });
    const outcome = await work(signal).then(
      (result) => ({ result }),
      (error: Error) => ({ error }),
    );
    if (!signal.aborted) setState({ ...outcome, isBusy: false });
  }
  useLayoutEffect(() => () => running.current?.abort(), []);
  return { run, reset, ...state };
}

export function useWindowEvent<Kind extends Event>(name: string, listener: (event: Kind) => void): void {
  useLayoutEffect(() => {
    addEventListener(name, listener as EventListener);
    return () => removeEventListener(name, listener as EventListener);
  }, [name, listener]);
}
