/** Every stable error code, with its category. */
export const ERROR_CATEGORIES = {
  invalid_option: 'usage',
  missing_driver: 'usage',
  invalid_query: 'usage',
  data_dir_in_use: 'usage',
  catalog_too_new: 'usage',

  malformed_request: 'malformed',
  malformed_json: 'malformed',
  malformed_csv: 'malformed',
  malformed_binary: 'malformed',
  truncated_input: 'malformed',
  trailing_bytes: 'malformed',
  bad_framing: 'malformed',

  type_mismatch: 'invalid',
  invalid_value: 'invalid',
  ambiguous_value: 'invalid',
  missing_field: 'invalid',
  unknown_field: 'invalid',
  duplicate_field: 'invalid',
  invalid_schema: 'invalid',
  schema_mismatch: 'invalid',
  unsupported_rules: 'invalid',

  unauthenticated: 'unauthenticated',
  forbidden: 'forbidden',

  route_not_found: 'not-found',
  subject_not_found: 'not-found',
  version_not_found: 'not-found',
  schema_not_found: 'not-found',
  message_not_found: 'not-found',
  dataset_not_found: 'not-found',
  file_not_found: 'not-found',
  stream_not_found: 'not-found',
  topic_not_found: 'not-found',

  request_timeout: 'timeout',
  cancelled: 'timeout',

  incompatible_schema: 'conflict',
  registry_refused: 'conflict',
  dataset_conflict: 'conflict',
  dataset_exists: 'conflict',
  idempotency_conflict: 'conflict',
  store_mismatch: 'conflict',
  broker_refused: 'conflict',
  data_loss: 'conflict',
  file_changed: 'conflict',

  precondition_failed: 'precondition',

  limit_exceeded: 'too-large',

  overloaded: 'overloaded',

  registry_unavailable: 'unavailable',
  broker_unavailable: 'unavailable',
  auth_unavailable: 'unavailable',
  shutting_down: 'unavailable',
  storage_unavailable: 'unavailable',
  backlog_full: 'unavailable',

  internal: 'internal',
} as const;

export type ErrorCode = keyof typeof ERROR_CATEGORIES;

/** What went wrong, in the terms that each transport maps to a status of its own. */
export type ErrorCategory = (typeof ERROR_CATEGORIES)[ErrorCode];

/** Where in the input an error lies. */
export interface ErrorLocation {
  /** Index of the record in its batch, from 0. */
  record?: number;
  /** Path of the field, such as `guests[2].age`. */
  path?: string;
  /** Byte offset in the input. */
  offset?: number;
}

/** An error as plain data, which crosses threads and goes into replies and dead letters. */
export interface Problem extends ErrorLocation {
  code: ErrorCode;
  /** What was expected, what came, and the likely cure. Safe to show to the caller. */
  detail: string;
}

export class GatewayError extends Error implements Problem {
  override readonly name = 'GatewayError';
  readonly code: ErrorCode;
  readonly detail: string;
  record?: number;
  path?: string;
  offset?: number;

  /** `cause` is for the log alone: it never reaches a reply. */
  constructor(code: ErrorCode, detail: string, { cause, record, path, offset }: ErrorLocation & ErrorOptions = {}) {
    super(path ? `${path}: ${detail}` : detail, cause === undefined ? undefined : { cause });
    this.code = code;
    this.detail = detail;
    this.record = record;
    this.path = path;
    this.offset = offset;
  }

  static from(problem: Problem): GatewayError {
    return new GatewayError(problem.code, problem.detail, problem);
  }

  get category(): ErrorCategory {
    return ERROR_CATEGORIES[this.code];
  }

  toProblem(): Problem {
    return { code: this.code, detail: this.detail, record: this.record, path: this.path, offset: this.offset };
  }
}

const INPUT_CATEGORIES: readonly ErrorCategory[] = ['malformed', 'invalid', 'too-large'];
/** A message or a file can name a schema that is unknown, or bring one that clashes with the dataset's. */
const INPUT_CODES: readonly ErrorCode[] = ['schema_not_found', 'message_not_found', 'dataset_conflict', 'file_changed'];

/** An error that the options or the declaration caused, although its code is one that bad input can have too. */
export class SetupError extends GatewayError {}

/**
 * Whether a record or a file can be to blame for an error. PERMISSIVE rejects input only for these. Any other error,
 * such as an outage, refused credentials or a wrong option, would reject good input too, so it ends the work.
 */
export function isInputFault(error: unknown): error is GatewayError {
  if (!(error instanceof GatewayError) || error instanceof SetupError) return false;
  return INPUT_CATEGORIES.includes(error.category) || INPUT_CODES.includes(error.code);
}

/** Anything else that was thrown is our own fault, and its message stays out of the reply. */
export function toGatewayError(thrown: unknown): GatewayError {
  if (thrown instanceof GatewayError) return thrown;
  return new GatewayError('internal', 'the gateway failed; its log has the cause', { cause: thrown });
}
