import { limitExceeded } from '../base/limits.js';
import type { Gateway } from '../gateway/gateway.js';
import { Spool, spoolMemoryBytes } from '../pipeline/spool.js';
import type { HttpCall } from './call.js';
import { isStreamed, type Reply } from './route.js';

/**
 * Makes all of a streamed reply before any of it is sent. HTTP/1.0, which proxies such as nginx speak unless told
 * otherwise, has no chunks: without a length, a reply that was cut short would pass for whole.
 */
export async function withLength(reply: Reply, call: HttpCall, gateway: Gateway): Promise<Reply> {
  const { body, headers } = reply;
  if (!isStreamed(body) || headers?.['content-length'] !== undefined) return reply;
  const { spoolDir, limits } = gateway.datasetContextFor(call.caller);
  const spool = new Spool(spoolDir);
  try {
    for await (const chunk of body) {
      call.throwIfAborted();
      const bytes = spool.byteLength + chunk.length;
      if (bytes > limits.maxRequestBytes) throw limitExceeded('a reply over HTTP/1.0', 'maxRequestBytes', limits);
      call.reserveUpTo(Math.min(bytes, spoolMemoryBytes()));
      await spool.write(chunk);
    }
  } catch (error) {
    await spool.discard();
    throw error;
  }
  return { ...reply, headers: { ...headers, 'content-length': spool.byteLength }, body: spool.finish() };
}
