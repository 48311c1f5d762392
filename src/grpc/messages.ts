import { allocate } from '../pipeline/memory.js';

// gRPC's framing: each message follows a flag that says whether it is compressed, and its length.

export const PREFIX_BYTES = 5;

/** Fills in the prefix of a message that was written after room for one. */
export function withPrefix(framed: Buffer): Buffer {
  framed[0] = 0;
  framed.writeUInt32BE(framed.length - PREFIX_BYTES, 1);
  return framed;
}

export function frameMessage(message: Uint8Array): Buffer {
  const framed = allocate(PREFIX_BYTES + message.length);
  framed.set(message, PREFIX_BYTES);
  return withPrefix(framed);
}

/** Cuts the chunks of a call into messages, one step at a time, so that each can be refused by its length. */
export class MessageReader {
  unreadBytes = 0;
  /** Of the message whose length was read last. */
  isCompressed = false;
  private readonly chunks: Buffer[] = [];
  private offset = 0;
  private partial: Buffer | undefined = undefined;
  private filled = 0;

  push(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.unreadBytes += chunk.length;
  }

  /** The length of the next message, once its prefix has come. */
  readLength(): number | undefined {
    const prefix = this.read(PREFIX_BYTES);
    if (prefix === undefined) return undefined;
    this.isCompressed = prefix[0] !== 0;
    return prefix.readUInt32BE(1);
  }

  /** The next `length` bytes, once all have come. Ask again with the same length until they have. */
  read(length: number): Buffer | undefined {
    const first = this.chunks[0];
    if (this.partial === undefined) {
      if (first && this.offset + length <= first.length) return this.take(first, length);
      if (!first && length > 0) return undefined;
    }
    const bytes = this.partial ?? allocate(length);
    for (let chunk = first; chunk && this.filled < length; chunk = this.chunks[0]) {
      const part = this.take(chunk, Math.min(length - this.filled, chunk.length - this.offset));
      bytes.set(part, this.filled);
      this.filled += part.length;
    }
    this.partial = this.filled < length ? bytes : undefined;
    if (this.partial) return undefined;
    this.filled = 0;
    return bytes;
  }

  private take(chunk: Buffer, length: number): Buffer {
    const part = chunk.subarray(this.offset, this.offset + length);
    this.unreadBytes -= length;
    this.offset += length;
    if (this.offset === chunk.length) {
      this.chunks.shift();
      this.offset = 0;
    }
    return part;
  }
}
