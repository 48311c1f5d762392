import { KeyedMutex } from '../base/keyed-mutex.js';
import { sumOf } from '../base/lists.js';
import type { DataFile } from './data-file.js';
import type { DatasetSnapshot } from './dataset-snapshot.js';
import { gather } from './gather.js';

/** For so little, the calls to the store cost more than converting the records. */
const MAX_SHARED_BYTES = 256 * 1024;
/** The size of pending records leaves out their header, so the files are counted too. */
const MAX_SHARED_FILES = 32;

interface Readers {
  count: number;
  snapshot: Promise<DatasetSnapshot>;
}

/** Gives one snapshot to all the readers of a dataset who ask before it has begun. */
export class SharedSnapshots {
  private readonly taking = new KeyedMutex();
  private readonly waiting = new Map<string, Readers>();

  constructor(private readonly take: (name: string) => Promise<DatasetSnapshot>) {}

  async join(name: string): Promise<DatasetSnapshot> {
    const readers = this.waiting.get(name) ?? this.open(name);
    readers.count++;
    const snapshot = await readers.snapshot;
    return { ...snapshot, release: async () => (--readers.count === 0 ? snapshot.release() : undefined) };
  }

  private open(name: string): Readers {
    const readers: Readers = {
      count: 0,
      snapshot: this.taking.run(name, async () => {
        await gather(() => readers.count);
        this.waiting.delete(name);
        const snapshot = await this.take(name);
        return { ...snapshot, files: withSharedReads(snapshot.files) };
      }),
    };
    this.waiting.set(name, readers);
    return readers;
  }
}

/** If the files are small, each is fetched once, and every reader checks its own copy. */
function withSharedReads(files: DataFile[]): DataFile[] {
  const areSmall = files.length <= MAX_SHARED_FILES && sumOf(files, ({ bytes }) => bytes) <= MAX_SHARED_BYTES;
  return areSmall ? files.map(fetchedOnce) : files;
}

function fetchedOnce(file: DataFile): DataFile {
  let content: Promise<Buffer[] | undefined> | undefined;
  const fetched = (): Promise<Buffer[] | undefined> => (content ??= chunksIfSmall(file));
  const { stat } = file;
  return {
    ...file,
    async *read() {
      const chunks = await fetched();
      if (chunks) yield Buffer.concat(chunks);
      else yield* file.read();
    },
    stat: stat && (() => fetched().then((chunks) => (chunks ? sumOf(chunks, ({ length }) => length) : stat()))),
  };
}

/** Undefined if the file has grown, or fails. Each reader then meets that for itself, at its place in the file. */
async function chunksIfSmall(file: DataFile): Promise<Buffer[] | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of file.read()) {
      bytes += chunk.length;
      if (bytes > MAX_SHARED_BYTES) return undefined;
      chunks.push(chunk);
    }
  } catch {
    return undefined;
  }
  return chunks;
}
