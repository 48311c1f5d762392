/**
 * Long work checks this between its steps. An AbortSignal implements it, and so does a request, since creating a signal
 * costs more than converting a record.
 */
export interface Cancellation extends Pick<AbortSignal, 'throwIfAborted'> {
  /**
   * Reserves memory that the work needs beyond what the size of its input suggested. It throws when there is no room.
   */
  reserveUpTo?(bytes: number): void;
  /** The same, but it waits for room a while. It returns nothing when there is room now. */
  awaitRoom?(bytes: number): Promise<void> | undefined;
}
