import { setImmediate } from 'node:timers/promises';

const MAX_GATHER_MS = 3;

/** Lets requests join for as long as each turn of the event loop brings more. A lone request waits one turn. */
export async function gather(joined: () => number): Promise<void> {
  const deadline = performance.now() + MAX_GATHER_MS;
  let known: number;
  do {
    known = joined();
    await setImmediate();
  } while (joined() > known && performance.now() < deadline);
}
