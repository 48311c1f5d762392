const SHOW_AFTER_MS = 300;

export interface Progress {
  /** Passes chunks through, counting them as done. */
  count<Chunk extends Uint8Array>(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk>;
  stop(): void;
}

/** A bar on standard error. Nothing is shown unless that is a terminal, the total is known and the work takes a noticeable time. */
export async function startProgress(label: string, totalBytes: number | undefined): Promise<Progress | undefined> {
  if (!process.stderr.isTTY || !totalBytes) return undefined;
  const { default: progress } = await import('cli-progress');
  const bar = new progress.SingleBar(
    {
      format: '{bar} {percentage}% of {size} MB, {eta_formatted} left  {label}',
      clearOnComplete: true,
      linewrap: true,
    },
    progress.Presets.shades_classic,
  );
  const showAt = performance.now() + SHOW_AFTER_MS;
  let doneBytes = 0;
  let shown = false;
  return {
    async *count(chunks) {
      for await (const chunk of chunks) {
        doneBytes += chunk.length;
        if (shown) {
          bar.update(doneBytes);
        } else if (performance.now() > showAt) {
          bar.start(totalBytes, doneBytes, { label, size: Math.ceil(totalBytes / 1e6) });
          shown = true;
        }
        yield chunk;
      }
    },
    stop: () => bar.stop(),
  };
}

/** Passes chunks through, showing how far they have got. */
export async function* withProgress<Chunk extends Uint8Array>(
  chunks: AsyncIterable<Chunk>,
  label: string,
  totalBytes: number | undefined,
): AsyncGenerator<Chunk> {
  const progress = await startProgress(label, totalBytes);
  try {
    yield* progress?.count(chunks) ?? chunks;
  } finally {
    progress?.stop();
  }
}
