/** Keeps a query that was sent to the gateway from its files, its network and its settings. */
import { availableParallelism } from 'node:os';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { mebibytes } from '../../base/setting-kinds.js';
import { DuckDbError } from '../../pipeline/duckdb/session.js';
import { explained } from './errors.js';
import { pathOf } from './references.js';
import { invalidQuery } from './statement.js';
import { folded, nodesOf, type SyntaxNode } from './syntax.js';

/** Sorts and joins may put this many times their memory on disk. */
const SPILL_FACTOR = 16;
const QUERY_NODES = new Set(['SELECT_NODE', 'SET_OPERATION_NODE', 'RECURSIVE_CTE_NODE']);
/** These make rows of their arguments alone. */
const TABLE_FUNCTIONS = ['range', 'generate_series', 'unnest', 'json_each', 'json_tree'];
/** These show DuckDB's own state, run a text as SQL, or cannot be interrupted. */
const REFUSED_FUNCTIONS =
  /^(?:current_setting|current_query|getvariable|get_block_size|pg_.*|duckdb_.*|json_(?:de)?serialize_.*|write_log|sleep_ms)$/;

/** DuckDB's settings. They hold even if `requireHarmless` should miss something. */
export function restrictedSettings(memoryBytes: number, spillFolder: string): Record<string, string> {
  return {
    memory_limit: `${memoryBytes}B`,
    temp_directory: spillFolder,
    max_temp_directory_size: `${SPILL_FACTOR * memoryBytes}B`,
    threads: String(Math.ceil(availableParallelism() / 4)),
    autoload_known_extensions: 'false',
    allow_persistent_secrets: 'false',
    enable_external_access: 'false',
  };
}

export function requireHarmless(query: SyntaxNode): void {
  for (const node of nodesOf(query)) {
    const { type = '', function_name: name = '' } = node;
    // WITH can hold an INSERT or a COPY.
    if (typeof type === 'string' && type.endsWith('_NODE') && !QUERY_NODES.has(type))
      throw invalidQuery('a query may only read');
    if (type === 'SHOW_REF' && !node.query)
      throw invalidQuery('SHOW is not supported; GET /v1/datasets lists the tables');
    if (REFUSED_FUNCTIONS.test(folded(name))) throw invalidQuery(`a gateway does not run ${quote(name)}`);
    const called = folded(pathOf(node).join('.'));
    if (type === 'TABLE_FUNCTION' && !TABLE_FUNCTIONS.includes(called)) {
      const allowed = `FROM takes datasets by name, and ${TABLE_FUNCTIONS.join(', ')}`;
      throw invalidQuery(`a gateway does not run ${quote(called)}; ${allowed}`);
    }
  }
}

/** An error as the caller may see it. DuckDB's own words on memory and disks would name its settings and our paths. */
export function disclosable(cause: unknown, memoryBytes: number): unknown {
  const message = cause instanceof DuckDbError ? cause.message : '';
  if (message.startsWith('Out of Memory Error')) {
    const detail = `the query needs more than sqlMemory, which is ${mebibytes(memoryBytes)}; ask for less, or raise it`;
    return new GatewayError('limit_exceeded', detail, { cause });
  }
  if (message.startsWith('IO Error'))
    return new GatewayError('storage_unavailable', "the spool folder fails; the gateway's log has the cause", {
      cause,
    });
  return /^(?:INTERNAL|FATAL) Error/.test(message) ? cause : explained(cause);
}
