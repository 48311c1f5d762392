import type { OutgoingHttpHeaders } from 'node:http2';
import { status } from '@grpc/grpc-js';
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

/** The trailers that end a call. */
export type Status = Readonly<OutgoingHttpHeaders>;

export const OK: Status = { 'grpc-status': status.OK };
export const DEADLINE_EXCEEDED: Status = {
  'grpc-status': status.DEADLINE_EXCEEDED,
  'grpc-message': encodeURI('Deadline exceeded'),
};

/** A breach of the gRPC protocol, for which gRPC's table of status codes prescribes the status. */
export class ProtocolError extends GatewayError {
  constructor(
    readonly grpcStatus: status,
    detail: string,
  ) {
    super('malformed_request', detail);
  }
}

export function toStatus(error: GatewayError, requestId?: string): Status {
  const code = error instanceof ProtocolError ? error.grpcStatus : STATUS_OF_CATEGORY[error.category];
  const trailers: OutgoingHttpHeaders = { 'grpc-status': code, 'serdegate-code': error.code };
  // From this header a client learns which compressions it may use instead.
  if (code === status.UNIMPLEMENTED) Object.assign(trailers, ENCODINGS_HEADER);
  if (requestId) trailers['x-request-id'] = requestId;
  const place: string[] = [];
  if (error.record !== undefined) {
    trailers['serdegate-record'] = error.record;
    place.push(`record ${error.record}: `);
  }
  if (error.path) {
    const path = cut(error.path, MAX_PATH_BYTES);
    trailers['serdegate-path'] = path.replace(/[^ -$&-~]+/g, encodeURIComponent);
    place.push(`${path}: `);
  }
  if (error.offset !== undefined) trailers['serdegate-offset'] = error.offset;
  trailers['grpc-message'] = encodeURI(place.join('') + cut(error.detail, MAX_DETAIL_BYTES));
  return trailers;
}

function cut(text: string, maxBytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes));
  return (read < text.length ? `${text.slice(0, read)}…` : text).toWellFormed();
}
