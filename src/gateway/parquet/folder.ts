/** A write's files as Parquet. Its readers take the columns from any one file, so all of a folder's must have the same. */
import { GatewayError } from '../../base/errors.js';
import { KeyedMutex } from '../../base/keyed-mutex.js';
import type { Limits } from '../../base/limits.js';
import type { Collector } from '../../dataset/collector.js';
import type { DataFile } from '../../dataset/data-file.js';
import { schemasIn } from '../../dataset/folder-schemas.js';
import { type NewFile, transientContainerOf } from '../../dataset/new-file.js';
import { inFile } from '../../dataset/read-file.js';
import type { DatasetSchema } from '../../dataset/stored-schema.js';
import type { Compression } from '../../pipeline/container/format.js';
import type { Session } from '../../pipeline/duckdb/session.js';
import { parquetCodecOf } from '../formats/parquet.js';
import { openForDuckDb } from './files.js';
import { fromFooter, type ParquetFile } from './read.js';
import { ParquetWriter } from './write.js';

/** The footer's entry with the Avro schema that the records had, from which a later write takes `drop` and `hash`. */
const SCHEMA_KEY = 'serdegate.schema';

async function footerOf<Result>(
  file: DataFile,
  use: (parquet: ParquetFile) => Result | Promise<Result>,
): Promise<Result> {
  return fromFooter(await openForDuckDb(file), use).catch((error: unknown) => Promise.reject(inFile(error, file)));
}

/** The Avro schema of a folder's records, if we wrote them. */
export async function schemasInParquet([file]: readonly DataFile[], limits: Limits): Promise<DatasetSchema[]> {
  const schemaText = file && (await footerOf(file, ({ metadata }) => metadata.get(SCHEMA_KEY)));
  if (file === undefined || schemaText === undefined) return [];
  const read = (): AsyncIterable<Buffer> => transientContainerOf(schemaText, (async function* () {})());
  return schemasIn([{ path: file.path, bytes: file.bytes, schemaText, read }], limits);
}

async function columnsOf(session: Session, query: string): Promise<string[]> {
  return (await session.run(`DESCRIBE ${query}`)).map(([name, type]) => `${name} ${type}`);
}

export interface ParquetFiles {
  files: NewFile[];
  /** Throws unless they can stand beside these. */
  requireSameColumns(staying: readonly DataFile[]): Promise<void>;
  close(): Promise<void>;
}

/** Each file is made when its content is read. Dead letters stay Avro. */
export async function asParquetFiles(
  files: readonly NewFile[],
  { schemas }: Collector,
  compression: Compression,
  spoolDir?: string,
): Promise<ParquetFiles> {
  const inputs = new Map<NewFile, DataFile>();
  for (const file of files) {
    const schemaText = schemas.get(file.schemaId)?.fileText;
    const read = (): AsyncIterable<Buffer> => file.content as AsyncIterable<Buffer>;
    if (schemaText !== undefined) inputs.set(file, { path: 'records', bytes: 1, schemaText, read });
  }
  const codec = parquetCodecOf(compression);
  if (inputs.size === 0) return { files: [...files], requireSameColumns: async () => {}, close: async () => {} };
  const writer = await ParquetWriter.open([...inputs.values()], { codec, spoolDir });
  const turns = new KeyedMutex();
  async function* contentOf(input: DataFile): AsyncGenerator<Buffer> {
    yield* (await turns.run('', () => writer.write(input, [SCHEMA_KEY, String(input.schemaText)]))).drain();
  }
  const ending = compression === 'uncompressed' ? '.parquet' : `.${codec}.parquet`;
  return {
    files: files.map((file) => {
      const input = inputs.get(file);
      return input ? { ...file, name: file.name.replace(/(?<=\.c000).*/, ending), content: contentOf(input) } : file;
    }),
    async requireSameColumns([other]) {
      if (other === undefined) return;
      const ours = await columnsOf(writer.session, 'records');
      const theirs = await footerOf(other, ({ session, query }) => columnsOf(session, query));
      const index = [...ours, ''].findIndex((column, at) => column !== (theirs[at] ?? ''));
      if (index < 0) return;
      const detail = `column ${index + 1} is ${theirs[index] ?? 'absent'} in ${other.path}, and ${ours[index] ?? 'absent'} in this write`;
      throw new GatewayError('dataset_conflict', `${detail}; a folder's Parquet files need the same columns`);
    },
    close: () => writer.session.close(),
  };
}
