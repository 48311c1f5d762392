// All use of the private fields of Node's HTTP parser is here. Where they are missing, a body is only discarded more slowly.
import type { IncomingMessage } from 'node:http';

/** Its callbacks are kept at indexes that its class names. */
interface Parser extends Record<number, ((this: Parser) => void) | undefined> {
  constructor: { kOnBody?: number; kOnMessageComplete?: number };
  incoming?: IncomingMessage;
}

/**
 * Has the parser pass over the rest of a request's body. It would otherwise copy each chunk into a new Buffer, which costs
 * more than receiving it. The parser still finds the body's end, so the connection serves on.
 */
export function skipBody(request: IncomingMessage): void {
  const { socket } = request;
  const { parser } = socket as { parser?: Parser };
  if (parser?.incoming !== request) return;
  const { kOnBody, kOnMessageComplete } = parser.constructor;
  if (kOnBody === undefined || kOnMessageComplete === undefined) return;
  const { [kOnBody]: onBody, [kOnMessageComplete]: onComplete } = parser;
  // It is being skipped already.
  if (onBody === undefined) return;
  const restore = (): void => {
    parser[kOnBody] = onBody;
    parser[kOnMessageComplete] = onComplete;
    socket.off('close', restore);
  };
  parser[kOnBody] = undefined;
  // The next request may be in the same chunk, so the request's own events would come too late.
  parser[kOnMessageComplete] = (): void => {
    restore();
    onComplete?.call(parser);
  };
  // Node gives the parser of a closed connection to another.
  socket.prependListener('close', restore);
}
