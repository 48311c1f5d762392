import { GatewayError } from '../../base/errors.js';
import { groupsOf, runsOf, sumOf } from '../../base/lists.js';
import type { CatalogTransaction } from '../../store/catalog/catalog.js';
import { inChunks } from '../../store/catalog/chunks.js';
import { joinPath, stagingOf } from '../../store/files/file-store.js';
import { forEachFile } from '../../store/files/for-each-file.js';
import { parseDeclaration } from '../declaration.js';
import { containerOf, freshFileName, groupKey, type NewFile, type Records, type StagedFile } from '../new-file.js';
import { blocksOf } from '../read-file.js';
import { STORED_LIMITS } from '../stored-schema.js';
import { verifyFile } from '../verify.js';
import { type DeclaredRow, withDataset } from './dataset-row.js';
import { recordIntent } from './intents.js';
import { retireFiles } from './retire.js';
import type { OwnFile } from './snapshot.js';
import { LostClaim, withStaging } from './staging.js';
import type { Storage } from './storage.js';

export interface Compacted {
  filesBefore: number;
  filesAfter: number;
}

/** Merges the small files of each partition and schema, by intents that the caller then finishes. */
export async function compact(storage: Storage, row: DeclaredRow, before: OwnFile[]): Promise<Compacted> {
  const { compression } = parseDeclaration(row.declaration);
  const merges = planMerges(before, storage.settings.sealBytes);
  await replaceFiles(storage, row, merges, (inputs) => {
    const { schemaId, schemaText } = inputs[0] as OwnFile;
    return { schemaId, content: containerOf(schemaText, compression, blocksToCopy(inputs), storage.spoolDir) };
  });
  return { filesBefore: before.length, filesAfter: before.length - merges.flat().length + merges.length };
}

/** Replaces each run of files, all of one partition, by one file. `prepare` runs first in each commit. */
export async function replaceFiles(
  storage: Storage,
  row: DeclaredRow,
  runs: readonly OwnFile[][],
  contentOf: (inputs: OwnFile[]) => Pick<NewFile, 'schemaId' | 'content'>,
  prepare?: (transaction: CatalogTransaction, current: DeclaredRow) => Promise<void>,
): Promise<void> {
  const { compression } = parseDeclaration(row.declaration);
  for (const chunk of inChunks(runs)) {
    const files = chunk.map((inputs): NewFile => {
      const { folder } = inputs[0] as OwnFile;
      const records = sumOf(inputs, (input) => input.records);
      return { folder, records, name: freshFileName(compression), ...contentOf(inputs) };
    });
    await withStaging(storage, row.name, files, async (staging) => {
      await forEachFile(staging.files, (file) => readBack(storage, row, file));
      await withDataset(storage.catalog, row.name, async (transaction, current) => {
        await prepare?.(transaction, current);
        await recordIntent(transaction, current, staging, async (at) => {
          for (const ids of inChunks(chunk.flat().map(({ id }) => id))) {
            const found = await retireFiles(transaction, current, at, (file) => file('id', 'in', ids));
            if (found !== ids.length) throw new LostClaim('the files');
          }
        });
      });
    });
  }
}

/** Sets of two or more files that together stay within `maxBytes`. */
function planMerges(files: readonly OwnFile[], maxBytes: number): OwnFile[][] {
  const small = files.filter(({ bytes }) => bytes < maxBytes);
  return [...groupsOf(small, groupKey).values()]
    .flatMap((group) => runsOf(group, ({ bytes }) => bytes, maxBytes))
    .filter((inputs) => inputs.length > 1);
}

/** The blocks stay compressed, so no value can change. */
async function* blocksToCopy(files: readonly OwnFile[]): AsyncIterable<Records> {
  for (const file of files) {
    // A file of 0.1.0 has no checksums of ours. It is decoded first, so that its damage does not get valid ones.
    if (file.written?.sync === undefined) await verifyFile(file, STORED_LIMITS);
    yield* blocksOf(file, STORED_LIMITS);
  }
}

/** Checks what the store holds of a new file, before the files that it replaces are given up. */
async function readBack({ store }: Storage, row: DeclaredRow, file: StagedFile): Promise<void> {
  const { folder, name, bytes, records, sync } = file;
  const read = (): AsyncIterable<Buffer> => store.read(stagingOf(joinPath(row.name, folder, name)));
  const staged = { path: joinPath(folder, name), dataset: row.name, bytes, records, written: { bytes, sync }, read };
  try {
    for await (const _ of blocksOf(staged, STORED_LIMITS));
  } catch (cause) {
    const detail = `the store did not give back ${staged.path} as it was written, so no file was replaced; try again`;
    throw new GatewayError('storage_unavailable', detail, { cause });
  }
}
