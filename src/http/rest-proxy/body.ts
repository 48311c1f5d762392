import { type Limits, limitExceeded } from '../../base/limits.js';
import { labelOf } from '../../gateway/convert/label.js';
import { skipSpace } from '../../pipeline/bytes.js';
import { gunzip, limitedSource } from '../../pipeline/split/body.js';
import type { HttpCall } from '../call.js';
import { ProxyError } from './errors.js';
import { Nesting } from './json-text.js';

/** Chunks as they arrive, since a client may wait for each record's report before it sends the next. */
function chunksOf(call: HttpCall, limits: Limits): AsyncIterable<Uint8Array> {
  const { isGzip } = labelOf({ contentEncoding: call.headers['content-encoding'] });
  if (!isGzip) return call.chunks();
  return limitedSource(gunzip(limitedSource(call.chunks(), limits)), limits).rest(limits.maxRecordBytes);
}

/** A body that is one JSON value, and so has the limit of one record. */
export async function wholeBody(call: HttpCall, limits: Limits): Promise<Buffer> {
  const source = limitedSource(chunksOf(call, limits), limits);
  await source.fill(limits.maxRecordBytes + 1);
  if (source.bytes.length > limits.maxRecordBytes) throw limitExceeded('the body', 'maxRecordBytes', limits);
  call.reserveUpTo(source.bytes.length);
  return source.bytes;
}

/** The texts of JSON objects that follow each other. Each list holds those that one chunk completes. */
export async function* concatenatedObjects(call: HttpCall, limits: Limits): AsyncGenerator<Buffer[]> {
  const nesting = new Nesting();
  let pending: Uint8Array[] = [];
  let pendingBytes = 0;
  for await (const chunk of chunksOf(call, limits)) {
    const objects: Buffer[] = [];
    let start = 0;
    let failure: Error | undefined;
    for (let position = 0; position < chunk.length && failure === undefined; position++) {
      if (nesting.depth === 0) start = position = skipSpace(chunk, position, chunk.length);
      if (position === chunk.length) break;
      const wasInside = nesting.depth > 0;
      nesting.step(chunk[position] as number);
      if (pendingBytes + position - start >= limits.maxRecordBytes) {
        failure = limitExceeded('a record', 'maxRecordBytes', limits);
      } else if (nesting.depth <= 0 && !wasInside) {
        failure = new ProxyError('expected each record to be a JSON object, with only white space between them');
      } else if (nesting.depth === 0) {
        objects.push(Buffer.concat([...pending, chunk.subarray(start, position + 1)]));
        pending = [];
        pendingBytes = 0;
      }
    }
    if (nesting.depth > 0) {
      pending.push(Buffer.from(chunk.subarray(start)));
      pendingBytes += chunk.length - start;
    }
    if (objects.length > 0) yield objects;
    if (failure) throw failure;
  }
  if (nesting.depth > 0) throw new ProxyError('the body ends within a record');
}
