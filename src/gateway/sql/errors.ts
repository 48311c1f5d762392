import { GatewayError } from '../../base/errors.js';
import { DuckDbError } from '../../pipeline/duckdb/session.js';

/** DuckDB's message, as an error of the query's text or of the data. Any other error stays as it is. */
export function explained(cause: unknown): unknown {
  if (!(cause instanceof DuckDbError)) return cause;
  const isOfData = /^(?:Conversion|Out of Range|Invalid Input|IO|Out of Memory) Error/.test(cause.message);
  // An excerpt of our statement around the query would only mislead.
  const detail = isOfData ? cause.message.replace(/\s+LINE \d+:.*/s, '') : cause.message;
  return new GatewayError(isOfData ? 'invalid_value' : 'invalid_query', detail, { cause });
}
