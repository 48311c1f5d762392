/** What becomes of a body that the client is still sending when its reply is ready. */
import type { IncomingMessage, ServerResponse } from 'node:http';

/** Time for the reply to reach the client, since closing with bytes unread resets the connection. */
const LINGER_MS = 500;

/** Reads on for a while, so that a client that sends all before it listens gets its reply too. */
export function discardRest(request: IncomingMessage, graceMs: number): void {
  request.removeAllListeners('readable').resume();
  const { socket } = request;
  if (request.complete || socket.destroyed) return;
  const timer = setTimeout(() => request.complete || socket.destroy(), graceMs).unref();
  request.once('end', () => clearTimeout(timer));
}

/** Reads no more, and closes the connection once the reply, which is written but not ended, has had time to arrive. */
export function closeUnread(request: IncomingMessage, response: ServerResponse): void {
  // Taking what has arrived frees it, but makes Node resume the socket on the next tick.
  request.removeAllListeners('readable').read();
  process.nextTick(() => request.socket.pause());
  setTimeout(() => response.destroy(), LINGER_MS).unref();
}
