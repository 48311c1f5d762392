import { setImmediate, setTimeout } from 'node:timers/promises';
import { GatewayError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { Backend } from '../backend.js';
import { searchKeysOf } from '../formats.js';
import type { StoredSchema, StoredVersion } from '../protocol.js';
import { parseStored } from '../sources.js';
import { qualify } from '../subjects.js';

const PAGE_SIZE = 500;
/** Unknown fingerprints must not turn into a flood of listings. */
const MIN_LISTING_INTERVAL_MS = 1000;

interface Entry {
  subject: string;
  context: string;
  id: number;
  keys: string[];
}

type ListPage = (offset: number, limit: number) => Promise<StoredVersion[]>;

/** Every version in a registry's default context, soft-deleted ones too, a page at a time. */
async function* listVersions(listPage: ListPage): AsyncGenerator<StoredVersion> {
  const seen = new Set<string>();
  for (let isNew = true; isNew; ) {
    isNew = false;
    for (const version of await listPage(seen.size, PAGE_SIZE)) {
      const place = `${version.version} ${version.subject}`;
      if (seen.has(place)) continue;
      seen.add(place);
      isNew = true;
      yield version;
    }
  }
}

/** Confluent's API cannot search by fingerprint or message name, so this lists the schemas and parses each once. */
export class SearchIndex {
  private entries: Entry[] = [];
  private epoch?: ReturnType<Backend['epoch']>;
  private listedAt = 0;
  private listing?: Promise<void>;

  constructor(
    private readonly upstream: Backend,
    private readonly listPage: ListPage,
    private readonly limits: Limits,
  ) {}

  async search(key: string, subject?: string): Promise<StoredSchema[]> {
    const isMatch = (entry: Entry): boolean =>
      entry.keys.includes(key) && (subject === undefined || entry.subject === qualify(subject));
    if (this.epoch !== this.upstream.epoch('current') || !this.entries.some(isMatch)) {
      this.listing ??= this.list().finally(() => {
        this.listing = undefined;
      });
      await this.listing;
    }
    const matches = new Map(this.entries.filter(isMatch).map((entry) => [`${entry.id} ${entry.context}`, entry]));
    return Promise.all([...matches.values()].map((entry) => this.upstream.schemaById(entry.id, entry.subject)));
  }

  private async list(): Promise<void> {
    await setTimeout(Math.max(0, this.listedAt + MIN_LISTING_INTERVAL_MS - Date.now()));
    this.listedAt = Date.now();
    const epoch = this.upstream.epoch('current');
    const known = new Map(this.entries.map(({ id, context, keys }) => [`${id} ${context}`, keys]));
    const entries: Entry[] = [];
    for await (const version of listVersions(this.listPage)) {
      const { subject, context, id } = version;
      const keys = known.get(`${id} ${context}`) ?? (await this.keysOf(version));
      known.set(`${id} ${context}`, keys);
      entries.push({ subject, context, id, keys });
    }
    this.entries = entries.sort((a, b) => b.id - a.id);
    this.epoch = epoch;
  }

  private async keysOf(version: StoredVersion): Promise<string[]> {
    await setImmediate();
    try {
      return searchKeysOf(await parseStored(version, this.upstream, this.limits));
    } catch (error) {
      // One schema that we cannot parse must not hide the others.
      if (error instanceof GatewayError && error.category !== 'unavailable') return [];
      throw error;
    }
  }
}
