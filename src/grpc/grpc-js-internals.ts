// All use of grpc-js's private members is here. Its public interface shows a message only once all of it has arrived,
// which is too late to bound memory. So the manifest allows only patches of the version that the tests pin.
import type { IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import type { Server } from '@grpc/grpc-js';

interface PrivateMembers {
  _streamHandler(interceptors: unknown, stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void;
}

/**
 * Offers each new HTTP/2 stream to `take`, and leaves those that it declines to grpc-js. It must come before the server
 * is given connections, and the server's channelz must be off.
 */
export function offerStreams(
  server: Server,
  take: (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => boolean,
): void {
  const members = server as unknown as PrivateMembers;
  const handle = members._streamHandler.bind(server);
  members._streamHandler = (interceptors, stream, headers) => {
    if (!take(stream, headers)) handle(interceptors, stream, headers);
  };
}
