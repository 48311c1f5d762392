import { GatewayError } from '../../base/errors.js';
import type { Catalog } from '../../store/catalog/catalog.js';
import type { Tables } from '../../store/catalog/tables.js';
import { joinPath, readText, SYSTEM_FOLDER } from '../../store/files/file-store.js';
import { newId, type Storage } from './storage.js';

export const MARKER_PATH = `${SYSTEM_FOLDER}/marker.json`;
const STORE_FORMAT = 1;

interface Marker {
  format: number;
  catalog: string;
  /** No later intent has been published. A late replica may lower it, which only weakens the check. */
  intent: number;
  /** Says that the catalog had noted `intent` as its `marked_intent` first. The markers of 0.1.0 lack it. */
  noted?: true;
}

type StoreRow = Tables['dataset_store'];

/** The catalog does not describe the store, so publishing from it would double or lose records. */
export class MarkerMismatch extends GatewayError {
  constructor({ store }: Storage, reason: string) {
    const cure = 'point to the right catalog, or start once with --adopt-files to take the files as they are';
    super('store_mismatch', `${store.location} does not match the catalog: ${reason}; ${cure}`);
  }
}

/** The storages whose last comparison failed. */
const mismatched = new WeakSet<Storage>();

/** Compares the marker with the catalog, and then brings it up to date. */
export async function advanceMarker(storage: Storage): Promise<void> {
  await requireMatch(storage);
  await overwriteMarker(storage);
}

/**
 * The catalog notes the count before the marker gets it. A catalog that has lost commits may count up to the marker's
 * number again with other intents, but its note stays behind.
 */
export async function overwriteMarker({ catalog, store }: Storage): Promise<void> {
  const { catalog_id, last_intent } = await noteIntents(catalog);
  await store.put(MARKER_PATH, encodeMarker(catalog_id, last_intent));
}

export function encodeMarker(catalogId: string, intent: number): Buffer {
  const marker: Marker = { format: STORE_FORMAT, catalog: catalogId, intent, noted: true };
  return Buffer.from(`${JSON.stringify(marker)}\n`);
}

/** Also rejects while the store does not answer. */
export async function requireMatch(storage: Storage): Promise<void> {
  const reason = await findMismatch(storage);
  if (reason === undefined) {
    mismatched.delete(storage);
    return;
  }
  mismatched.add(storage);
  throw new MarkerMismatch(storage, reason);
}

/** Compares again only if the last comparison failed, so it costs nothing while all is well. */
export function requireNoKnownMismatch(storage: Storage): Promise<void> | undefined {
  return mismatched.has(storage) ? requireMatch(storage) : undefined;
}

/** Why the catalog cannot be trusted to describe the store, if it cannot. A store that is new gets its marker. */
export async function findMismatch(storage: Storage): Promise<string | undefined> {
  const { catalog, store } = storage;
  // The catalog is read before and after the marker, since other replicas may be advancing both.
  const hadPublished = await hasPublished(catalog);
  const text = await readText(store, MARKER_PATH);
  if (text === undefined) {
    if (hadPublished) return 'it has no marker, though the catalog lists files in it';
    await overwriteMarker(storage);
    return undefined;
  }
  const marker = parseMarker(text);
  if (!marker) return `its marker ${MARKER_PATH} is damaged`;
  if (marker.format > STORE_FORMAT) {
    throw new GatewayError(
      'store_mismatch',
      `a newer serdegate wrote ${joinPath(store.location, MARKER_PATH)} (format ${marker.format}); upgrade serdegate`,
    );
  }
  const row = await catalog.db.selectFrom('dataset_store').selectAll().executeTakeFirst();
  if (marker.catalog !== row?.catalog_id) return 'it was written with another catalog';
  if (marker.intent <= row.last_intent && (!marker.noted || marker.intent <= row.marked_intent)) return undefined;
  return 'the catalog is older than its files, as after restoring a backup or a failover to a standby that lagged';
}

async function hasPublished({ db }: Catalog): Promise<boolean> {
  return (await db.selectFrom('dataset_files').select('id').limit(1).executeTakeFirst()) !== undefined;
}

function noteIntents(catalog: Catalog): Promise<StoreRow> {
  return catalog.transaction(['dataset-store'], async (transaction) => {
    let row = await transaction.selectFrom('dataset_store').selectAll().executeTakeFirst();
    if (!row) {
      row = { catalog_id: newId(), last_intent: 0, marked_intent: 0 };
      await transaction.insertInto('dataset_store').values(row).execute();
    }
    if (row.marked_intent !== row.last_intent) {
      await transaction.updateTable('dataset_store').set({ marked_intent: row.last_intent }).execute();
    }
    return row;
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
