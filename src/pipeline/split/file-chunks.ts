import { readSync } from 'node:fs';
import { allocate, giveUp } from '../memory.js';
import { SEGMENT_BYTES } from './byte-source.js';

/**
 * Reads an open file as the body of a job, which reuses each chunk's memory once it has read it. The reads block this
 * thread, since every core is busy and handing a read to another thread costs more than the read.
 */
export async function* fileChunks(descriptor: number): AsyncGenerator<Buffer> {
  for (;;) {
    const buffer = allocate(SEGMENT_BYTES);
    const bytesRead = readSync(descriptor, buffer);
    if (bytesRead === 0) return;
    yield giveUp(buffer.subarray(0, bytesRead));
  }
}
