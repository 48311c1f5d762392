import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { useAction } from './hooks.js';
import { refresh } from './load.js';
import { Button, Failure } from './widgets.js';

/** What a step says. With `next`, it is a proposal that the user still has to agree to. */
export interface ConfirmStep {
  text: string;
  next?: { label: string; run(): Promise<ConfirmStep> };
}

export interface Confirmation {
  start(step: () => Promise<ConfirmStep>): void;
  reset(): void;
  isBusy: boolean;
  notice: VNode;
}

/**
 * For changes to stored data: says what would happen, waits for consent, and then says what did.
 * A proposal is withdrawn when `target`, which it was made for, changes.
 */
export function useSteps(target: unknown): Confirmation {
  const { run, reset, result, error, isBusy } = useAction<ConfirmStep>();
  useLayoutEffect(reset, [target]);
  function start(step: () => Promise<ConfirmStep>): void {
    run(async () => {
      const outcome = await step();
      if (!outcome.next) refresh();
      return outcome;
    });
  }
  const next = result?.next;
  const notice = (
    <>
      <Failure error={error} />
      {isBusy && <p class="notice">Working…</p>}
      {result && (
        <div class={`notice row ${next ? 'warn' : 'good'}`} role="status">
          <span>{result.text}</span>
          {next && <Button label={next.label} class="danger" onClick={() => start(next.run)} />}
          {next && <Button label="Cancel" onClick={reset} />}
        </div>
      )}
    </>
  );
  return { start, reset, isBusy, notice };
}
