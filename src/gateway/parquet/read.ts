/** Reads a Parquet file as an Avro container file, so that whatever takes those takes it too. */
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import type { Limits } from '../../base/limits.js';
import { MAX_DECIMAL_WIDTH } from '../../codec/columns/sql-type.js';
import { encodeBlock, encodeHeader, newSync } from '../../pipeline/container/write.js';
import type { DuckDbFile } from '../../pipeline/duckdb/file.js';
import { DuckDbError, openSession, type Session } from '../../pipeline/duckdb/session.js';
import { sqlString } from '../../pipeline/duckdb/text.js';
import { columnNames } from '../../schema/avro/names.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { describeType, type RecordType, type Type } from '../../schema/model.js';
import { resultRows } from '../sql/result-rows.js';
import { type QueryResult, selectLines } from '../sql/select-lines.js';

const SPARK = 'org.apache.spark.';
/** Files are known by their descriptors, whose numbers come again, so nothing may be cached. */
const SETTINGS = {
  threads: '1',
  temp_directory: '',
  enable_external_file_cache: 'false',
  parquet_metadata_cache: 'false',
};

/** Opening a session takes longer than reading a small file, and a folder may have thousands. */
const idleSessions: Session[] = [];

/** A file that DuckDB has open, with what its footer says. */
export interface ParquetFile extends QueryResult {
  session: Session;
  /** The query of its rows. */
  query: string;
  metadata: Map<string, string>;
}

/** Opens a file for as long as `use` goes on, and then closes `file`. */
export async function* withParquet<Item>(
  file: DuckDbFile,
  use: (parquet: ParquetFile) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  let session: Session | undefined;
  try {
    session = idleSessions.pop() ?? (await openSession({ feature: 'Parquet', settings: SETTINGS }));
    yield* use(await inspect(session, sqlString(file.path)));
    idleSessions.push(session);
    session = undefined;
  } catch (cause) {
    if (!(cause instanceof DuckDbError)) throw cause;
    const reason = cause.message.replace(/^[\w ]+ Error: |\s+LINE \d+:.*| ?["']?\/dev\/fd\/\d+["']?/gs, '');
    throw new GatewayError('malformed_binary', `the input cannot be read as Parquet: ${reason}`, { cause });
  } finally {
    await session?.close();
    await file.close();
  }
}

/** What `use` makes of a file's footer. */
export async function fromFooter<Result>(
  file: DuckDbFile,
  use: (parquet: ParquetFile) => Result | Promise<Result>,
): Promise<Result> {
  const results: Result[] = [];
  const used = withParquet(file, async function* (parquet) {
    yield await use(parquet);
  });
  for await (const result of used) results.push(result);
  return results[0] as Result;
}

async function inspect(session: Session, path: string): Promise<ParquetFile> {
  const pairs = await session.run(`SELECT try(decode(key)), try(decode(value)) FROM parquet_kv_metadata(${path})`);
  const metadata = new Map(pairs as [string, string][]);
  const leaves = (await session.run(
    `SELECT name, type, precision::INT, duckdb_type FROM parquet_schema(${path}) WHERE type IS NOT NULL`,
  )) as [name: string, stored: string, precision: number | null, sqlType: string | null][];
  // DuckDB would give these as doubles.
  const [wide] = leaves.find(([, , precision]) => Number(precision) > MAX_DECIMAL_WIDTH) ?? [];
  if (wide !== undefined) throw unreadable(`the decimal ${quote(wide)} has more than ${MAX_DECIMAL_WIDTH} digits`);
  const areInstants = leaves
    .filter(([, , , sqlType]) => /^TIMESTAMP(_\w+)?$/.test(String(sqlType)))
    .map(([, stored]) => stored === 'INT96');
  if (areInstants.includes(true) && metadata.has(`${SPARK}legacyINT96`) !== metadata.has(`${SPARK}legacyDateTime`))
    throw unreadable('Spark wrote its dates and its timestamps in different calendars');

  // Spark's INT96 has microseconds of any year. That of others may have nanoseconds.
  const unit = [...metadata.keys()].some((key) => key?.startsWith(SPARK)) ? 'timestamp' : 'timestamp_ns';
  const query = `FROM read_parquet(${path}, hive_partitioning = false, int96_as = '${unit}')`;
  const { type, lines } = await selectLines(session, query, columnNames);
  const retyped = areInstants.includes(true) ? (withInstants(type, areInstants) as RecordType) : type;
  if (retyped !== type && areInstants.length > 0) throw unreadable('a map has timestamps as its keys');
  return { session, query, metadata, type: retyped, lines };
}

/** INT96 holds instants, which DuckDB takes for local timestamps. Each of those takes the next of `areInstants`. */
function withInstants(type: Type, areInstants: boolean[]): Type {
  const below = (inner: Type): Type => withInstants(inner, areInstants);
  switch (type.kind) {
    case 'record':
      return { ...type, fields: type.fields.map((field) => ({ ...field, type: below(field.type) })) };
    case 'union':
      return { ...type, branches: type.branches.map(below) };
    case 'array':
      return { ...type, items: below(type.items) };
    case 'map':
      return { ...type, values: below(type.values) };
    default: {
      const name = describeType(type);
      if (!name.startsWith('local-timestamp') || !areInstants.shift()) return type;
      return { kind: 'long', logical: { name: name.endsWith('nanos') ? 'timestamp-nanos' : 'timestamp-micros' } };
    }
  }
}

function unreadable(cause: string): GatewayError {
  return new GatewayError('schema_mismatch', `the Parquet file cannot be read exactly: ${cause}`);
}

/** Spark notes the calendar of old dates under the same keys in both formats, so they are passed on. */
export function containerHeaderOf({ type, metadata }: ParquetFile, sync: Uint8Array): Buffer {
  const notes = ['version', 'legacyDateTime', 'timeZone'].map((key) => SPARK + key).filter((key) => metadata.has(key));
  return encodeHeader({
    schema: printAvroSchema(type),
    compression: 'uncompressed',
    sync,
    metadata: new Map(notes.map((key) => [key, Buffer.from(metadata.get(key) ?? '')])),
  });
}

export async function* containerBlocksOf(
  parquet: ParquetFile,
  sync: Uint8Array,
  limits: Limits,
): AsyncGenerator<Buffer> {
  const { rows } = await resultRows(parquet, { to: 'avro' }, limits);
  for await (const { count, bytes } of rows) yield encodeBlock(count, bytes, sync);
}

export function containerOfParquet(file: DuckDbFile, limits: Limits): AsyncGenerator<Buffer> {
  const sync = newSync();
  return withParquet(file, async function* (parquet) {
    yield containerHeaderOf(parquet, sync);
    yield* containerBlocksOf(parquet, sync, limits);
  });
}
