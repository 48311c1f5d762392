import { sumOf } from '../../base/lists.js';
import { rowSourceOf, type Scan } from '../../dataset/scan/scan.js';
import type { RowSource } from '../../pipeline/duckdb/session.js';
import { startProgress } from './progress.js';

/** The same scan, which shows on a terminal how much of its files has been read until it is told to `stop`. */
function watched(scan: Scan, label: string): { scan: Scan; stop?(): void } {
  const progress = startProgress(
    label,
    sumOf(scan.files, ({ file }) => file.bytes),
  );
  if (progress === undefined) return { scan };
  const files = scan.files.map(({ file, ...rest }) => ({
    ...rest,
    file: { ...file, read: () => progress.count(file.read()) },
  }));
  return { scan: { ...scan, files }, stop: progress.stop };
}

export async function withScanProgress(given: Scan, label: string, work: (scan: Scan) => Promise<void>): Promise<void> {
  const { scan, stop } = watched(given, label);
  await work(scan).finally(stop);
}

export function rowSourceWithProgress(given: Scan, label: string): RowSource {
  async function* segments(): RowSource['segments'] {
    const { scan, stop } = watched(given, label);
    try {
      yield* rowSourceOf(scan).segments;
    } finally {
      stop?.();
    }
  }
  return { codec: given.codec, segments: segments() };
}
