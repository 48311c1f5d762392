import { MIN_MEMORY_BYTES, setMemory } from '../../base/memory-bounds.js';
import { mebibytes } from '../../base/setting-kinds.js';
import { watchGarbage } from '../../pipeline/garbage.js';
import { releaseMemoryWhenIdle } from '../../pipeline/idle-memory.js';

/** Keeps a process that runs for long within `memory`, and gives memory back after a load. The function that it returns stops it. */
export function manageMemory(memory: number | undefined, warn: (message: string) => void): () => void {
  const stopReleasing = releaseMemoryWhenIdle();
  if (memory === undefined) return stopReleasing;
  if (memory < MIN_MEMORY_BYTES) warn(`under load the process may need ${mebibytes(MIN_MEMORY_BYTES)}`);
  setMemory(memory);
  const stopWatching = watchGarbage();
  return () => {
    stopReleasing();
    stopWatching();
    setMemory();
  };
}
