import { setImmediate } from 'node:timers/promises';
import type { Cancellation } from '../../base/cancellation.js';
import { ByteSource, SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { Spool } from '../../pipeline/spool.js';
import type { ResolvedInput } from '../convert/contract.js';

/** Lets `work` read an input any number of times. Each reading gets a copy, since a reader may give its memory away. */
export async function withRereading<Result>(
  input: ResolvedInput,
  { spoolDir, signal }: { spoolDir?: string; signal?: Cancellation },
  work: (reread: () => ResolvedInput) => Promise<Result>,
): Promise<Result> {
  if ('payloads' in input) {
    return work(() => ({ ...input, payloads: { ...input.payloads, bytes: Buffer.from(input.payloads.bytes) } }));
  }
  if (input.bytes.ended && input.bytes.bytes.length <= SEGMENT_BYTES) {
    const whole = input.bytes.bytes;
    return work(() => ({ ...input, bytes: new ByteSource(Buffer.from(whole)) }));
  }
  const spool = new Spool(spoolDir);
  async function* parts(): AsyncGenerator<Uint8Array> {
    for await (const part of spool.parts(SEGMENT_BYTES)) {
      // Inference runs on the main thread, and a spool in memory would never let other requests in.
      await setImmediate();
      signal?.throwIfAborted();
      yield part;
    }
  }
  try {
    for await (const chunk of input.bytes.rest(SEGMENT_BYTES)) await spool.write(chunk);
    return await work(() => ({ ...input, bytes: new ByteSource(parts()) }));
  } finally {
    await spool.discard();
  }
}
