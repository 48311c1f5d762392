// All use of grpc-js's private fields is here. Its public interface shows a message only once all of it has arrived,
// which is too late to bound memory. So the manifest allows only patches of the version that the tests pin.
import type { ServerHttp2Stream } from 'node:http2';
import type { ServerInterceptingCallInterface } from '@grpc/grpc-js';

interface PrivateFields {
  stream: ServerHttp2Stream;
  incomingEncoding: string;
  metadataSent: boolean;
  deadlineTimer: NodeJS.Timeout | null;
}

/** Stops grpc-js from reading the call's messages, and returns their HTTP/2 stream and their compression. */
export function takeOverStream(call: ServerInterceptingCallInterface): { stream: ServerHttp2Stream; encoding: string } {
  const { stream, incomingEncoding, deadlineTimer } = call as unknown as PrivateFields;
  // A timeout of more than 24 days overflows in grpc-js, which would then end the call at once.
  if (deadlineTimer && Number(call.getDeadline()) < Date.now() - 1000) clearTimeout(deadlineTimer);
  return { stream: stream.removeAllListeners('data'), encoding: incomingEncoding };
}

/** Tells grpc-js that the response's headers have been written, so that it sends the status as trailers. */
export function markHeadersSent(call: ServerInterceptingCallInterface): void {
  (call as unknown as PrivateFields).metadataSent = true;
}
