import { GatewayError } from '../base/errors.js';
import { sumOf } from '../base/lists.js';
import { decompressHere, moreRoom, UNRESERVED_BLOCK_BYTES } from './container/codecs.js';
import type { CsvSegment } from './csv/row-json.js';
import type { Binding, BlockSegment, Job, Segment } from './job.js';
import { recycle, release, spare } from './memory.js';
import { consume, MAX_STRETCH_BYTES, placed, type Stretch } from './record-loop.js';

/** Runs the job's consumers over a segment, or over as much of it as makes a stretch, on this thread. */
export function runStretch(job: Job, segment: Segment, binding: Binding | undefined): Stretch | Promise<Stretch> {
  if (segment.layout === 'csv') return consumeCsv(job, segment, binding!);
  return segment.layout === 'blocks' ? inflateAndConsume(job, segment, binding) : consume(job, segment, binding, 0);
}

let csvReading: typeof import('./csv/row-json.js') | undefined;

async function consumeCsv(job: Job, segment: CsvSegment, binding: Binding): Promise<Stretch> {
  csvReading ??= await import('./csv/row-json.js');
  const { rowsAsJson, rowsAfter } = csvReading;
  const messages = rowsAsJson(segment, binding.source.type);
  const stretch = await consume(job, messages, binding, 0);
  recycle(messages.bytes);
  return { ...stretch, rest: stretch.failure ? undefined : rowsAfter(segment, stretch.records) };
}

/** Decompresses the leading blocks, enough for one stretch. */
async function inflateAndConsume(job: Job, segment: BlockSegment, binding: Binding | undefined): Promise<Stretch> {
  const { limits } = job.codec;
  const blocks = [...segment.blocks];
  const inflated: Uint8Array[] = [];
  let readyBytes = 0;
  let neededRoom: number | undefined;
  for (const [index, block] of blocks.entries()) {
    if (readyBytes >= MAX_STRETCH_BYTES) break;
    if (block.compression !== 'uncompressed') {
      const room = (index === 0 && segment.room) || UNRESERVED_BLOCK_BYTES;
      let bytes: Uint8Array | undefined;
      try {
        bytes = await decompressHere(block.compression, block.bytes, room, limits);
      } catch (error) {
        // The blocks before it come first; a later stretch meets this one again.
        if (index > 0) break;
        if (!(error instanceof GatewayError)) throw error;
        return { results: [], records: 0, rejections: [], inflatedBytes: 0, failure: placed(error, 0, block.offset) };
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
  const stretch = await consume(job, { layout: 'blocks', blocks }, binding, inflatedBytes);
  const rest = stretch.rest as BlockSegment | undefined;
  if (rest !== undefined) rest.room = neededRoom;
  for (const bytes of inflated.map(spare)) {
    if (!rest?.blocks.some((block) => block.bytes.buffer === bytes.buffer)) release(bytes);
  }
  return stretch;
}
