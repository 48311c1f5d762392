import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { GatewayError } from '../base/errors.js';
import { isHiddenName, parsePartitionFolderName } from '../base/folder-names.js';
import { KeyedMutex } from '../base/keyed-mutex.js';
import {
  type FileEntry,
  type FileStore,
  folderOf,
  joinPath,
  readText,
  SYSTEM_FOLDER,
} from '../store/files/file-store.js';
import { forEachFile } from '../store/files/for-each-file.js';
import { type DataFile, holdsData, readRetirable, requireRemovable } from './data-file.js';
import { DEAD_LETTER_FOLDER } from './dead-letters.js';
import type { Declaration } from './declaration.js';
import { type NewFile, stageFiles } from './new-file.js';
import { isSameName, parsePartitionBy } from './partition-by.js';
import { committedAmong, type ListedFile, listCommitted, SPARK_LOG_FOLDER, type SparkLog } from './spark-log.js';

const JOURNAL_FOLDER = `${SYSTEM_FOLDER}/writes`;
const REPLACED_FOLDER = `${SYSTEM_FOLDER}/replaced`;
/** A file that is there for as long as a gateway has both old and new files in a dataset's folder. */
export const REPLACING_SIGN = `${SYSTEM_FOLDER}/replacing`;
const POLL_MS = 200;
const JOURNAL_RENEWAL_MS = 2000;
/** A journal that has not been renewed for this long is that of a write that died. */
const JOURNAL_LIFETIME_MS = 10_000;

/**
 * A folder has no catalog, so a write lists its changes here before it makes them. Removing the journal commits them:
 * until then our readers see the folder as it was, and after a crash the next write undoes them.
 */
interface Journal {
  format: 1;
  added: string[];
  retired: { id: string; path: string; bytes: number }[];
}

export interface ListOptions {
  includesDeadLetters?: boolean;
  /** The Spark log that governs the folder from outside it. */
  logAbove?: SparkLog;
}

/** Lists a folder that no catalog knows, without hidden files or the changes of unfinished writes, ours or Spark's. */
export async function listDataFiles(
  store: FileStore,
  { includesDeadLetters, logAbove }: ListOptions = {},
): Promise<DataFile[]> {
  const skip = (name: string): boolean => isHiddenName(name) && !(includesDeadLetters && name === DEAD_LETTER_FOLDER);
  const before = await readJournals(store);
  const present = await listBetweenReplacements(store, skip);
  const listed = logAbove ? committedAmong(present, '', logAbove) : present;
  const journals = [...new Map([...before, ...(await readJournals(store))]).values()];
  const retired = new Map(journals.flatMap((journal) => journal.retired.map((file) => [file.path, file] as const)));
  const added = new Set(journals.flatMap((journal) => journal.added));
  return [...listed.filter(({ path }) => !added.has(path) && !retired.has(path)), ...retired.values()]
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map((file) => ({
      path: file.path,
      bytes: file.bytes,
      link: 'link' in file ? file.link : undefined,
      written: 'written' in file ? file.written : undefined,
      read: () => readRetirable(store, file.path, async () => ('id' in file ? replacedPath(file.id) : undefined)),
    }));
}

/**
 * Adds files to a folder and removes others, as one change. `chooseReplaced` runs once no other write can change the
 * folder, and may refuse this one by throwing.
 */
export async function changeFolder(
  store: FileStore,
  files: readonly NewFile[],
  chooseReplaced: () => Promise<readonly DataFile[]>,
): Promise<void> {
  await refuseSparkSink(store);
  const journalPath = `${JOURNAL_FOLDER}/${randomUUID()}.json`;
  const journal: Journal = { format: 1, added: [], retired: [] };
  try {
    await waitForOtherWrites(store, journalPath, journal);
    await whileJournaled(store, journalPath, journal, async (save) => {
      const replaced = await chooseReplaced();
      requireRemovable(replaced);
      journal.added = files.map(({ folder, name }) => joinPath(folder, name));
      journal.retired = replaced.map(({ path, bytes }) => ({ id: randomUUID(), path, bytes }));
      await save();
      const staged = await stageFiles(store, '', files);
      await forEachFile(staged, async ({ folder, name }) => {
        if (!(await store.publish(joinPath(folder, name)))) throw undoneByAnother();
      });
      await forEachFile(journal.retired, ({ path, id }) => store.move(path, replacedPath(id)));
    });
  } catch (error) {
    // Should this fail too, the journal stays for the next write.
    await undo(store, journalPath, journal).catch(() => {});
    throw error;
  }
  await store.remove(journalPath);
  await forEachFile(journal.retired, ({ id }) => store.remove(replacedPath(id)));
}

/** Waits for the folder's running writes, and undoes those that died. */
export async function settleFolder(store: FileStore): Promise<void> {
  // These are listed first. Any that is still there once no journal is left was replaced by a write that committed.
  const replaced = await store.list(REPLACED_FOLDER);
  // Staleness is timed here, since the store's clock may differ from ours.
  const firstSeen = new Map<string, number>();
  const isStale = ({ path, modifiedMs }: FileEntry): boolean => {
    const seen = firstSeen.get(`${modifiedMs} ${path}`) ?? Date.now();
    firstSeen.set(`${modifiedMs} ${path}`, seen);
    return Date.now() - seen > JOURNAL_LIFETIME_MS || Date.now() - modifiedMs > 100 * JOURNAL_LIFETIME_MS;
  };
  for (let entries = await store.list(JOURNAL_FOLDER); entries.length > 0; entries = await store.list(JOURNAL_FOLDER)) {
    const stale = entries.find(isStale);
    const journal = stale && (await readJournals(store)).get(stale.path);
    if (journal) await undo(store, stale.path, journal);
    else await setTimeout(POLL_MS);
  }
  await forEachFile(replaced, ({ path }) => store.remove(path));
}

/** Spark cannot read a folder whose files lie under different partition columns. */
export function requireSamePartitions(location: string, files: readonly DataFile[], declaration: Declaration): void {
  const wanted = parsePartitionBy(declaration.partitionBy).map(({ column }) => column);
  for (const folder of new Set(files.filter(holdsData).map(({ path }) => folderOf(path)))) {
    const found = folder.split('/').flatMap((name) => parsePartitionFolderName(name)?.column ?? []);
    if (isSameName(found.join(), wanted.join())) continue;
    throw new GatewayError(
      'dataset_conflict',
      `${location} holds files partitioned by ${found.join(', ') || 'nothing'}, not by ${wanted.join(', ') || 'nothing'}; give the same partition columns, or overwrite it`,
    );
  }
}

async function refuseSparkSink(store: FileStore): Promise<void> {
  if ((await store.list(SPARK_LOG_FOLDER)).length === 0) return;
  throw new GatewayError(
    'dataset_conflict',
    `a Spark streaming query writes to ${store.location}, and readers see only the files that its ${SPARK_LOG_FOLDER} lists; choose another folder`,
  );
}

/** Only a gateway's catalog can tell which of its files count while it replaces some, so this waits for it to end. */
async function listBetweenReplacements(store: FileStore, skip: (name: string) => boolean): Promise<ListedFile[]> {
  const isSettled = async (): Promise<boolean> => !(await store.stat(REPLACING_SIGN));
  for (const deadline = Date.now() + JOURNAL_LIFETIME_MS; Date.now() < deadline; await setTimeout(POLL_MS)) {
    const listed = (await isSettled()) && (await listCommitted(store, '', skip));
    if (listed && (await isSettled())) return listed;
  }
  throw new GatewayError(
    'dataset_conflict',
    `a gateway is replacing files in ${store.location}, as ${REPLACING_SIGN} there shows; try again, and start that gateway if it has stopped`,
  );
}

/** Each write stores its journal before it looks for others, so if two start at once, at least one of them waits. */
async function waitForOtherWrites(store: FileStore, path: string, journal: Journal): Promise<void> {
  for (;;) {
    await settleFolder(store);
    const startMs = Date.now();
    await store.put(path, Buffer.from(JSON.stringify(journal)));
    if ((await store.list(JOURNAL_FOLDER)).every((entry) => entry.path === path)) return;
    await store.remove(path);
    await setTimeout(Math.random() * 4 * (Date.now() - startMs + 1));
  }
}

/** Renews the journal while `work` runs, to show that the write is alive. `work` calls `save` after changing it. */
async function whileJournaled(
  store: FileStore,
  path: string,
  journal: Journal,
  work: (save: () => Promise<void>) => Promise<void>,
): Promise<void> {
  let renewedMs = Date.now();
  let longestGapMs = 0;
  const saves = new KeyedMutex();
  const save = (): Promise<void> =>
    saves.share(path, async () => {
      await store.put(path, Buffer.from(JSON.stringify(journal)));
      longestGapMs = Math.max(longestGapMs, Date.now() - renewedMs);
      renewedMs = Date.now();
    });
  const timer = setInterval(() => save().catch(() => {}), JOURNAL_RENEWAL_MS);
  try {
    await work(save);
  } finally {
    clearInterval(timer);
    await saves.run(path, async () => {});
  }
  // After a pause so long, another write may have taken this one for dead.
  if (Math.max(longestGapMs, Date.now() - renewedMs) < JOURNAL_LIFETIME_MS) return;
  const published = await forEachFile(journal.added, (added) => store.stat(added));
  const restored = await forEachFile(journal.retired, (file) => store.stat(file.path));
  if (published.includes(undefined) || restored.some(Boolean)) throw undoneByAnother();
}

async function undo(store: FileStore, journalPath: string, { added, retired }: Journal): Promise<void> {
  await forEachFile(added, async (path) => {
    await store.discard(path);
    await store.remove(path);
  });
  await forEachFile(retired, ({ id, path }) => store.move(replacedPath(id), path));
  await store.remove(journalPath);
}

async function readJournals(store: FileStore): Promise<Map<string, Journal>> {
  const journals = new Map<string, Journal>();
  for (const { path } of await store.list(JOURNAL_FOLDER)) {
    const text = await readText(store, path);
    if (text !== undefined) journals.set(path, parseJournal(store, path, text));
  }
  return journals;
}

/** Anybody may have made the folder, so a journal must not be able to point outside it. */
function parseJournal(store: FileStore, path: string, text: string): Journal {
  try {
    const journal = JSON.parse(text) as Journal;
    const paths = [...journal.added, ...journal.retired.flatMap((file) => [file.id, file.path])];
    if (journal.format === 1 && !paths.some((named) => named.split(/[/\\]/).some(isHiddenName))) return journal;
  } catch {}
  const location = joinPath(store.location, path);
  throw new GatewayError('store_mismatch', `${location} is damaged, or was written by a newer serdegate`);
}

function replacedPath(id: string): string {
  return `${REPLACED_FOLDER}/${id}`;
}

function undoneByAnother(): GatewayError {
  return new GatewayError(
    'dataset_conflict',
    'this write stalled, and another write to the folder undid it; run it again',
  );
}
