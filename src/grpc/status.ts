import { Metadata, type StatusObject, status } from '@grpc/grpc-js';
import { type ErrorCategory, GatewayError } from '../base/errors.js';

export const STATUS_OF_CATEGORY: Readonly<Record<ErrorCategory, status>> = {
  usage: status.INVALID_ARGUMENT,
  malformed: status.INVALID_ARGUMENT,
  invalid: status.INVALID_ARGUMENT,
  unauthenticated: status.UNAUTHENTICATED,
  forbidden: status.PERMISSION_DENIED,
  'not-found': status.NOT_FOUND,
  timeout: status.DEADLINE_EXCEEDED,
  conflict: status.FAILED_PRECONDITION,
  precondition: status.ABORTED,
  'too-large': status.RESOURCE_EXHAUSTED,
  overloaded: status.UNAVAILABLE,
  unavailable: status.UNAVAILABLE,
  internal: status.INTERNAL,
};

// Clients drop trailers past 8 KiB, and percent-encoding can triple these.
const MAX_DETAIL_BYTES = 1500;
const MAX_PATH_BYTES = 350;

export const ENCODINGS_HEADER = { 'grpc-accept-encoding': 'identity,deflate,gzip' };

/** A breach of the gRPC protocol, for which gRPC's table of status codes prescribes the status. */
export class ProtocolError extends GatewayError {
  constructor(
    readonly grpcStatus: status,
    detail: string,
  ) {
    super('malformed_request', detail);
  }
}

export function toStatus(error: GatewayError, requestId?: string): StatusObject {
  const code = error instanceof ProtocolError ? error.grpcStatus : STATUS_OF_CATEGORY[error.category];
  // From this header a client learns which compressions it may use instead.
  const metadata = Metadata.fromHttp2Headers(code === status.UNIMPLEMENTED ? ENCODINGS_HEADER : {});
  metadata.set('serdegate-code', error.code);
  if (requestId) metadata.set('x-request-id', requestId);
  const place: string[] = [];
  if (error.record !== undefined) {
    metadata.set('serdegate-record', String(error.record));
    place.push(`record ${error.record}: `);
  }
  if (error.path) {
    const path = cut(error.path, MAX_PATH_BYTES);
    metadata.set('serdegate-path', path.replace(/[^ -$&-~]+/g, encodeURIComponent));
    place.push(`${path}: `);
  }
  if (error.offset !== undefined) metadata.set('serdegate-offset', String(error.offset));
  const details = place.join('') + cut(error.detail, MAX_DETAIL_BYTES);
  return { code, details, metadata };
}

function cut(text: string, maxBytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes));
  return (read < text.length ? `${text.slice(0, read)}…` : text).toWellFormed();
}
