import { type ErrorCode, GatewayError } from '../../base/errors.js';
import { BrokerError } from '../../gateway/stream-contract.js';
import { STATUS_OF_CATEGORY } from '../problem.js';

/** REST Proxy's error codes. The first three digits are the HTTP status. */
export const PROXY_CODES = {
  badRequest: 400,
  unsupportedType: 415,
  invalidBody: 422,
  authentication: 40101,
  authorization: 40301,
  topic: 40401,
  partition: 40402,
  keySchemaMissing: 42201,
  valueSchemaMissing: 42202,
  badSchema: 42205,
  emptyBody: 42206,
  registry: 42207,
  badBatch: 42208,
  kafka: 50002,
  retriableKafka: 50003,
} as const;

const EQUIVALENTS: Partial<Record<ErrorCode, number>> = {
  unauthenticated: PROXY_CODES.authentication,
  forbidden: PROXY_CODES.authorization,
  topic_not_found: PROXY_CODES.topic,
  invalid_schema: PROXY_CODES.badSchema,
  subject_not_found: PROXY_CODES.registry,
  version_not_found: PROXY_CODES.registry,
  schema_not_found: PROXY_CODES.registry,
  incompatible_schema: PROXY_CODES.registry,
  unsupported_rules: PROXY_CODES.registry,
  registry_refused: PROXY_CODES.registry,
  registry_unavailable: PROXY_CODES.registry,
  broker_refused: PROXY_CODES.kafka,
  broker_unavailable: PROXY_CODES.retriableKafka,
};

/** A refusal of a request's shape, for which REST Proxy has a code of its own. */
export class ProxyError extends GatewayError {
  constructor(
    detail: string,
    readonly errorCode: number = PROXY_CODES.badRequest,
  ) {
    super('malformed_request', detail);
  }
}

export interface ProxyFailure {
  error_code: number;
  message: string;
}

export function failureOf(error: GatewayError): ProxyFailure {
  const place = error.record === undefined ? '' : `record ${error.record}: `;
  return { error_code: codeOf(error), message: place + error.message };
}

export function statusOf({ error_code }: Pick<ProxyFailure, 'error_code'>): number {
  return Number(String(error_code).slice(0, 3));
}

function codeOf(error: GatewayError): number {
  if (error instanceof ProxyError) return error.errorCode;
  if (error instanceof BrokerError) return PROXY_CODES[error.reason];
  const status = error.category === 'invalid' ? PROXY_CODES.badRequest : STATUS_OF_CATEGORY[error.category];
  return EQUIVALENTS[error.code] ?? status;
}
