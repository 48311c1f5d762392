import type { MethodDefinition } from '@grpc/proto-loader';
import type { Access, Caller } from '../base/access.js';
import type { Cancellation } from '../base/cancellation.js';
import type { Tally } from '../gateway/access/traffic.js';
import type { Gateway } from '../gateway/gateway.js';
import type { Payloads } from '../pipeline/split/payloads.js';

/** One call, as an RPC's handler sees it. */
export interface RpcCall extends Cancellation {
  readonly caller: Caller;
  /** Fires when the call is cancelled. Where a Cancellation will do, the call itself is cheaper. */
  readonly signal: AbortSignal;
  /** Handlers add the records that they take in. */
  readonly tally: Tally;
}

export type Definition = MethodDefinition<object, object>;

/** Converts between an RPC's messages and their bytes. */
export interface Wire<Response = { payloads?: Payloads }> {
  requestStream: boolean;
  decode(bytes: Buffer): unknown;
  /** Returns the message with its prefix, in memory that the call may reuse. */
  encode(response: Response): Buffer;
}

/**
 * Messages are plain objects with camelCase keys. Fields that were not sent are absent, though repeated ones are empty
 * arrays. 64-bit integers and enums are strings, bytes are Buffers, and a field named `payloads` is a `Payloads`.
 */
export interface Rpc<Request = never, Response = object> {
  access: Access<Request> | 'public';
  /**
   * Answers one request message, and keeps no view of its bytes afterwards. A call with a single request may answer
   * with an iterable.
   */
  handle(request: Request, call: RpcCall, gateway: Gateway): Promise<Response> | AsyncIterable<Response>;
  /** Whether a request of a stream may be handled while earlier ones still are. The answers stay in order. */
  mayOverlap?(request: Request): boolean;
  /** Replaces the usual decoding or encoding. */
  wire?(definition: Definition): Partial<Wire<Response>>;
}

export interface Service {
  /** Default: `serdegate.v1`. */
  package?: string;
  name: string;
  /** The name of its file, within its package's folder. */
  file: string;
  rpcs: Record<string, Rpc>;
}

export const PACKAGE = 'serdegate.v1';

export const fullNameOf = (service: Service): string => `${service.package ?? PACKAGE}.${service.name}`;

/**
 * Proto3 cannot tell an empty or zero field from an absent one, unless the field is `optional`. The decoder marks such
 * a field that was sent with a second key, which is its name after an underscore.
 */
export function givenFields(message: object): Record<string, unknown> {
  const fields = Object.entries(message).filter(([name]) => !name.startsWith('_'));
  return Object.fromEntries(
    fields.filter(([name, value]) => `_${name}` in message || (Array.isArray(value) ? value.length : value)),
  );
}
