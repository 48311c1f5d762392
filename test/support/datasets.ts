import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GatewayError } from '../../src/base/errors.js';
import { isHiddenName } from '../../src/base/folder-names.js';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { type DatasetSettings, DEFAULT_DATASET_SETTINGS } from '../../src/dataset/commit-log/storage.js';
import { Datasets } from '../../src/dataset/datasets.js';
import type { WriteOptions } from '../../src/gateway/datasets/options.js';
import { storedReading } from '../../src/gateway/datasets/reading.js';
import { type WriteExtras, writeRecords } from '../../src/gateway/datasets/write-records.js';
import { type Catalog, openCatalog } from '../../src/store/catalog/catalog.js';
import type { FileStore } from '../../src/store/files/file-store.js';
import { openFileStore } from '../../src/store/files/open.js';
import { decodeContainer } from './avro-files.js';

export const EVENT = JSON.stringify({
  type: 'record',
  name: 'Event',
  fields: [
    { name: 'id', type: 'int' },
    { name: 'k', type: 'int' },
  ],
});

/** Gives a fresh catalog and store. By default they are SQLite and a disk. */
export interface Backend {
  catalogUrl?(): Promise<string>;
  store?(): Promise<FileStore>;
}

/** Is told of each change to the catalog or the store, such as `before publish` and `after commit`. It may throw or wait. */
export type Watcher = (step: string) => unknown;

const STORE_CHANGES = ['put', 'stage', 'publish', 'discard', 'move', 'remove'];

/** A store that tells `watch` of its changes, and `before list` and `after list` of its listings. */
export function watchedStore(store: FileStore, watch: Watcher): FileStore {
  const watched = Object.create(store);
  for (const name of [...STORE_CHANGES, 'list']) {
    watched[name] = async (...args) => {
      await watch(`before ${name}`);
      const result = await store[name](...args);
      await watch(`after ${name}`);
      return result;
    };
  }
  return watched;
}

function watchedCatalog(catalog: Catalog, watch: Watcher, isDead: () => boolean, shared: boolean) {
  const changes = new WeakSet();
  const db = catalog.db.withPlugin({
    transformQuery({ node, queryId }) {
      if (isDead()) throw crash();
      if (node.kind !== 'SelectQueryNode') changes.add(queryId);
      return node;
    },
    async transformResult({ result, queryId }) {
      if (changes.has(queryId)) await watch('after statement');
      return result;
    },
  });
  async function transaction(locks, work) {
    await watch('before commit');
    const result = await catalog.transaction(locks, work);
    await watch('after commit');
    return result;
  }
  async function scrub() {
    await watch('before scrub');
    await catalog.scrub();
    await watch('after scrub');
  }
  return { db, shared, transaction, scrub, copyAfter: (work) => catalog.copyAfter(work) } as unknown as Catalog;
}

export const crash = () => new GatewayError('storage_unavailable', 'the process died');

export async function idsIn(files: { read(): AsyncIterable<Uint8Array> }[]) {
  const ids: number[] = [];
  for (const file of files) ids.push(...(await decodeContainer(file.read())).records.map(({ id }) => id));
  return ids.sort((a, b) => a - b);
}

/** One catalog and one store, and any number of processes on them. Their upkeep runs only when a test asks. */
export async function openWorld(backend: Backend = {}, dataDir = mkdtempSync(join(tmpdir(), 'serdegate-test-'))) {
  const catalog = await openCatalog({ dataDir, url: await backend.catalogUrl?.() });
  const store = await (backend.store?.() ?? openFileStore(join(dataDir, 'datasets')));

  async function replica(options: Partial<DatasetSettings> & { adopt?: boolean; alone?: boolean } = {}) {
    const self = { watch: (() => {}) as Watcher, dead: false, failures: [] as unknown[] };
    const watch = async (step: string) => {
      if (!self.dead) await self.watch(step);
      if (self.dead) throw crash();
    };
    const storage = {
      catalog: watchedCatalog(catalog, watch, () => self.dead, !options.alone || catalog.shared),
      store: watchedStore(store, watch),
      settings: { ...DEFAULT_DATASET_SETTINGS, ...options },
    };
    const datasets = new Datasets(storage, (error) => self.failures.push(error));
    await datasets.start(options);
    await datasets.upkeep.stop();
    const context = { datasets, limits: DEFAULT_LIMITS, registry: undefined as never };
    return Object.assign(self, {
      datasets,
      context,
      /** Writes a record for each id, to the partition `k=<id % 2>`. */
      write(name: string, ids: number[], given: WriteOptions = {}, extras: WriteExtras = {}) {
        const payloads = ids.map((id) => Buffer.from(JSON.stringify({ id, k: id % 2 })));
        return writeRecords(
          context,
          name,
          { from: 'json', schema: EVENT, partitionBy: 'k', ...given },
          payloads,
          extras,
        );
      },
      async ids(name: string) {
        const snapshot = await datasets.snapshot(name);
        return idsIn(snapshot.files).finally(snapshot.release);
      },
      /** Makes it stall at the next such step. Resolves, once it has, with what wakes it. */
      stallAt(step: string, skip = 0) {
        let left = skip;
        const asleep = resolvers();
        return new Promise<() => void>((stalled) => {
          self.watch = (current) => {
            if (current !== step || left-- > 0) return;
            stalled(asleep.resolve);
            return asleep.promise;
          };
        });
      },
    });
  }

  return {
    dataDir,
    catalog,
    store,
    replica,
    /** What another engine would read. */
    async idsInFolder(name: string) {
      const files = await store.list(name, isHiddenName);
      return idsIn(files.map(({ path }) => ({ read: () => store.read(path) })));
    },
    async count(table) {
      return (await catalog.db.selectFrom(table).selectAll().execute()).length;
    },
    async close() {
      await catalog.close();
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}

/** Stores JSON as dead letters that a replay can write, as if their fault had been cured since. */
export async function storeDeadLetters(context, name: string, texts: string[], options: WriteOptions) {
  const { id, text } = storedReading({ options, isText: true });
  const finish = (write, { collector }) => {
    for (const [record, payload] of texts.entries()) {
      const problem = { code: 'unknown_field', detail: 'the schema lacked a field', record };
      collector.addDeadLetter({ origin: { source: 'request' }, problem, payload: Buffer.from(payload), reading: id });
    }
    return context.datasets.writes.commit(
      { ...write, schemas: [], readings: new Map([[id, text]]) },
      collector,
      'append',
    );
  };
  await writeRecords(context, name, { from: 'json' }, { bytes: Buffer.from('[]') }, { finish });
}

export function writeReplayable({ context }: Replica, name: string, ids: number[]) {
  const texts = ids.map((id) => JSON.stringify({ id, k: id % 2 }));
  return storeDeadLetters(context, name, texts, { from: 'json' });
}

function resolvers() {
  let resolve!: () => void;
  const promise = new Promise<void>((given) => {
    resolve = given;
  });
  return { promise, resolve };
}

export type World = Awaited<ReturnType<typeof openWorld>>;
export type Replica = Awaited<ReturnType<World['replica']>>;
