import { randomUUID } from 'node:crypto';
import { zigzagBytes } from '../bytes.js';
import { concatenate } from '../memory.js';
import { withChecksums } from './checksums.js';
import { CONTAINER_MAGIC, type ContainerHeader } from './format.js';

/** UUIDs draw on a stock of random bytes, which makes one ten times as quick as `randomBytes`. */
export function newSync(): Buffer {
  return Buffer.from(randomUUID().replaceAll('-', ''), 'hex');
}

export function encodeHeader({ schema, compression, sync, metadata = new Map(), checksums }: ContainerHeader): Buffer {
  const plain: [string, Uint8Array][] = [
    ['avro.schema', Buffer.from(schema)],
    ['avro.codec', Buffer.from(compression === 'uncompressed' ? 'null' : compression)],
    ...metadata,
  ];
  const entries = checksums ? withChecksums(plain, sync, checksums) : plain;
  const keysAndValues = entries.flatMap(([key, value]) => [Buffer.from(key), value]);
  return Buffer.concat([
    CONTAINER_MAGIC,
    Buffer.from(zigzagBytes(entries.length)),
    ...keysAndValues.flatMap((bytes) => [Buffer.from(zigzagBytes(bytes.length)), bytes]),
    Buffer.of(0),
    sync,
  ]);
}

/** `compressed` is what `compress` made of `count` records. */
export function encodeBlock(count: number, compressed: Uint8Array, sync: Uint8Array): Buffer {
  return concatenate([Buffer.from([...zigzagBytes(count), ...zigzagBytes(compressed.length)]), compressed, sync]);
}
