import { LRUCache } from 'lru-cache';
import { runsOf, sumOf } from '../base/lists.js';
import { scaledToMemory } from '../base/memory-bounds.js';
import { bufferPool } from '../pipeline/buffer-pool.js';
import { asBuffer } from '../pipeline/bytes.js';
import { Spool } from '../pipeline/spool.js';

const PAGE_BYTES = 64 * 1024;
const MAX_CACHED_PAGES = 256;

/** Blocks that are read together, or one large one. */
interface Page {
  start: number;
  length: number;
}

/** Where a block lies. */
export interface Extent {
  page: Page;
  offset: number;
  length: number;
}

/** Keeps a large write's blocks until its files are made. Those of neighbouring small partitions share one read. */
export class BlockSpool {
  private readonly spool: Spool;
  private readonly pages = new LRUCache<Page, Promise<Uint8Array>>({ max: scaledToMemory(MAX_CACHED_PAGES) });

  constructor(folder: string | undefined) {
    this.spool = new Spool(folder, { ownsChunks: true });
  }

  /** The blocks' memory is given up. Await each write before the next. */
  async write(blocks: readonly Uint8Array[]): Promise<Extent[]> {
    const extents: Extent[] = [];
    const start = this.spool.byteLength;
    const joined = bufferPool.take(sumOf(blocks, ({ length }) => length));
    let end = start;
    for (const run of runsOf(blocks, ({ length }) => length, PAGE_BYTES)) {
      const page = { start: end, length: sumOf(run, ({ length }) => length) };
      for (const block of run) {
        extents.push({ page, offset: end - page.start, length: block.length });
        joined.set(block, end - start);
        end += block.length;
        bufferPool.giveBack(block);
      }
    }
    await this.spool.write(joined);
    return extents;
  }

  async *read(extents: readonly Extent[]): AsyncIterable<Buffer> {
    for (const { page, offset, length } of extents) {
      const reading = this.pages.get(page) ?? this.spool.read(page.start, page.length);
      if (length < page.length) this.pages.set(page, reading);
      yield asBuffer(await reading).subarray(offset, offset + length);
    }
  }

  discard(): Promise<void> {
    return this.spool.discard();
  }
}
