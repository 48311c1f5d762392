import { existsSync, rmSync } from 'node:fs';

/** Removes a temporary file or folder when the process ends, also when a signal ends it. */
export function removeOnExit(path: string): string {
  const remove = (): void => {
    if (existsSync(path)) rmSync(path, { recursive: true, force: true });
  };
  process.once('exit', remove);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      remove();
      process.kill(process.pid, signal);
    });
  }
  return path;
}
