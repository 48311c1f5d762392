import { GatewayError } from '../../base/errors.js';
import type { Reader } from '../../codec/plan.js';
import { loadInput, readNextRecord } from '../../codec/transcode.js';
import type { MessageSegment } from '../job.js';
import { SEGMENT_BYTES, SEGMENT_MESSAGES } from './byte-source.js';
import type { Cutter } from './split.js';

/** Avro records back to back. Nothing marks where one ends, so each is read once to find that out. */
export function concatenatedCutter(reader: Reader): Cutter<MessageSegment> {
  return {
    cut(input, window, last) {
      const { offset } = input;
      const bounds: number[] = [];
      let end = 0;
      loadInput(input.bytes.subarray(0, window));
      while (end < Math.min(window, SEGMENT_BYTES) && bounds.length < 2 * SEGMENT_MESSAGES) {
        const start = end;
        try {
          end = readNextRecord(reader, start, window);
          if (end === start)
            throw new GatewayError('trailing_bytes', "bytes are left, but the schema's records take none");
        } catch (error) {
          if (!(error instanceof GatewayError)) throw error;
          // The records before it come first, and the next cut meets this one again.
          if (start > 0 || (error.code === 'truncated_input' && !last)) break;
          throw Object.assign(error, { offset: offset + (error.offset ?? 0) });
        }
        bounds.push(start, end);
      }
      if (end === 0) return undefined;
      return { layout: 'messages', bytes: input.take(end), bounds: Uint32Array.from(bounds), next: 0, offset };
    },
  };
}
