import pMap from 'p-map';
import { scaledToMemory } from '../../base/memory-bounds.js';

const FILES_AT_ONCE = 8;

/** Runs a few file operations at once. After a failure it starts no more, and throws once those running have ended. */
export async function forEachFile<Item, Result>(
  items: readonly Item[],
  operation: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const failures: unknown[] = [];
  const attempt = (item: Item): Promise<unknown> | undefined =>
    failures.length > 0 ? undefined : operation(item).catch((error: unknown) => failures.push(error));
  const results = await pMap(items, attempt, { concurrency: scaledToMemory(FILES_AT_ONCE) });
  if (failures.length > 0) throw failures[0];
  return results as Result[];
}
