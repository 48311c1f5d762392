import { LRUCache } from 'lru-cache';
import { runsOf, sumOf } from '../base/lists.js';
import { scaledToMemory } from '../base/memory-bounds.js';
import { Spool } from '../pipeline/spool.js';
import type { Records } from './new-file.js';

const PAGE_BYTES = 64 * 1024;
const MAX_CACHED_PAGES = 256;

/** Blocks that are read together, or one large one. */
interface Page {
  start: number;
  length: number;
}

/** Where a block lies. */
export interface Extent {
  count: number;
  page: Page;
  offset: number;
  length: number;
}

/** Keeps a large write's blocks until its files are made. Those of neighbouring small partitions share one read. */
export class BlockSpool {
  private readonly spool: Spool;
  private readonly pages = new LRUCache<Page, Promise<Uint8Array>>({ max: scaledToMemory(MAX_CACHED_PAGES) });

  constructor(folder: string | undefined) {
    this.spool = new Spool(folder);
  }

  /** Await each write before the next. */
  async write(blocks: readonly Records[]): Promise<Extent[]> {
    const extents: Extent[] = [];
    let end = this.spool.byteLength;
    for (const run of runsOf(blocks, ({ bytes }) => bytes.length, PAGE_BYTES)) {
      const page = { start: end, length: sumOf(run, ({ bytes }) => bytes.length) };
      for (const { count, bytes } of run) {
        extents.push({ count, page, offset: end - page.start, length: bytes.length });
        end += bytes.length;
      }
    }
    await this.spool.write(Buffer.concat(blocks.map(({ bytes }) => bytes)));
    return extents;
  }

  async *read(extents: readonly Extent[]): AsyncIterable<Records> {
    for (const { count, page, offset, length } of extents) {
      const reading = this.pages.get(page) ?? this.spool.read(page.start, page.length);
      if (length < page.length) this.pages.set(page, reading);
      yield { count, bytes: (await reading).subarray(offset, offset + length) };
    }
  }

  discard(): Promise<void> {
    return this.spool.discard();
  }
}
