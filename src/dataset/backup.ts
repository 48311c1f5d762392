import { once } from 'node:events';
import type { FileHandle } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { Header } from 'tar/header';
import { Pack } from 'tar/pack';
import { ReadEntry } from 'tar/read-entry';
import { GatewayError } from '../base/errors.js';
import { sqlitePathIn } from '../store/catalog/data-dir.js';
import { joinPath } from '../store/files/file-store.js';
import { isDeclared } from './commit-log/dataset-row.js';
import { encodeMarker, MARKER_PATH } from './commit-log/marker.js';
import { PinnedDataset } from './commit-log/snapshot.js';
import type { DataFile } from './data-file.js';
import type { Datasets } from './datasets.js';
import { checkStored, inFile } from './read-file.js';

const STORE_FOLDER = 'datasets';

/**
 * A tar of the catalog and the files as of one instant, laid out as a data folder. Intents that were unfinished then
 * have their files in place, so repeating them after a restore changes nothing.
 */
export async function* backUp({ storage, upkeep }: Datasets): AsyncGenerator<Uint8Array> {
  const pins: PinnedDataset[] = [];
  let catalog: FileHandle | undefined;
  try {
    let marker: Buffer = Buffer.alloc(0);
    catalog = await storage.catalog.copyAfter(async (db) => {
      const { catalog_id, marked_intent } = await db.selectFrom('dataset_store').selectAll().executeTakeFirstOrThrow();
      marker = encodeMarker(catalog_id, marked_intent);
      const rows = await db.selectFrom('datasets').selectAll().execute();
      for (const row of rows.filter(isDeclared)) pins.push(await PinnedDataset.at(storage, db, row));
    });
    const files: DataFile[] = [];
    for (const pinned of pins) {
      await upkeep.finish(pinned.row);
      const own = await pinned.ownFiles();
      for (const file of [...own, ...(await pinned.foreignFiles(own, true))]) files.push(file);
      await pinned.confirm();
    }
    const stream = catalog.createReadStream({ autoClose: false });
    // The marker comes last, so that the gateway refuses what was unpacked from an archive that is cut short.
    yield* tarOf([
      [sqlitePathIn(''), { path: 'the catalog', bytes: (await catalog.stat()).size, read: () => stream }],
      ...files.map((file) => [joinPath(STORE_FOLDER, file.dataset ?? '', file.path), file] as const),
      [
        joinPath(STORE_FOLDER, MARKER_PATH),
        { path: MARKER_PATH, bytes: marker.length, read: () => Readable.from([marker]) },
      ],
    ]);
  } finally {
    for (const pinned of pins) await pinned.release();
    await catalog?.close();
  }
}

async function* tarOf(files: readonly (readonly [path: string, file: DataFile])[]): AsyncGenerator<Uint8Array> {
  const pack = new Pack({ portable: true });
  const stop = new AbortController();
  const mtime = new Date();
  async function fill(): Promise<void> {
    for (const [path, file] of files) {
      const entry = new ReadEntry(new Header({ path, type: 'File', size: file.bytes, mode: 0o600, mtime }));
      pack.add(entry);
      for await (const chunk of contentOf(file)) {
        stop.signal.throwIfAborted();
        if (!entry.write(chunk)) await once(entry, 'drain', { signal: stop.signal });
      }
      entry.end();
    }
    pack.end();
  }
  fill().catch((error: unknown) => stop.signal.aborted || pack.destroy(error as Error));
  try {
    yield* pack;
  } finally {
    stop.abort();
  }
}

/** An entry's size stands before its bytes, so a file of another size would spoil the archive. */
async function* contentOf(file: DataFile): AsyncGenerator<Buffer> {
  await checkStored(file);
  let bytes = 0;
  for await (const chunk of file.read()) {
    bytes += chunk.length;
    if (bytes > file.bytes) break;
    yield chunk;
  }
  if (bytes !== file.bytes)
    throw inFile(new GatewayError('file_changed', 'it changed during the backup; try again'), file);
}
