import { allocate, recycle } from './memory.js';

/** Lets a transport share the pipeline's reused memory. Using it is optional: what is not given back is collected. */
export const bufferPool = {
  /** Like `Buffer.allocUnsafe`. */
  take: allocate,
  /** For a buffer that the caller owns and nobody will read again, such as an output once it has been written. */
  giveBack: recycle,
};
