import { PinnedDataset } from './commit-log/snapshot.js';
import type { Storage } from './commit-log/storage.js';
import type { Upkeep } from './commit-log/upkeep.js';
import { checkDatasetName } from './declaration.js';

/** Pins a dataset by its name, with its committed intents finished. */
export class Pins {
  constructor(
    private readonly storage: Storage,
    private readonly upkeep: Upkeep,
  ) {}

  /** The caller releases it. */
  async open(name: string): Promise<PinnedDataset> {
    checkDatasetName(name);
    const [pinned] = (await PinnedDataset.open(this.storage, [name])) as [PinnedDataset];
    try {
      await this.upkeep.finish(pinned.row);
      return pinned;
    } catch (error) {
      await pinned.release();
      throw error;
    }
  }

  async hold<Result>(name: string, work: (pinned: PinnedDataset) => Promise<Result>): Promise<Result> {
    const pinned = await this.open(name);
    return work(pinned).finally(() => pinned.release());
  }
}
