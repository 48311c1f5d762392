import { GatewayError } from '../base/errors.js';
import { sumOf } from '../base/lists.js';
import { decompressHere, moreRoom, UNRESERVED_BLOCK_BYTES } from './container/codecs.js';
import { collectGarbageIfDue } from './garbage.js';
import type { Binding, BlockSegment, Job, Segment } from './job.js';
import { release, spare } from './memory.js';
import { BoundConsumers, consume, maxPassBytes, type Pass, placed } from './record-loop.js';

/** Calls `run`, which converts about `bytes` without waiting. */
export type PassWrapper = <Result>(bytes: number, run: () => Result) => Result;

let wrap: PassWrapper = (_bytes, run) => run();

/** Lets a command tune V8 to the amount of work that it turns out to have. */
export function wrapPasses(wrapper: PassWrapper): void {
  wrap = wrapper;
}

/** Runs the job's consumers over a segment, or over as much of it as makes a pass, on this thread. */
export function runPass(job: Job, segment: Segment, binding: Binding | undefined): Pass | Promise<Pass> {
  collectGarbageIfDue();
  return segment.layout === 'blocks'
    ? inflateAndConsume(job, segment, binding)
    : wrap(segment.bytes.length, () => consume(new BoundConsumers(job), segment, binding, 0));
}

/** Decompresses the leading blocks, enough for one pass. */
async function inflateAndConsume(job: Job, segment: BlockSegment, binding: Binding | undefined): Promise<Pass> {
  const { limits } = job.codec;
  const blocks = [...segment.blocks];
  const inflated: Uint8Array[] = [];
  let readyBytes = 0;
  let neededRoom: number | undefined;
  for (const [index, block] of blocks.entries()) {
    if (readyBytes >= maxPassBytes()) break;
    if (block.compression !== 'uncompressed') {
      const room = (index === 0 && segment.room) || UNRESERVED_BLOCK_BYTES;
      let bytes: Uint8Array | undefined;
      try {
        bytes = await decompressHere(block.compression, block.bytes, room, limits, block.isChecked);
      } catch (error) {
        // The blocks before it come first; a later pass meets this one again.
        if (index > 0) break;
        if (!(error instanceof GatewayError)) throw error;
        return {
          results: [],
          records: 0,
          rejections: [],
          lossy: 0,
          inflatedBytes: 0,
          failure: placed(error, 0, block.offset),
        };
      }
      if (bytes === undefined) {
        if (index === 0) neededRoom = moreRoom(room, limits);
        break;
      }
      blocks[index] = { ...block, bytes, compression: 'uncompressed' };
      inflated.push(bytes);
    }
    readyBytes += blocks[index]!.bytes.length;
  }
  const inflatedBytes = sumOf(inflated, ({ length }) => length);
  const pass = await wrap(readyBytes, () =>
    consume(new BoundConsumers(job), { layout: 'blocks', blocks }, binding, inflatedBytes),
  );
  const rest = pass.rest as BlockSegment | undefined;
  if (rest !== undefined) rest.room = neededRoom;
  for (const bytes of inflated.map(spare)) {
    if (!rest?.blocks.some((block) => block.bytes.buffer === bytes.buffer)) release(bytes);
  }
  return pass;
}
