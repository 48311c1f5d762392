import type { Type } from '../../schema/model.js';
import { asBuffer } from '../bytes.js';
import { concatenate, giveUp, isGivenUp, MAX_REUSED_BYTES, release, spare } from '../memory.js';

/** Further tasks wait at the thread, so that it never idles for a round trip. */
export const TASKS_PER_THREAD = 3;

const TYPE_KINDS: ReadonlySet<unknown> = new Set<Type['kind']>([
  ...(['null', 'boolean', 'int', 'long', 'uint', 'ulong', 'float', 'double', 'bytes', 'string'] as const),
  ...(['fixed', 'enum', 'record', 'array', 'map', 'union'] as const),
]);

/** Shorter runs of bytes go within the message. */
const MIN_BOXED_BYTES = 1024;
const BOX_BYTES = MAX_REUSED_BYTES;

/** Memory that two threads share: a box for each task under way, in each direction. Untouched pages cost nothing. */
export interface Mailboxes {
  requests: SharedArrayBuffer;
  replies: SharedArrayBuffer;
}

export function createMailboxes(): Mailboxes {
  const length = TASKS_PER_THREAD * BOX_BYTES;
  return { requests: new SharedArrayBuffer(length), replies: new SharedArrayBuffer(length) };
}

/** A message between threads. Types stand in `value` as numbers, so that each crosses once and keeps its identity. */
export interface Parcel {
  value: unknown;
  newTypes: Map<number, Type>;
  /** Memory that was too large for the box, and moves with the message. */
  moved: ArrayBuffer[];
}

type Reference = { sentType: number } | { boxedAt: number; length: number };

/** Copies plain data, with `replace` deciding first on each object. */
function mapData(value: unknown, replace: (object: object) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const replacement = replace(value);
  if (replacement !== undefined) return replacement;
  if (Array.isArray(value)) return value.map((item) => mapData(item, replace));
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, mapData(item, replace)]));
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = mapData(copy[key], replace);
  return copy;
}

/**
 * One end of the line between two threads. Bytes cross in shared memory, since moving a buffer detaches it, and the
 * first detachment makes V8 discard the thread's compiled code and compile slower code in its place.
 *
 * Boxes are used in turn, which is safe because replies come in the order of their requests. A worker reads a request
 * in its box; the pool copies a reply out before it sends the task that takes the same box.
 */
export class ThreadChannel {
  readonly #sentTypes = new WeakMap<object, number>();
  readonly #receivedTypes = new Map<number, Type>();
  readonly #outgoing: Buffer;
  readonly #incoming: Buffer;
  #parcelsSent = 0;
  typesSent = 0;
  /** The longest run of bytes that has crossed, either way. */
  largestBytes = 0;

  constructor(
    private readonly side: 'pool' | 'worker',
    { requests, replies }: Mailboxes,
  ) {
    this.#outgoing = Buffer.from(side === 'pool' ? requests : replies);
    this.#incoming = Buffer.from(side === 'pool' ? replies : requests);
  }

  /** Bytes that were given up are released. */
  send(port: { postMessage(parcel: Parcel, moved: ArrayBuffer[]): void }, data: unknown): void {
    const newTypes = new Map<number, Type>();
    const moved = new Set<ArrayBuffer>();
    const sent: Uint8Array[] = [];
    let position = (this.#parcelsSent++ % TASKS_PER_THREAD) * BOX_BYTES;
    const boxEnd = position + BOX_BYTES;

    const packBytes = (bytes: Uint8Array): Reference | Uint8Array => {
      const { length, buffer } = bytes;
      if (buffer instanceof SharedArrayBuffer && buffer !== this.#incoming.buffer) return bytes;
      this.largestBytes = Math.max(this.largestBytes, length);
      // Nothing on a worker outlives its task.
      sent.push(this.side === 'worker' ? spare(bytes) : bytes);
      if (length >= MIN_BOXED_BYTES && position + length <= boxEnd) {
        const boxedAt = position;
        // `fill` is a plain copy. `set` takes shared memory a byte at a time, unless both sides are aligned alike.
        this.#outgoing.fill(bytes, boxedAt, boxedAt + length);
        position += Math.ceil(length / 8) * 8;
        return { boxedAt, length };
      }
      // A view would otherwise be sent with all the memory that it is a part of.
      const own = length >= MIN_BOXED_BYTES && isGivenUp(bytes) ? bytes : new Uint8Array(bytes);
      if (length >= MIN_BOXED_BYTES) moved.add(own.buffer as ArrayBuffer);
      return own;
    };

    const value = mapData(data, (object) => {
      if (object instanceof Uint8Array) return packBytes(object);
      return TYPE_KINDS.has((object as Type).kind) ? this.#packType(object as Type, newTypes) : undefined;
    });
    port.postMessage({ value, newTypes, moved: [...moved] }, [...moved]);
    sent.forEach(release);
  }

  #packType(type: Type, newTypes: Map<number, Type>): Reference {
    let sentType = this.#sentTypes.get(type);
    if (sentType === undefined) {
      sentType = this.typesSent++;
      this.#sentTypes.set(type, sentType);
      newTypes.set(sentType, type);
    }
    return { sentType };
  }

  unpack({ value, newTypes, moved }: Parcel): unknown {
    // On the pool's side, a result may be sent on and still be needed.
    if (this.side === 'worker') for (const memory of moved) giveUp(new Uint8Array(memory));
    for (const [id, type] of newTypes) this.#receivedTypes.set(id, type);
    return mapData(value, (object) => {
      const reference = object as Reference;
      if ('sentType' in reference) return this.#receivedTypes.get(reference.sentType);
      if ('boxedAt' in reference) {
        const bytes = this.#incoming.subarray(reference.boxedAt, reference.boxedAt + reference.length);
        return this.side === 'worker' ? bytes : concatenate([bytes]);
      }
      if (!(object instanceof Uint8Array)) return undefined;
      if (object.buffer instanceof ArrayBuffer) this.largestBytes = Math.max(this.largestBytes, object.length);
      return asBuffer(object);
    });
  }
}
