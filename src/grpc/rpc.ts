import type { MethodDefinition } from '@grpc/proto-loader';
import type { Access, Caller } from '../base/access.js';
import type { Cancellation } from '../base/cancellation.js';
import type { Tally } from '../gateway/access/traffic.js';
import type { Gateway } from '../gateway/gateway.js';

/** One call, as an RPC's handler sees it. */
export interface RpcCall extends Cancellation {
  readonly caller: Caller;
  /** Fires when the call is cancelled. Where a Cancellation will do, the call itself is cheaper. */
  readonly signal: AbortSignal;
  /** Handlers add the records that they take in. */
  readonly tally: Tally;
}

export type Definition = MethodDefinition<object, object>;

/** Between messages and their bytes. */
export interface Wire<Request = unknown, Response = unknown> {
  decode(bytes: Buffer): Request;
  /** With its prefix, in memory that the call may free. */
  encode(response: Response): Buffer;
}

/**
 * Messages are plain objects with camelCase keys. Fields that were not sent are absent, though repeated ones are
 * empty arrays; 64-bit integers and enums are strings, and bytes are Buffers.
 */
export interface Rpc<Request = never, Response = unknown> {
  access: Access<Request> | 'public';
  /**
   * Answers one request message, and keeps no view of its bytes afterwards. A call with a single request may answer
   * with an iterable.
   */
  handle(request: Request, call: RpcCall, gateway: Gateway): Promise<Response> | AsyncIterable<Response>;
  /** Whether a request of a stream may be handled while earlier ones still are. The answers stay in order. */
  mayOverlap?(request: Request): boolean;
  /** For an RPC that keeps its messages in a form of its own. */
  wire?(definition: Definition): Partial<Wire<unknown, Response>>;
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

/** Proto3 cannot tell an empty or zero field from an absent one. */
export function givenFields(message: object): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(message).filter(([, value]) => (Array.isArray(value) ? value.length : value)),
  );
}
