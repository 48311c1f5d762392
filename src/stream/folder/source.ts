import type { Stats } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GatewayError } from '../../base/errors.js';
import type { Body } from '../../gateway/convert/contract.js';
import type { SourceStatus } from '../../gateway/stream-contract.js';
import { packPayloads } from '../../pipeline/split/payloads.js';
import { expectJob } from '../../pipeline/threads/placement.js';
import { type Checkpoint, type Move, PositionMoved, tryMove } from '../checkpoint.js';
import { type Delivery, DRAINED, type MessageContent, type SourceContext, type StreamSource } from '../source.js';
import { columnsOf } from './columns.js';
import type { FolderOptions } from './descriptor.js';
import { stampOf, WatchedFile } from './file.js';
import { type FolderListing, listFiles } from './listing.js';

/** Only a backlog fills a batch. Its files share a commit, and are then enough to go straight to a dataset's files. */
const BATCH_BYTES = 128 * 1024 * 1024;
const BATCH_FILES = 500;
const WAIT_MS = 25;
const MIN_LISTING_GAP_MS = 250;
/** Listing a large folder takes at most a tenth of the time. */
const LISTING_GAP_FACTOR = 9;
/** A file that ends inside a record must rest this many times as long. */
const UNFINISHED_FACTOR = 5;
/** The key of the mark that says that the first start is over. No file has it as its path. */
const BEGUN = '';

/** A file's mark in the checkpoint, as JSON. */
interface FileMark {
  /** The file's stamp when it was last stored or rejected. */
  stamp: string;
  /** How many of its bytes are stored, with their checksum. */
  taken: number;
  checksum?: number;
  /** It was there at the first start, and is not wanted. */
  skipped?: true;
}

interface Waiting {
  stats: Stats;
  /** Since when it has not changed. */
  stillSince: number;
  restMs: number;
}

export async function openFolder(options: FolderOptions, context: SourceContext): Promise<StreamSource> {
  if (!(await stat(options.path).catch(() => undefined))?.isDirectory()) {
    throw new GatewayError('file_not_found', `${options.path} is not a folder`);
  }
  const folder = await realpath(options.path);
  // Reading the dataset's own files would never end.
  const excluded = options.storeLocation && (await realpath(options.storeLocation).catch(() => options.storeLocation));
  const list = (): Promise<FolderListing> => listFiles(folder, options.pathGlobFilter, excluded);
  const checkpoint = await context.checkpoint(`files ${folder}`);
  if (!(await checkpoint.read([BEGUN])).has(BEGUN)) {
    const skipped: FileMark = { stamp: '', taken: 0, skipped: true };
    const existing = options.includeExistingFiles ? [] : [...(await list()).files.keys()];
    const moves = [BEGUN, ...existing].map((key): Move => ({ key, to: JSON.stringify(skipped) }));
    await tryMove(checkpoint, moves);
  }
  return new FolderSource(folder, list, options, checkpoint, context);
}

class FolderSource implements StreamSource {
  /** The stamps of the files that are dealt with, or under way. Only these need not be looked up. */
  private readonly settled = new Map<string, string>();
  private readonly underWay = new Set<string>();
  private waiting?: Map<string, Waiting>;
  /** Under `availableNow`: the files that were there at the start. */
  private wanted?: Set<string>;
  /** The files that were there at the first start, and are not wanted. */
  private readonly unwanted = new Set<string>();
  /** Files whose schema does not meet the declaration. They wait until the `untried` ones show whether any does. */
  private readonly postponed = new Map<string, Waiting>();
  private untried?: string[];
  private unreadable = new Map<string, string>();
  private nextListingAt = 0;
  private isHeld = false;

  constructor(
    private readonly folder: string,
    private readonly list: () => Promise<FolderListing>,
    private readonly options: FolderOptions,
    readonly checkpoint: Checkpoint,
    private readonly context: SourceContext,
  ) {}

  async fetch(): Promise<Delivery[] | undefined | typeof DRAINED> {
    if (Date.now() >= this.nextListingAt) await this.relist();
    if (this.postponed.size > 0 && !this.hasUntried) this.resumePostponed();
    const batch: Delivery[] = [];
    let bytes = 0;
    for (const [path, file] of this.isHeld ? [] : (this.waiting ?? [])) {
      if (Date.now() < file.stillSince + file.restMs || this.underWay.has(path)) continue;
      const delivery = await this.deliveryOf(path, file).catch((error: unknown) => {
        // It has changed, and the next listing will say how.
        if (error instanceof PositionMoved) file.stillSince = this.nextListingAt;
        // The files of the batch are under way and must be delivered, so the error is left to the next fetch.
        else if (batch.length === 0) throw error;
        else bytes = BATCH_BYTES;
      });
      if (delivery) batch.push(delivery);
      bytes += delivery?.bytes ?? 0;
      if (bytes >= BATCH_BYTES || batch.length === BATCH_FILES) break;
    }
    expectJob(bytes);
    if (batch.length > 0) return batch;
    if (this.wanted && this.status().lag === 0) return DRAINED;
    return sleep(this.underWay.size > 0 ? 0 : WAIT_MS, undefined);
  }

  rewind(): void {
    for (const path of this.underWay) this.settled.delete(path);
    this.underWay.clear();
    this.nextListingAt = 0;
  }

  hold(held: boolean): void {
    this.isHeld = held;
  }

  status(): SourceStatus {
    return { lag: this.waiting && this.waiting.size + this.underWay.size + this.postponed.size };
  }

  private get hasUntried(): boolean {
    return !!this.untried?.some((path) => this.waiting?.has(path) || this.underWay.has(path));
  }

  private resumePostponed(): void {
    for (const [path, file] of this.postponed) {
      this.settled.delete(path);
      this.waiting?.set(path, file);
    }
    this.postponed.clear();
  }

  private async relist(): Promise<void> {
    const began = Date.now();
    const { files, skipped: unmatched, unreadable } = await this.list();
    for (const [path, code] of unreadable) {
      if (this.unreadable.has(path)) continue;
      this.context.warn(
        `the folder ${join(this.folder, path)} cannot be read (${code}); its files are not taken until it can`,
      );
    }
    this.unreadable = unreadable;
    this.context.counts.unreadableFolders = unreadable.size;
    if (this.options.availableNow) this.wanted ??= new Set(files.keys());
    for (const path of this.settled.keys()) if (!files.has(path)) this.settled.delete(path);
    const changed = [...files].filter(
      ([path, stats]) => this.settled.get(path) !== stampOf(stats) && this.wanted?.has(path) !== false,
    );
    const marks = await this.checkpoint.read(changed.map(([path]) => path));
    const waiting = new Map<string, Waiting>();
    for (const [path, stats] of changed.sort(([a, x], [b, y]) => x.mtimeMs - y.mtimeMs || (a < b ? -1 : 1))) {
      const { stamp, skipped } = markOf(marks.get(path));
      const earlier = this.waiting?.get(path);
      if (skipped) this.unwanted.add(path);
      if (skipped || stamp === stampOf(stats)) this.settled.set(path, stampOf(stats));
      else if (earlier && stampOf(earlier.stats) === stampOf(stats)) waiting.set(path, earlier);
      else {
        // Once the folder is being watched, a change is dated by our clock: a file server's may differ.
        const stillSince = this.waiting ? Date.now() : Math.min(stats.ctimeMs, Date.now());
        waiting.set(path, { stats, stillSince, restMs: this.options.settleTime });
      }
    }
    this.waiting = waiting;
    this.context.counts.skippedFiles = unmatched + [...this.unwanted].filter((path) => files.has(path)).length;
    this.nextListingAt = Date.now() + Math.max(MIN_LISTING_GAP_MS, LISTING_GAP_FACTOR * (Date.now() - began));
  }

  private async deliveryOf(path: string, waiting: Waiting): Promise<Delivery | undefined> {
    const { settleTime, allowOverwrites } = this.options;
    const { stats } = waiting;
    const fullPath = join(this.folder, path);
    const use = <Result>(work: (file: WatchedFile) => Promise<Result>): Promise<Result> =>
      WatchedFile.use(fullPath, stats, this.options, work);
    const from = (await this.checkpoint.read([path])).get(path);
    const mark = markOf(from);
    const found = await use(async (file) => ({
      seemsComplete: await file.seemsComplete(),
      repeatedLines: await file.repeatedLines(mark.taken),
      continues:
        mark.taken <= stats.size && (mark.taken === 0 || (await file.checksumOf(mark.taken)) === mark.checksum),
    })).catch((error: unknown) => {
      // Reading it will fail in the same way, and make it a dead letter.
      if (error instanceof GatewayError && error.category === 'invalid') return undefined;
      throw error;
    });
    if (found?.seemsComplete === false) waiting.restMs = UNFINISHED_FACTOR * settleTime;
    if (Date.now() < waiting.stillSince + waiting.restMs) return undefined;

    const start = found?.continues ? mark.taken : 0;
    let reading: WatchedFile | undefined;
    const readFile = <Result>(take: (body: Body) => Promise<Result>): Promise<Result> =>
      use(async (file) => {
        reading = file;
        if (found?.continues || allowOverwrites) return take(await file.body(start, mark.checksum ?? 0));
        const detail = 'the file was replaced after it was taken; give it a new name, or set allowOverwrites';
        throw new GatewayError('file_changed', detail);
      });
    const stamp = stampOf(stats);
    const content: MessageContent =
      start === stats.size || mark.stamp === stamp ? { messages: packPayloads([]) } : { readFile };
    const moveTo = (to: FileMark): Move[] =>
      mark.stamp === stamp ? [] : [{ key: path, from, to: JSON.stringify(to) }];
    this.waiting?.delete(path);
    this.settled.set(path, stamp);
    this.underWay.add(path);
    return {
      ...content,
      format: found?.continues ? { repeatedLines: found.repeatedLines } : undefined,
      bytes: 'readFile' in content ? stats.size - start : 0,
      // The checksum is known only once the file has been read.
      get moves(): Move[] {
        return moveTo({ stamp, taken: stats.size, checksum: (reading ?? mark).checksum });
      },
      movesIfRejected: moveTo({ ...mark, stamp }),
      originOf: () => ({ source: 'file', path: fullPath, ...(start > 0 && { start }) }),
      columns: columnsOf(path, this.options.includeMetadata ? { fullPath, stats } : undefined),
      postpone: () => {
        this.underWay.delete(path);
        this.postponed.set(path, waiting);
        this.untried ??= [...(this.waiting?.keys() ?? []), ...this.underWay];
        return this.hasUntried;
      },
      acknowledge: () => void this.underWay.delete(path),
    };
  }
}

function markOf(json: string | undefined): FileMark {
  return json === undefined ? { stamp: '', taken: 0 } : (JSON.parse(json) as FileMark);
}
