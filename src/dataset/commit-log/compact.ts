import { GatewayError } from '../../base/errors.js';
import { DEFAULT_LIMITS } from '../../base/limits.js';
import { groupsOf, runsOf, sumOf } from '../../base/lists.js';
import { readBlocks, readHeader } from '../../pipeline/container/read.js';
import { ByteSource } from '../../pipeline/split/byte-source.js';
import { inChunks } from '../../store/catalog/chunks.js';
import { parseDeclaration } from '../declaration.js';
import { containerOf, freshFileName, groupKey, type NewFile, type Records } from '../new-file.js';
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
  for (const slice of inChunks(merges)) {
    const files = slice.map((inputs): NewFile => {
      const { folder, schemaId, schemaText } = inputs[0] as OwnFile;
      const records = sumOf(inputs, (input) => input.records);
      const content = containerOf(schemaText, compression, blocksOf(inputs));
      return { folder, schemaId, records, name: freshFileName(compression), content };
    });
    await withStaging(storage, row.name, files, (staging) =>
      withDataset(storage.catalog, row.name, (transaction, current) =>
        recordIntent(transaction, current, staging, async (at) => {
          for (const ids of inChunks(slice.flat().map(({ id }) => id))) {
            const found = await retireFiles(transaction, current, at, (file) => file('id', 'in', ids));
            if (found !== ids.length) throw new LostClaim('the files');
          }
        }),
      ),
    );
  }
  return { filesBefore: before.length, filesAfter: before.length - merges.flat().length + merges.length };
}

/** Sets of two or more files that together stay within `maxBytes`. */
function planMerges(files: readonly OwnFile[], maxBytes: number): OwnFile[][] {
  const small = files.filter(({ bytes }) => bytes < maxBytes);
  return [...groupsOf(small, groupKey).values()]
    .flatMap((group) => runsOf(group, ({ bytes }) => bytes, maxBytes))
    .filter((inputs) => inputs.length > 1);
}

/** The blocks stay compressed, so no value can change. */
async function* blocksOf(files: readonly OwnFile[]): AsyncIterable<Records> {
  for (const file of files) {
    const input = new ByteSource(file.read());
    let records = 0;
    for await (const blocks of readBlocks(input, await readHeader(input, DEFAULT_LIMITS), DEFAULT_LIMITS)) {
      records += sumOf(blocks, ({ count }) => count);
      yield* blocks;
    }
    if (records !== file.records) {
      throw new GatewayError('malformed_binary', `${file.path} holds ${records} of its ${file.records} records`);
    }
  }
}
