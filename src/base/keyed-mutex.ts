/** Runs work for one key at a time. */
export class KeyedMutex {
  private readonly last = new Map<string, Promise<unknown>>();
  private readonly unstarted = new Map<string, Promise<unknown>>();

  run<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.last.get(key) ?? Promise.resolve()).then(work);
    const done = result
      .catch(() => {})
      .then(() => {
        if (this.last.get(key) === done) this.last.delete(key);
      });
    this.last.set(key, done);
    return result;
  }

  /**
   * Callers that arrive before a run has started share that run. So each waits for two runs at most, however many there
   * are.
   */
  share<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const result =
      (this.unstarted.get(key) as Promise<Result> | undefined) ??
      this.run(key, () => {
        this.unstarted.delete(key);
        return work();
      });
    this.unstarted.set(key, result);
    return result;
  }
}
