import { GatewayError } from '../../base/errors.js';
import type { Catalog } from '../../store/catalog/catalog.js';
import { joinPath, readText, SYSTEM_FOLDER } from '../../store/files/file-store.js';
import { newId, type Storage } from './storage.js';

export const MARKER_PATH = `${SYSTEM_FOLDER}/marker.json`;
const STORE_FORMAT = 1;

interface Marker {
  format: number;
  catalog: string;
  /** No later intent has been published. A late replica may lower it, which only weakens the check. */
  intent: number;
}

export async function writeMarker({ catalog, store }: Storage): Promise<void> {
  const marker: Marker = { format: STORE_FORMAT, ...(await catalogIdentity(catalog)) };
  await store.put(MARKER_PATH, Buffer.from(`${JSON.stringify(marker)}\n`));
}

/** Why the catalog cannot be trusted to describe the store, if it cannot. A store that is new gets its marker. */
export async function findMismatch(storage: Storage): Promise<string | undefined> {
  // The catalog is read before and after the marker, since other replicas may be advancing both.
  const hadPublished = await hasPublished(storage.catalog);
  const text = await readText(storage.store, MARKER_PATH);
  const identity = await catalogIdentity(storage.catalog);
  if (text === undefined) {
    if (hadPublished) return 'it has no marker, though the catalog lists files in it';
    await writeMarker(storage);
    return undefined;
  }
  const marker = parseMarker(text);
  if (!marker) return `its marker ${MARKER_PATH} is damaged`;
  if (marker.format > STORE_FORMAT) {
    throw new GatewayError(
      'store_mismatch',
      `a newer serdegate wrote ${joinPath(storage.store.location, MARKER_PATH)} (format ${marker.format}); upgrade serdegate`,
    );
  }
  if (marker.catalog !== identity.catalog) return 'it was written with another catalog';
  if (marker.intent > identity.intent) return 'the catalog is older than its files, as after restoring a backup';
  return undefined;
}

/** Rejects while the store does not answer. */
export async function probeStore({ store }: Storage): Promise<void> {
  if (!(await store.stat(MARKER_PATH))) throw new GatewayError('storage_unavailable', "the store's marker is gone");
}

async function hasPublished({ db }: Catalog): Promise<boolean> {
  return (await db.selectFrom('dataset_files').select('id').limit(1).executeTakeFirst()) !== undefined;
}

function catalogIdentity(catalog: Catalog): Promise<Omit<Marker, 'format'>> {
  return catalog.transaction(['dataset-store'], async (transaction) => {
    let row = await transaction.selectFrom('dataset_store').selectAll().executeTakeFirst();
    if (!row) {
      row = { catalog_id: newId(), last_intent: 0 };
      await transaction.insertInto('dataset_store').values(row).execute();
    }
    return { catalog: row.catalog_id, intent: row.last_intent };
  });
}

function parseMarker(text: string): Marker | undefined {
  try {
    const marker = JSON.parse(text) as Marker;
    return Number.isInteger(marker.format) ? marker : undefined;
  } catch {
    return undefined;
  }
}
