import { MAX_VARINT_BYTES } from '../pipeline/bytes.js';
import type { Payloads } from '../pipeline/split/payloads.js';
import { parseAvroType } from '../schema/avro/parse.js';
import type { RecordType } from '../schema/model.js';
import { recordSchema } from './descriptor.js';

/** `withDefaults` are whole Avro fields, which follow the others. */
export function columnsType(fields: Record<string, unknown>, ...withDefaults: object[]): RecordType {
  const schema = recordSchema('serdegate.Metadata', fields) as { fields: object[] };
  schema.fields.push(...withDefaults);
  return parseAvroType(JSON.stringify(schema)) as RecordType;
}

/** Writes rows of Avro values back to back, with no object for a row. */
export class AvroRows implements Payloads {
  count = 0;
  length = 0;
  private buffer = Buffer.allocUnsafe(1024);
  private edges = new Uint32Array(16);

  get bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  get bounds(): Uint32Array {
    return this.edges.subarray(0, 2 * this.count);
  }

  get heldBytes(): number {
    return this.length + 2 * this.count * Uint32Array.BYTES_PER_ELEMENT;
  }

  /** Also a count, or the index of a branch. It is never negative. */
  long(value: number): this {
    this.reserve(MAX_VARINT_BYTES);
    let rest = value * 2;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.buffer[this.length++] = (rest & 0x7f) | 0x80;
    this.buffer[this.length++] = rest;
    return this;
  }

  /** A string or bytes, behind their length. */
  sized(value: string | Uint8Array): this {
    const length = typeof value === 'string' ? Buffer.byteLength(value) : value.length;
    this.long(length).reserve(length);
    if (typeof value === 'string') this.buffer.write(value, this.length);
    else this.buffer.set(value, this.length);
    this.length += length;
    return this;
  }

  /** Bytes that need no length before them, such as a value that is Avro already. */
  encoded(value: Uint8Array): this {
    this.reserve(value.length);
    this.buffer.set(value, this.length);
    this.length += value.length;
    return this;
  }

  /** A map, or an array of keys and values. */
  pairs(entries: readonly [string, string | Uint8Array][]): this {
    if (entries.length > 0) this.long(entries.length);
    for (const [key, value] of entries) this.sized(key).sized(value);
    return this.long(0);
  }

  /** A key that may be null, and then headers, as dead letters and Kafka's metadata both have them. */
  envelope(key: string | Uint8Array | null | undefined, headers: readonly [string, string | Uint8Array][]): this {
    return (key === null || key === undefined ? this.long(0) : this.long(1).sized(key)).pairs(headers);
  }

  endRow(): this {
    const at = 2 * this.count++;
    if (at === this.edges.length) {
      const larger = new Uint32Array(2 * at);
      larger.set(this.edges);
      this.edges = larger;
    }
    this.edges[at] = at === 0 ? 0 : (this.edges[at - 1] as number);
    this.edges[at + 1] = this.length;
    return this;
  }

  private reserve(bytes: number): void {
    const needed = this.length + bytes;
    if (needed <= this.buffer.length) return;
    // The room that is never written takes no memory, unless it is cleared.
    const larger = Buffer.allocUnsafe(2 * needed);
    larger.set(this.bytes);
    this.buffer = larger;
  }
}
