let turn: Promise<void> | undefined;

/** Requests up to this size wait for `endOfTurn`. Larger ones would only hold each other's replies back. */
export const MAX_GATHERED_BYTES = 8 * 1024;

/**
 * Waits until every socket that is ready has been read, so that the small requests of one turn of the event loop run
 * together. Their replies are then sent together and wake the client once. Waking it is their largest cost.
 */
export function endOfTurn(): Promise<void> {
  turn ??= new Promise((resolve) => {
    setImmediate(() => {
      turn = undefined;
      resolve();
    });
  });
  return turn;
}
