import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { readDataset } from '../../src/gateway/datasets/read-records.js';
import { writeRecords } from '../../src/gateway/datasets/write-records.js';
import { RANGE_BYTES } from '../../src/pipeline/container/checksums.js';
import { COMPRESSIONS } from '../../src/pipeline/container/format.js';
import { readBlocks, readHeader } from '../../src/pipeline/container/read.js';
import { encodeBlock, encodeHeader, newSync } from '../../src/pipeline/container/write.js';
import { ByteSource } from '../../src/pipeline/split/byte-source.js';
import { filesBelow } from '../support/avro-files.js';
import { openWorld, type Replica, type World } from '../support/datasets.js';
import { converted, folderWith, readLines, record } from '../support/scan.js';

const range = (count: number, first = 0) => Array.from({ length: count }, (_, index) => first + index);
const evens = (count: number, first = 0) => range(count, first).map((n) => 2 * n);

let world: World;
let gateway: Replica;
beforeEach(async () => {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  world = await openWorld();
  gateway = await world.replica();
});
afterEach(() => {
  vi.useRealTimers();
  return world.close();
});

function seeded(seed: number) {
  let state = seed;
  return (bound: number) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

function flipped(bytes: Buffer, position: number, bit = 0) {
  const copy = Buffer.from(bytes);
  copy[position] ^= 1 << bit;
  return copy;
}

/** Where the header and each block end. */
function boundariesOf(file: Buffer) {
  const sync = file.subarray(-16);
  const ends = [];
  for (let at = file.indexOf(sync); at >= 0; at = file.indexOf(sync, at + 16)) ends.push(at + 16);
  return ends;
}

const folder = () => join(world.store.location, 'd');
const files = () => filesBelow(folder()).filter((path) => path.endsWith('.avro'));

/** Seals records into a file of their own. */
async function sealed(ids: number[], options = {}) {
  const before = (await world.store.list('d')).map(({ path }) => path);
  await gateway.write('d', ids, options);
  await gateway.datasets.flush('d');
  const path = files().find((name) => !before.includes(`d/${name}`))!;
  const location = join(folder(), path);
  return { path, location, whole: readFileSync(location) };
}

async function readIds(options = {}) {
  async function* bytesOf({ rows }) {
    for await (const { bytes } of rows) yield bytes;
  }
  const text = (await buffer(readDataset(gateway.context, 'd', options, bytesOf, {}))).toString();
  return [...text.matchAll(/"id":(\d+)/g)].map(([, id]) => Number(id)).sort((a, b) => a - b);
}

async function partsOf(file: Buffer) {
  const input = new ByteSource(file);
  const { checksums: _, ...header } = await readHeader(input, DEFAULT_LIMITS);
  const blocks = [];
  for await (const group of readBlocks(input, header, DEFAULT_LIMITS)) blocks.push(...group);
  return { header, blocks };
}

const joined = (header, blocks) =>
  Buffer.concat([encodeHeader(header), ...blocks.map(({ count, bytes }) => encodeBlock(count, bytes, header.sync))]);

/** Makes a file, and its row in the catalog, what 0.1.0 would have written. */
async function withoutChecksums(file: Awaited<ReturnType<typeof sealed>>) {
  const { header, blocks } = await partsOf(file.whole);
  const whole = joined({ ...header, metadata: new Map([['serdegate.format', Buffer.from('1')]]) }, blocks);
  writeFileSync(file.location, whole);
  const row = world.catalog.db.updateTable('dataset_files').where('name', '=', file.path.split('/').at(-1)!);
  await row.set({ bytes: whole.length, sync: null }).execute();
  return { ...file, whole };
}

/** A file of three blocks, and a healthy neighbour that a compaction would merge it with. */
async function twoFiles(compression: string) {
  for (const first of [0, 20, 40]) await sealed(evens(20, first), { compression });
  await gateway.datasets.compact('d');
  const [path] = files();
  const location = join(folder(), path);
  const target = { path, location, whole: readFileSync(location) };
  return { target, healthy: await sealed(evens(20, 60), { compression }) };
}

describe.each(COMPRESSIONS)('under %s', (compression) => {
  test('each cut and flipped bit fails reads and compaction by name, and nothing is lost', async () => {
    const { target, healthy } = await twoFiles(compression);
    const { path, location, whole } = target;
    const random = seeded(compression.length);
    const boundaries = boundariesOf(whole);
    expect(boundaries).toHaveLength(4);
    const cuts = [0, ...boundaries.slice(0, -1), ...range(10).map(() => random(whole.length))];
    const inBody = () => boundaries[0] + random(whole.length - boundaries[0]);
    const flips = range(20).flatMap(() => [random(boundaries[0]), inBody()]);
    const damaged = [
      ...cuts.map((length) => whole.subarray(0, length)),
      ...flips.map((position) => flipped(whole, position, random(8))),
    ];
    for (const bytes of damaged) {
      writeFileSync(location, bytes);
      await expect(readIds()).rejects.toThrow(path);
      await expect(readLines(folder())).rejects.toThrow(path);
      await expect(gateway.datasets.compact('d')).rejects.toThrow(path);
      expect(files()).toEqual([path, healthy.path].sort());
    }
    writeFileSync(location, whole);
    expect(await gateway.datasets.compact('d')).toEqual({ filesBefore: 2, filesAfter: 1 });
    expect(await readIds()).toEqual(evens(80));
    expect(await world.store.list('_serdegate/staging')).toEqual([]);
  });

  test('every bit of a file is protected, with no catalog', async () => {
    const { whole } = await sealed(evens(5), { compression });
    async function passes(bytes: Buffer) {
      const input = new ByteSource(bytes);
      for await (const _ of readBlocks(input, await readHeader(input, DEFAULT_LIMITS), DEFAULT_LIMITS));
      return true;
    }
    expect(await passes(whole)).toBe(true);
    const unnoticed = [];
    for (const bit of range(8 * whole.length)) {
      if (await passes(flipped(whole, bit >> 3, bit & 7)).catch(() => false)) unnoticed.push(bit);
    }
    expect(unnoticed).toEqual([]);
  });
});

describe('a file', () => {
  test('of many ranges gives no wrong record before it fails', async () => {
    const schema = JSON.stringify(record({ id: 'int', k: 'int', text: { type: 'string' } }));
    const random = seeded(1);
    const lines = range(30_000).map((id) => JSON.stringify({ id, k: 0, text: `${random(2 ** 32)}`.repeat(8) }));
    const options = { from: 'json', schema, compression: 'uncompressed', saveMode: 'overwrite' } as const;
    await writeRecords(
      gateway.context,
      'd',
      options,
      lines.map((line) => Buffer.from(line)),
    );
    const [path] = files();
    const whole = readFileSync(join(folder(), path));
    for (const position of [...range(8).map(() => random(whole.length)), whole.length - 20]) {
      writeFileSync(join(folder(), path), flipped(whole, position));
      let text = '';
      async function* gather({ rows }) {
        for await (const { bytes } of rows) text += Buffer.from(bytes).toString();
        yield Buffer.alloc(0);
      }
      const error = await buffer(readDataset(gateway.context, 'd', {}, gather, {})).catch((thrown) => thrown);
      expect(error).toMatchObject({ code: 'data_loss', dataset: 'd', file: path });
      expect(position - error.offset).toSatisfy((distance) => distance >= 0 && distance < RANGE_BYTES);
      expect(lines.join('\n').startsWith(text)).toBe(true);
    }
  });

  test('that is gone, or that another has replaced, fails by name', async () => {
    const [first, second] = [await sealed([2]), await sealed([4])];
    expect(first.whole.length).toBe(second.whole.length);
    writeFileSync(first.location, second.whole);
    await expect(readIds()).rejects.toMatchObject({ code: 'data_loss', file: first.path });
    rmSync(first.location);
    await expect(readIds()).rejects.toMatchObject({ code: 'store_mismatch', file: first.path, isDamage: true });
    await expect(gateway.datasets.compact('d')).rejects.toThrow(first.path);
  });

  test('that is damaged spares other partitions, and goes with an overwrite of its own', async () => {
    const { location } = await sealed([2]);
    await sealed([1]);
    writeFileSync(location, '');
    expect(await readIds({ filter: 'k = 1' })).toEqual([1]);
    await gateway.write('d', [4], { saveMode: 'overwrite', partitionOverwriteMode: 'dynamic' });
    await gateway.datasets.upkeep.round();
    expect([await readIds(), gateway.failures]).toEqual([[1, 4], []]);
  });

  test('is checked by a conversion too', async () => {
    const { whole } = await sealed([2, 4], { compression: 'uncompressed' });
    await expect(converted({ to: 'json' }, flipped(whole, whole.length - 18, 1))).rejects.toThrow('checksum');
  });

  test('that another tool has rewritten or appended to is read without our checksums', async () => {
    const { whole } = await sealed([2, 4]);
    const { header, blocks } = await partsOf(whole);
    const rewritten = joined({ ...header, sync: newSync() }, [...blocks, ...blocks]);
    const appended = Buffer.concat([whole, whole.subarray(boundariesOf(whole)[0])]);
    expect(await readLines(await folderWith({ 'a.avro': rewritten, 'b.avro': appended }))).toHaveLength(8);
  });

  test('stays when the store spoils the file that was to replace it', async () => {
    const before = [(await sealed([2])).path, (await sealed([4])).path].sort();
    gateway.watch = async (step) => {
      if (step !== 'after stage') return;
      const [{ path, bytes }] = await world.store.list('_serdegate/staging');
      const location = join(world.store.location, path);
      writeFileSync(location, flipped(readFileSync(location), bytes - 20));
    };
    await expect(gateway.datasets.compact('d')).rejects.toThrow('no file was replaced');
    expect([files(), await readIds()]).toEqual([before, [2, 4]]);
  });
});

describe('a file of 0.1.0', () => {
  test('is checked by its size, its count, its schema and the checksums of its codec', async () => {
    const { target } = await twoFiles('snappy');
    const { path, location, whole } = await withoutChecksums(target);
    const [headerEnd, blockEnd] = boundariesOf(whole);
    for (const bytes of [
      whole.subarray(0, blockEnd),
      flipped(whole, headerEnd, 1),
      flipped(whole, headerEnd, 3),
      flipped(whole, whole.indexOf('"id"') + 1),
      flipped(whole, blockEnd - 25),
    ]) {
      writeFileSync(location, bytes);
      await expect(readIds()).rejects.toMatchObject({ code: 'data_loss', file: path });
      await expect(gateway.datasets.compact('d')).rejects.toMatchObject({ code: 'data_loss', file: path });
    }
    writeFileSync(location, whole);
    await gateway.datasets.compact('d');
    expect(await readIds()).toEqual(evens(80));
  });
});

describe.each([
  ['a flipped bit', (db) => db.updateTable('dataset_block_data').set({ data: Buffer.of(6, 0) })],
  ['a cut', (db) => db.updateTable('dataset_block_data').set({ data: Buffer.of(4) })],
  ['lost data', (db) => db.deleteFrom('dataset_block_data')],
  ['a wrong count', (db) => db.updateTable('dataset_blocks').set({ records: 2 })],
])('a pending block with %s', (_, spoil) => {
  const damage = { code: 'data_loss', dataset: 'd', file: expect.stringMatching(/^k=0\/pending-/) };
  async function upkeepLater() {
    vi.setSystemTime(Date.now() + 61_000);
    await gateway.datasets.upkeep.round();
  }
  beforeEach(async () => {
    await gateway.write('d', [2]);
    await spoil(world.catalog.db).execute();
    await gateway.write('d', [1, 4]);
  });

  test('fails reads, and is reported once by upkeep, which seals the rest', async () => {
    await expect(readIds()).rejects.toMatchObject(damage);
    await upkeepLater();
    await gateway.write('d', [6]);
    await upkeepLater();
    await upkeepLater();
    expect(gateway.failures).toMatchObject([damage]);
    expect(await world.idsInFolder('d')).toEqual([1, 4, 6]);
    await expect(readIds()).rejects.toMatchObject(damage);
    expect(await gateway.datasets.verify('d', DEFAULT_LIMITS)).toMatchObject({
      records: 3,
      damaged: [{ file: damage.file }],
    });
  });

  test('fails a flush, until adoption has set it aside', async () => {
    await expect(gateway.datasets.flush('d')).rejects.toMatchObject(damage);
    expect(await world.idsInFolder('d')).toEqual([1, 4]);
    gateway = await world.replica({ adopt: true });
    await gateway.datasets.flush('d');
    expect(await readIds()).toEqual([1, 4]);
    expect(await world.store.list('d/_set_aside/damaged')).toHaveLength(1);
  });
});
