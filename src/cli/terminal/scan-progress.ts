import { sumOf } from '../../base/lists.js';
import type { Scan } from '../../dataset/scan/scan.js';
import { startProgress } from './progress.js';

/** Runs `work` on the scan, showing on a terminal how much of its files has been read. */
export async function withScanProgress(scan: Scan, label: string, work: (scan: Scan) => Promise<void>): Promise<void> {
  const progress = await startProgress(
    label,
    sumOf(scan.files, ({ file }) => file.bytes),
  );
  if (progress === undefined) return work(scan);
  const files = scan.files.map(({ file, ...rest }) => ({
    ...rest,
    file: { ...file, read: () => progress.count(file.read()) },
  }));
  await work({ ...scan, files }).finally(progress.stop);
}
