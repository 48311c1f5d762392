import type { Collector } from '../collector.js';
import type { SaveMode } from '../write-contract.js';
import type { Write } from './admission.js';
import { SchemaChange, type StoredCheck, type ValueChecks } from './schema-change.js';
import type { PinnedDataset } from './snapshot.js';

/** Throws if the change would alter a value that the dataset holds, outside the partitions that are being replaced. */
export async function checkStored(
  pinned: PinnedDataset,
  change: SchemaChange,
  isReplaced: (folder: string) => boolean = () => false,
): Promise<StoredCheck> {
  if (change.affected.size > 0) {
    const files = [...(await pinned.ownFiles()), ...(await pinned.pendingFiles())];
    await pinned.confirm();
    await change.check(files.filter(({ schemaId, folder }) => change.affected.has(schemaId) && !isReplaced(folder)));
  }
  return { key: change.key, at: pinned.row.clock };
}

/** Checks a write's records and the stored ones against the dataset as it is now. The records must then go to files. */
export async function checkAgain(
  pinned: PinnedDataset,
  { schemas, declaration }: Write,
  records: Collector,
  mode: SaveMode,
): Promise<ValueChecks> {
  const change = new SchemaChange(mode === 'overwrite' ? [] : pinned.schemas, schemas, declaration);
  await change.check(await records.asDataFiles());
  const isReplaced = change.replacedBy(mode === 'dynamic' ? records.partitionFolders : []);
  return {
    own: new Map(schemas.map(({ id }) => [id, change.checkKeyOf(id)])),
    stored: await checkStored(pinned, change, isReplaced),
  };
}
