/** Every stable error code, with its category. Its comment is its row in the manual. */
export const ERROR_CATEGORIES = {
  /** An option or setting is unknown, has a bad value, or contradicts another. */
  invalid_option: 'usage',
  /** An optional package is not installed. The detail has the command that installs it. */
  missing_driver: 'usage',
  /** The SQL is not one valid statement, or asks for something that a query may not do. */
  invalid_query: 'usage',
  /** A running gateway holds the data folder. */
  data_dir_in_use: 'usage',
  /** A later version of serdegate wrote the catalog. */
  catalog_too_new: 'usage',

  /** The HTTP request or the gRPC message itself cannot be read. */
  malformed_request: 'malformed',
  /** The text is not JSON. */
  malformed_json: 'malformed',
  /** The text is not CSV that can be read. */
  malformed_csv: 'malformed',
  /** The bytes are not Avro or Protobuf of that schema. */
  malformed_binary: 'malformed',
  /** The input ends in the middle of something. */
  truncated_input: 'malformed',
  /** There is more after the end of the record. */
  trailing_bytes: 'malformed',
  /** What stands around the record is not the framing that was expected. */
  bad_framing: 'malformed',

  /** A value is of the wrong kind, such as a string for an `int`. */
  type_mismatch: 'invalid',
  /** A value is of the right kind but does not fit: out of range, not a date, not a symbol. */
  invalid_value: 'invalid',
  /** A value can be read in two ways. The detail names what settles it. */
  ambiguous_value: 'invalid',
  /** A field with no default is absent. */
  missing_field: 'invalid',
  /** The schema has no such field. `unknownFields=ignore` passes over it. */
  unknown_field: 'invalid',
  /** A field, or a `oneof`, is set twice. */
  duplicate_field: 'invalid',
  /** The schema is not valid. */
  invalid_schema: 'invalid',
  /** The data's schema cannot be read as the one that was asked for. */
  schema_mismatch: 'invalid',
  /** The schema has Confluent data rules, which the gateway does not run. */
  unsupported_rules: 'invalid',

  /** The key or token is missing, unknown or expired. */
  unauthenticated: 'unauthenticated',
  /** The credentials lack the scope, or the `Origin` or `Host` is foreign. */
  forbidden: 'forbidden',

  /** There is no such route. It is 405, with `Allow`, when only the method is wrong. */
  route_not_found: 'not-found',
  /** There is no such subject. */
  subject_not_found: 'not-found',
  /** The subject has no such version. */
  version_not_found: 'not-found',
  /** No schema has that id, GUID or fingerprint. */
  schema_not_found: 'not-found',
  /** There is no such Protobuf message, or none stands out as the default. */
  message_not_found: 'not-found',
  /** There is no such dataset. */
  dataset_not_found: 'not-found',
  /** A file is not in the store. */
  file_not_found: 'not-found',
  /** The configuration has no such stream. */
  stream_not_found: 'not-found',
  /** The configuration or the broker has no such topic or subscription. */
  topic_not_found: 'not-found',

  /** The client stalled for longer than `clientTimeout`. */
  request_timeout: 'timeout',
  /** The client went away. Only logs and metrics show this one. */
  cancelled: 'timeout',

  /** The new version breaks the subject's compatibility level. */
  incompatible_schema: 'conflict',
  /** The registry refused the change, for instance in read-only mode. */
  registry_refused: 'conflict',
  /** The declaration or the schema does not agree with the dataset's. */
  dataset_conflict: 'conflict',
  /** There is data already, and `saveMode` is `errorIfExists`; or `CREATE TABLE` names a dataset that exists. */
  dataset_exists: 'conflict',
  /** The `Idempotency-Key` was used for another body. */
  idempotency_conflict: 'conflict',
  /** The files belong to another catalog, or to a newer copy of this one; or one of them is gone. */
  store_mismatch: 'conflict',
  /** Kafka or Pub/Sub refused the credentials, the operation or the message. */
  broker_refused: 'conflict',
  /** A stored file is damaged, or Kafka no longer has what a stream was to read next, or is another cluster. */
  data_loss: 'conflict',
  /** A watched file was rewritten after it was taken. */
  file_changed: 'conflict',

  /** The dataset does not have the ETag that `If-Match` gives. Read it again. */
  precondition_failed: 'precondition',

  /** Something is past a limit. The detail names the setting, where there is one. */
  limit_exceeded: 'too-large',

  /** Requests hold all of `maxInFlightBytes`, too many wait to start, one has waited two seconds, or `memory` leaves SQL no room. */
  overloaded: 'overloaded',

  /** The upstream registry does not answer, and the schema is not cached. */
  registry_unavailable: 'unavailable',
  /** Kafka or Pub/Sub does not answer. */
  broker_unavailable: 'unavailable',
  /** The JSON Web Key Set cannot be fetched. */
  auth_unavailable: 'unavailable',
  /** The gateway is stopping, and has ended a gRPC stream. */
  shutting_down: 'unavailable',
  /** The catalog, the file store or the spool folder fails. */
  storage_unavailable: 'unavailable',
  /** Too many written records are still waiting to be sealed into files. */
  backlog_full: 'unavailable',

  /** A fault in the gateway, which no input should cause. The log has the cause; please report it. */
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

/** What `work` returns, or the refusal that it throws. */
export function attempt<Result>(work: () => Result): Result | GatewayError {
  try {
    return work();
  } catch (error) {
    if (error instanceof GatewayError) return error;
    throw error;
  }
}
