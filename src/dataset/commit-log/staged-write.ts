import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Queries } from '../../store/catalog/catalog.js';
import { folderOf } from '../../store/files/file-store.js';
import { holdsData } from '../data-file.js';
import { DEAD_LETTER_FOLDER } from '../dead-letters.js';
import type { NewFile } from '../new-file.js';
import type { SaveMode, WriteReply } from '../write-contract.js';
import { type Write, WriteAdmission } from './admission.js';
import { type DatasetRow, lockOf } from './dataset-row.js';
import { recordIntent } from './intents.js';
import { heldAt } from './pending.js';
import { type ForeignFiles, retireScope } from './retire.js';
import { SchemaChange } from './schema-change.js';
import { schemasOf } from './schemas.js';
import { withStaging } from './staging.js';
import type { Storage } from './storage.js';

const NOTHING_WRITTEN: WriteReply = { written: 0, rejected: 0 };

/** Stages a write's files and commits it by one intent, which the caller then finishes. */
export async function commitStaged(
  storage: Storage,
  write: Write,
  files: readonly NewFile[],
  mode: SaveMode,
  foreign: ForeignFiles,
): Promise<WriteReply> {
  const { catalog, settings } = storage;
  const rewritten = (await write.removal?.newFiles()) ?? [];
  return withStaging(storage, write.dataset, [...files, ...rewritten], (staging) =>
    catalog.transaction([lockOf(write.dataset)], async (transaction) => {
      const admission = await WriteAdmission.open(transaction, write.dataset, [write]);
      const { row } = admission;
      const repeated = admission.repeatOf(write);
      if (repeated) return repeated;
      if (await yieldsToExisting(transaction, row, mode, foreign)) return NOTHING_WRITTEN;
      // No record of the earlier schemas will be left, so the new ones need not merge with them.
      if (mode === 'overwrite' && write.schemas.length > 0) row.schema_ids = '[]';
      await admission.admit(write, Date.now() + settings.idempotencyWindowMs);
      await admission.storeKeys();
      await recordIntent(transaction, row, staging, async (at) => {
        await write.removal?.retire(transaction, row, at);
        if (mode === 'overwrite') await retireScope(transaction, row, at, 'records', foreign);
        if (mode !== 'dynamic') return;
        const folders = files.map(({ folder }) => folder).filter((folder) => folder !== DEAD_LETTER_FOLDER);
        const change = new SchemaChange(await schemasOf(transaction, row), [], write.declaration);
        const present = await foldersOf(transaction, row, foreign);
        await retireScope(transaction, row, at, new Set(present.filter(change.replacedBy(folders))), foreign);
      });
      return write.reply;
    }),
  );
}

async function foldersOf(db: Queries, row: DatasetRow, foreign: ForeignFiles): Promise<string[]> {
  const folders = foreign.files.map(({ path }) => folderOf(path));
  for (const table of ['dataset_files', 'dataset_blocks'] as const) {
    const held = await db.selectFrom(table).select('folder').distinct().where(heldAt(row.id, row.clock)).execute();
    for (const { folder } of held) folders.push(folder);
  }
  return folders;
}

/** Whether a write is to do nothing because the dataset holds records. Under `errorIfExists`, it throws instead. */
async function yieldsToExisting(db: Queries, row: DatasetRow, mode: SaveMode, foreign: ForeignFiles): Promise<boolean> {
  if (mode !== 'errorIfExists' && mode !== 'ignore') return false;
  let exists = foreign.files.some(holdsData);
  for (const table of ['dataset_files', 'dataset_blocks'] as const) {
    const held = db.selectFrom(table).select('folder').where(heldAt(row.id, row.clock));
    exists ||= (await held.where('folder', '!=', DEAD_LETTER_FOLDER).limit(1).execute()).length > 0;
  }
  if (exists && mode === 'errorIfExists') {
    throw new GatewayError(
      'dataset_exists',
      `the dataset ${quote(row.name)} holds records already; use saveMode append or overwrite to write to it`,
    );
  }
  return exists;
}
