import { allocate, giveUp, recycle } from './memory.js';

/** Lets a transport share the pipeline's reused memory. Using it is optional: what is not given back is collected. */
export const bufferPool = {
  /** Like `Buffer.allocUnsafe`. */
  take: allocate,
  /** For a buffer that the caller owns and nobody will read again, such as an output once it has been written. */
  giveBack: recycle,
  /** For a chunk of an input that the caller will not look at again, so that the pipeline gives it back. */
  handOver: giveUp,
  /** Moves the `used` bytes of a buffer to one of `length`, and gives the first back. */
  enlarge(bytes: Buffer, used: number, length: number): Buffer {
    const larger = allocate(length);
    bytes.copy(larger, 0, 0, used);
    recycle(bytes);
    return larger;
  },
};
