import { readFileSync } from 'node:fs';

let lastResidentBytes = 0;

/** This process's resident size. Reading it takes a file descriptor, so while none is free it gives the last reading. */
export function residentBytes(): number {
  try {
    lastResidentBytes = process.memoryUsage.rss();
  } catch {}
  return lastResidentBytes;
}

/**
 * The resident memory of a process and its children, less their code, which they share and the system can reclaim. It is
 * 0 where there is no /proc.
 */
export function residentDataBytes(pid: number): number {
  const children = readOrEmpty(`/proc/${pid}/task/${pid}/children`).match(/\d+/g) ?? [];
  let kibibytes = 0;
  for (const each of [pid, ...children]) {
    const status = readOrEmpty(`/proc/${each}/status`);
    // Node has several threads. A child with one has only just been forked, and shows its parent's pages as its own.
    if (!status.includes('Threads:\t1\n')) kibibytes += Number(/RssAnon:\s+(\d+)/.exec(status)?.[1] ?? 0);
  }
  return kibibytes * 1024;
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return '';
  }
}
