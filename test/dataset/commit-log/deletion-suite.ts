import { buffer } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { changeDeclaration } from '../../../src/gateway/datasets/change-declaration.js';
import { deleteDeadLetters, deleteRecords } from '../../../src/gateway/datasets/delete-records.js';
import { readDeadLetters } from '../../../src/gateway/datasets/read-dead-letters.js';
import { readDataset } from '../../../src/gateway/datasets/read-records.js';
import { replayDeadLetters } from '../../../src/gateway/datasets/replay-dead-letters.js';
import { writeDeadLetters, writeRecords } from '../../../src/gateway/datasets/write-records.js';
import { encodeBlock, encodeHeader, newSync } from '../../../src/pipeline/container/write.js';
import { decodeContainer } from '../../support/avro-files.js';
import { type Backend, EVENT, openWorld, type Replica, type World, writeReplayable } from '../../support/datasets.js';

const record = (fields: Record<string, unknown>) =>
  JSON.stringify({
    type: 'record',
    name: 'Event',
    fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
  });
const linesOf = async (chunks) =>
  (await buffer(chunks))
    .toString()
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const range = (count: number) => [...Array(count).keys()];

/** Deletion by filter, expiry and replay, with two replicas. */
export function describeDeletions(title: string, backend: Backend = {}) {
  describe(title, () => {
    let world: World;
    let one: Replica;
    let other: Replica;
    beforeEach(async () => {
      // The client that makes buckets serves other suites too, and would keep the offset of a false clock.
      world = await openWorld(backend);
      vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: new Date('2026-06-15T12:00:00Z') });
      [one, other] = [await world.replica(), await world.replica()];
    });
    afterEach(async () => {
      vi.useRealTimers();
      await world.close();
      expect([...one.failures, ...other.failures]).toEqual([]);
    });

    const write = (options: object, rows: object[]) =>
      writeRecords(
        one.context,
        'd',
        { from: 'json', ...options },
        rows.map((row) => Buffer.from(JSON.stringify(row))),
      );
    const rows = () =>
      linesOf(
        readDataset(
          one.context,
          'd',
          {},
          async function* (stream) {
            for await (const { bytes } of stream.rows) yield Buffer.from(bytes);
          },
          {},
        ),
      );
    const letters = () => linesOf(readDeadLetters(one.context, 'd', {}));
    const paths = async () => (await world.store.list('d')).map(({ path }) => path);
    const remove = (filter: string, replica = one, dryRun = false) =>
      deleteRecords(replica.context, 'd', { filter, dryRun });
    /** The paths of the data files that `one` opens from here on. */
    function watchReads() {
      const opened: string[] = [];
      one.datasets.storage.store.read = (path, start) => {
        if (path.endsWith('.avro')) opened.push(path);
        return world.store.read(path, start);
      };
      return opened;
    }

    test('only the files that hold a match are rewritten, and the order of records stays', async () => {
      for (const ids of [
        [2, 4, 6],
        [8, 10],
        [1, 3],
      ]) {
        await one.write('d', ids);
        await one.datasets.flush('d');
      }
      await one.write('d', [4, 12, 5]);
      const before = await paths();
      expect(await remove('id = 4', one, true)).toEqual({ deleted: 2 });
      expect(await paths()).toEqual(before);
      expect(await remove('id = 4')).toEqual({ deleted: 2 });
      expect((await rows()).map(({ id }) => id)).toEqual([2, 6, 8, 10, 1, 3, 12, 5]);
      expect((await paths()).filter((path) => before.includes(path))).toHaveLength(2);
      expect(await world.count('dataset_blocks')).toBe(1);
      expect(await world.store.list('_serdegate/retired')).toEqual([]);
    });

    test.each(['snappy', 'deflate', 'uncompressed'])(
      'a %s file of many blocks keeps all its other records',
      async (compression) => {
        const all = range(30_000).map((id) => ({ id, user: id < 9000 ? 0 : id % 7, text: `text ${id}`.repeat(9) }));
        await write({ schema: record({ id: 'int', user: 'int', text: 'string' }), compression }, all);
        await one.datasets.flush('d');
        const kept = all.filter(({ id, user }) => !(user === 0 && id < 20_000));
        expect(await remove('user = 0 AND id < 20000')).toEqual({ deleted: all.length - kept.length });
        expect(JSON.stringify(await rows()) === JSON.stringify(kept)).toBe(true);
      },
    );

    test('a partition that the filter decides goes unread, with its folder', async () => {
      await one.write('d', [1, 2, 3, 4]);
      await one.datasets.flush('d');
      const opened = watchReads();
      expect(await remove('k = 1 OR (k = 7 AND id = 2)')).toEqual({ deleted: 2 });
      expect(opened).toEqual([]);
      expect((await paths()).join()).not.toContain('k=1');
    });

    test('each file keeps its own schema', async () => {
      await write({ schema: record({ id: 'int', n: 'int' }) }, [
        { id: 1, n: 1 },
        { id: 2, n: 2 },
      ]);
      await write({ schema: record({ id: 'int', n: 'long', more: 'string' }) }, [
        { id: 1, n: 3, more: 'a' },
        { id: 3, n: 4, more: 'b' },
      ]);
      await remove('id = 1');
      const files = await Promise.all((await paths()).map((path) => decodeContainer(world.store.read(path))));
      expect(files.flatMap(({ records }) => records.map((row) => ({ ...row }))).sort((a, b) => a.id - b.id)).toEqual([
        { id: 2, n: 2 },
        { id: 3, n: 4, more: 'b' },
      ]);
    });

    test("others' files keep their header, and files that were set aside are covered", async () => {
      await one.write('d', [2]);
      const sync = newSync();
      const metadata = new Map([['org.apache.spark.version', Buffer.from('2.4.8')]]);
      const header = encodeHeader({ schema: EVENT, compression: 'uncompressed', sync, metadata });
      const file = Buffer.concat([header, encodeBlock(3, Buffer.of(2, 2, 6, 2, 10, 2), sync)]);
      await world.store.put('d/k=1/theirs.avro', file);
      await world.store.put('d/_set_aside/k=1/old.avro', file);
      await world.store.put('d/_set_aside/damaged/cut.avro', file.subarray(0, -20));
      const earlier = await other.datasets.snapshot('d');
      expect(await remove('id = 3')).toEqual({ deleted: 1, deletedSetAside: 1, unreadableFiles: 1 });
      expect(earlier.files).toHaveLength(2);
      await earlier.release();
      expect(await remove('id = 5')).toMatchObject({ deleted: 1, deletedSetAside: 1 });
      expect([await one.ids('d'), await world.idsInFolder('d')]).toEqual([[1, 2], [1]]);
      const [path] = (await paths()).filter((found) => found.startsWith('d/k=1'));
      expect((await buffer(world.store.read(path))).toString('latin1')).toMatch(/2\.4\.8/);
      await one.datasets.remove('d');
      expect(await paths()).toEqual([]);
    });

    test('a write, a seal and a compaction in the middle of a deletion lose and double nothing', async () => {
      await one.write('d', [2, 4]);
      await one.datasets.flush('d');
      await one.write('d', [4, 6]);
      const stalled = one.stallAt('after stage');
      const deleting = remove('id = 4');
      const wake = await stalled;
      await other.write('d', [8]);
      await other.datasets.flush('d');
      await other.datasets.compact('d');
      wake();
      expect(await deleting).toEqual({ deleted: 2 });
      expect(await other.ids('d')).toEqual([2, 6, 8]);
    });

    test('a matching write that comes after the snapshot stays', async () => {
      await one.write('d', [2, 4]);
      const stalled = one.stallAt('after stage');
      const deleting = remove('id = 4');
      const wake = await stalled;
      await other.write('d', [4]);
      wake();
      expect([await deleting, await other.ids('d')]).toEqual([{ deleted: 1 }, [2, 4]]);
    });

    test('dead letters that match go, and those that cannot be read are counted', async () => {
      const texts = ['{"id":1,"k":1}', '{"id":7,"k":"x"}', '{"id":8,"k":"x"}', '{"id":7,', '{"ID_":7}'];
      const options = { from: 'json', schema: EVENT, mode: 'PERMISSIVE' } as const;
      await writeRecords(
        one.context,
        'd',
        options,
        texts.map((text) => Buffer.from(text)),
      );
      expect(await remove('id = 7')).toEqual({ deleted: 0, deletedDeadLetters: 1, unreadableDeadLetters: 2 });
      expect((await letters()).map(({ record }) => record)).toEqual([2, 3, 4]);
      expect(await deleteDeadLetters(one.context, 'd', { filter: "code = 'type_mismatch'" })).toEqual({ deleted: 1 });
      expect(await deleteDeadLetters(one.context, 'd', {})).toEqual({ deleted: 2 });
      expect([await world.count('dataset_erasures'), await world.count('dataset_readings')]).toEqual([0, 0]);
    });

    test('two replays at once write each letter once', async () => {
      await one.write('d', [1]);
      await writeReplayable(one, 'd', [2, 3, 4]);
      const stalled = one.stallAt('after stage');
      const first = replayDeadLetters(one.context, 'd', {});
      const wake = await stalled;
      expect(await replayDeadLetters(other.context, 'd', { filter: 'record < 2' })).toEqual({
        written: 2,
        rejected: 0,
      });
      wake();
      expect(await first).toEqual({ written: 1, rejected: 0 });
      expect([await one.ids('d'), await letters()]).toEqual([[1, 2, 3, 4], []]);
    });

    test('a deletion in the middle of a replay is not undone by it', async () => {
      await one.write('d', [1]);
      await writeReplayable(one, 'd', [2, 3]);
      const stalled = one.stallAt('after stage');
      const replaying = replayDeadLetters(one.context, 'd', {});
      const wake = await stalled;
      expect(await remove('id = 3', other)).toEqual({ deleted: 0, deletedDeadLetters: 1 });
      wake();
      await replaying;
      expect(await one.ids('d')).toEqual([1, 2]);
    });

    test('letters that do not say how they were read are replayed if they describe themselves', async () => {
      const trailing = { fields: [{ name: '_offset', type: { kind: 'long' } }], values: { bytes: Buffer.of(2) } };
      await one.write('d', [1], {}, { trailing });
      const problem = { code: 'unknown_field', detail: 'the schema lacked a field' } as const;
      for (const [origin, text] of [
        [{ source: 'kafka', topic: 't', offset: 17 }, '{"id":2,"k":0}'],
        [{ source: 'request' }, '3,1'],
        [{ source: 'file', path: 'a.json' }, ''],
      ]) {
        await writeDeadLetters(one.context, 'd', {}, [{ problem, payload: Buffer.from(text) }], {
          originOf: () => origin,
        });
      }
      expect(await replayDeadLetters(one.context, 'd', {})).toEqual({ written: 1, rejected: 2 });
      expect(await rows()).toContainEqual({ id: 2, k: 0, _offset: 17 });
    });

    const TIMED = record({ id: 'int', at: ['null', { type: 'long', logicalType: 'timestamp-micros' }] });
    const TIMES = [
      '2025-03-10T00:00:00Z',
      '2026-03-10T00:00:00Z',
      '2026-05-16T11:00:00Z',
      '2026-05-16T13:00:00Z',
      '2027-03-01T00:00:00Z',
      null,
    ];

    test.each([
      ['', 1],
      ['month(at)', 3],
      ['year(at),month(at)', 1],
      ['date(at)', 1],
    ])('expiry under partitionBy=%s keeps nulls and what is young, and reads %i files', async (partitionBy, reads) => {
      const options = { schema: TIMED, partitionBy, timeZone: '-11:00', retain: '30d', retainBy: 'at' };
      await write(
        options,
        TIMES.map((at, id) => ({ id, at })),
      );
      await one.datasets.flush('d');
      const opened = watchReads();
      expect(await one.datasets.expiry.expire('d')).toEqual({ deleted: 3 });
      expect(new Set(opened.filter((path) => !path.includes('HIVE'))).size).toBe(reads);
      expect(await other.ids('d')).toEqual([3, 4, 5]);
    });

    test('a date counts from its end in the declared zone', async () => {
      const schema = record({ id: 'int', on: { type: 'int', logicalType: 'date' } });
      const days = ['2026-06-13', '2026-06-14', '2026-06-15'].map((on, id) => ({ id, on }));
      await write({ schema, timeZone: '+13:00', retain: '1d', retainBy: 'on' }, days);
      expect(await one.datasets.expiry.expire('d')).toEqual({ deleted: 2 });
    });

    test('upkeep expires records and dead letters, and reads a file again only once it holds an old record', async () => {
      await write({ schema: TIMED, mode: 'PERMISSIVE' }, [
        { id: 1, at: '2026-06-10T00:00:00Z' },
        { id: 2, at: null },
        { id: 'x' },
      ]);
      await one.datasets.flush('d');
      await changeDeclaration(other.context, 'd', { retain: '30d', retainBy: 'at' });
      await other.datasets.expiry.expireDue();
      const opened = watchReads();
      for (const now of ['2026-06-20', '2026-07-09']) {
        vi.setSystemTime(new Date(now));
        await one.datasets.expiry.expireDue();
      }
      expect(opened).toEqual([]);
      vi.setSystemTime(new Date('2026-07-11'));
      await one.datasets.expiry.expireDue();
      expect([await one.ids('d'), (await letters()).length]).toEqual([[2], 1]);
      vi.setSystemTime(new Date('2026-07-16'));
      await one.datasets.expiry.expireDue();
      expect([await one.ids('d'), await letters()]).toEqual([[2], []]);
    });

    test('a change of retention neither fails a write under way nor is undone by it', async () => {
      await write({ schema: TIMED }, [{ id: 1, at: null }]);
      const stalled = one.stallAt('before commit');
      const writing = write({}, [{ id: 2, at: null }]);
      const wake = await stalled;
      await changeDeclaration(other.context, 'd', { retain: '30d', retainBy: 'at' });
      wake();
      await writing;
      expect([await one.ids('d'), (await one.datasets.find('d'))?.declaration.retain]).toEqual([[1, 2], '30d']);
    });
  });
}
