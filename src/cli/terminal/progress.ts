import type { SingleBar } from 'cli-progress';

const SHOW_AFTER_MS = 300;

export interface Progress {
  /** Passes chunks through, counting them as done. */
  count<Chunk extends Uint8Array>(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk>;
  stop(): void;
}

/** A bar on standard error. Nothing is shown unless that is a terminal, the total is known and the work takes a noticeable time. */
export function startProgress(label: string, totalBytes: number | undefined): Progress | undefined {
  if (!totalBytes) return undefined;
  const showAt = Date.now() + SHOW_AFTER_MS;
  let doneBytes = 0;
  let isStopped = false;
  let bar: SingleBar | undefined;
  let showing: Promise<void> | undefined;

  // Even asking whether it is a terminal takes a millisecond, so short work never does.
  async function show(total: number): Promise<void> {
    if (!process.stderr.isTTY) return;
    const { SingleBar, Presets } = (await import('cli-progress')).default;
    if (isStopped) return;
    const format = '{bar} {percentage}% of {size} MB, {eta_formatted} left  {label}';
    bar = new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
    bar.start(total, doneBytes, { label, size: Math.ceil(total / 1e6) });
  }

  return {
    async *count(chunks) {
      for await (const chunk of chunks) {
        doneBytes += chunk.length;
        bar?.update(doneBytes);
        if (Date.now() > showAt) showing ??= show(totalBytes);
        await showing;
        yield chunk;
      }
    },
    stop() {
      isStopped = true;
      bar?.stop();
    },
  };
}

/** Passes chunks through, showing how far they have got. */
export async function* withProgress<Chunk extends Uint8Array>(
  chunks: AsyncIterable<Chunk>,
  label: string,
  totalBytes: number | undefined,
): AsyncGenerator<Chunk> {
  const progress = startProgress(label, totalBytes);
  try {
    yield* progress?.count(chunks) ?? chunks;
  } finally {
    progress?.stop();
  }
}
