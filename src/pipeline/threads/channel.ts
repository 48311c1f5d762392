import type { FlatJsonSchema } from '../../schema/json-schema/flat.js';
import type { Type } from '../../schema/model.js';
import { asBuffer } from '../bytes.js';
import { concatenate, giveUp, isGivenUp, MAX_REUSED_BYTES, release, spare } from '../memory.js';

/** A thread is sent its next tasks while it works, so that it never idles for a round trip. */
export const TASKS_PER_THREAD = 3;

const TYPE_KINDS: ReadonlySet<unknown> = new Set<(Type | FlatJsonSchema)['kind']>([
  ...(['null', 'boolean', 'int', 'long', 'uint', 'ulong', 'float', 'double', 'bytes', 'string'] as const),
  ...(['fixed', 'enum', 'record', 'array', 'map', 'union', 'json-schema'] as const),
]);

/** A buffer shorter than this is simply cloned with its message. */
const MIN_UNCLONED_BYTES = 1024;
const REGION_BYTES = MAX_REUSED_BYTES;

/** Memory that two threads share. Each direction has a region for each task under way. Unused pages cost nothing. */
export interface ChannelMemory {
  requests: SharedArrayBuffer;
  replies: SharedArrayBuffer;
}

export function createChannelMemory(): ChannelMemory {
  const length = TASKS_PER_THREAD * REGION_BYTES;
  return { requests: new SharedArrayBuffer(length), replies: new SharedArrayBuffer(length) };
}

/** A message between threads. `value` refers to types by number, so that each is sent once and keeps its identity. */
export interface ThreadMessage {
  value: unknown;
  newTypes: Map<number, Type>;
  /** Buffers that did not fit the shared region, and are transferred with the message. */
  transferred: ArrayBuffer[];
}

type Reference = { sentType: number } | { sharedAt: number; length: number };

/** Copies plain data. An object for which `replace` returns a value is replaced by that value. */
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
 * One end of the channel between two threads. Bytes are copied through shared memory, since transferring a buffer
 * detaches it, and the first detachment makes V8 replace the thread's compiled code with slower code.
 *
 * The regions are used in rotation, which is safe because replies come in the order of their requests. A worker reads a
 * request in place, and the pool copies a reply out before it sends the next task that uses the same region.
 */
export class ThreadChannel {
  readonly #sentTypes = new WeakMap<object, number>();
  readonly #receivedTypes = new Map<number, Type>();
  readonly #outgoing: Buffer;
  readonly #incoming: Buffer;
  #messagesSent = 0;
  typesSent = 0;
  /** The size of the largest buffer that has been sent or received. */
  largestBytes = 0;

  constructor(
    private readonly side: 'pool' | 'worker',
    { requests, replies }: ChannelMemory,
  ) {
    this.#outgoing = Buffer.from(side === 'pool' ? requests : replies);
    this.#incoming = Buffer.from(side === 'pool' ? replies : requests);
  }

  /** Sends `data`, and then releases those of its buffers that were given up. */
  send(port: { postMessage(message: ThreadMessage, transferred: ArrayBuffer[]): void }, data: unknown): void {
    const newTypes = new Map<number, Type>();
    const transferred = new Set<ArrayBuffer>();
    const sent: Uint8Array[] = [];
    let position = (this.#messagesSent++ % TASKS_PER_THREAD) * REGION_BYTES;
    const regionEnd = position + REGION_BYTES;

    const packBytes = (bytes: Uint8Array): Reference | Uint8Array => {
      const { length, buffer } = bytes;
      if (buffer instanceof SharedArrayBuffer && buffer !== this.#incoming.buffer) return bytes;
      this.largestBytes = Math.max(this.largestBytes, length);
      // A worker keeps nothing after its task, so it can give up all that it sends.
      sent.push(this.side === 'worker' ? spare(bytes) : bytes);
      if (length >= MIN_UNCLONED_BYTES && position + length <= regionEnd) {
        const sharedAt = position;
        // `fill` is a plain copy. `set` copies to shared memory a byte at a time, unless both sides are aligned alike.
        this.#outgoing.fill(bytes, sharedAt, sharedAt + length);
        position += Math.ceil(length / 8) * 8;
        return { sharedAt, length };
      }
      // A view is copied, or it would be sent with all the memory that it is a part of.
      const own = length >= MIN_UNCLONED_BYTES && isGivenUp(bytes) ? bytes : new Uint8Array(bytes);
      if (length >= MIN_UNCLONED_BYTES) transferred.add(own.buffer as ArrayBuffer);
      return own;
    };

    const value = mapData(data, (object) => {
      if (object instanceof Uint8Array) return packBytes(object);
      return TYPE_KINDS.has((object as Type).kind) ? this.#packType(object as Type, newTypes) : undefined;
    });
    port.postMessage({ value, newTypes, transferred: [...transferred] }, [...transferred]);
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

  unpack({ value, newTypes, transferred }: ThreadMessage): unknown {
    // Only a worker gives up what it receives. The pool may send a result to another thread and still need it.
    if (this.side === 'worker') for (const memory of transferred) giveUp(new Uint8Array(memory));
    for (const [id, type] of newTypes) this.#receivedTypes.set(id, type);
    return mapData(value, (object) => {
      const reference = object as Reference;
      if ('sentType' in reference) return this.#receivedTypes.get(reference.sentType);
      if ('sharedAt' in reference) {
        const bytes = this.#incoming.subarray(reference.sharedAt, reference.sharedAt + reference.length);
        return this.side === 'worker' ? bytes : concatenate([bytes]);
      }
      if (!(object instanceof Uint8Array)) return undefined;
      if (object.buffer instanceof ArrayBuffer) this.largestBytes = Math.max(this.largestBytes, object.length);
      return asBuffer(object);
    });
  }
}
