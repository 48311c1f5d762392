import { awaited, type Sequence } from '../../base/eager.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import type { Binding, Segment } from '../job.js';
import type { BoundSegment } from '../run.js';
import { type ByteSource, SEGMENT_BYTES } from './byte-source.js';

export interface Cutter<Cut extends Segment> {
  /**
   * Takes whole records off the input, from among its first `window` bytes; `last` says that the input ends there.
   * Undefined when they hold no whole record.
   */
  cut(input: ByteSource, window: number, last: boolean): Cut | undefined;
  /** The most input that a record of this many bytes can take. Default: as many. */
  encodedBytes?(recordBytes: number): number;
}

/** Cuts an input into segments. Memory stays at one segment, or one record where that is larger. */
export function* cuts<Cut extends Segment>(input: ByteSource, cutter: Cutter<Cut>, limits: Limits): Sequence<Cut> {
  const { maxRecordBytes } = limits;
  const maxWindow = (cutter.encodedBytes?.(maxRecordBytes) ?? maxRecordBytes) + SEGMENT_BYTES;
  for (let wanted = SEGMENT_BYTES; ; ) {
    if (!input.ended) yield input.fill(wanted);
    const { length } = input.bytes;
    // Finding a cut takes a scan, which is worth it only when there are several segments to share out.
    const window = length <= Math.min(4 * wanted, maxWindow) ? length : wanted;
    const last = input.ended && window === length;
    const segment = cutter.cut(input, window, last);
    if (segment !== undefined) {
      wanted = SEGMENT_BYTES;
      yield segment;
    } else if (last) {
      return;
    } else if (input.bytes.length === length) {
      if (window >= maxWindow) {
        throw Object.assign(limitExceeded('a record', 'maxRecordBytes', limits), { offset: input.offset });
      }
      wanted = Math.min(2 * window, maxWindow);
    }
  }
}

export function split<Cut extends Segment>(
  input: ByteSource,
  cutter: Cutter<Cut>,
  limits: Limits,
): AsyncGenerator<Cut> {
  return awaited(cuts(input, cutter, limits));
}

export async function* withBinding(segments: AsyncIterable<Segment>, binding: Binding): AsyncGenerator<BoundSegment> {
  for await (const segment of segments) yield { segment, binding };
}
