import { GatewayError } from '../../base/errors.js';
import { parsePartitionFolderName } from '../../base/folder-names.js';
import { DEFAULT_DATASET_SETTINGS } from '../../dataset/commit-log/storage.js';
import { avroFilesAmong, type DataFile } from '../../dataset/data-file.js';
import type { Origin } from '../../dataset/dead-letters.js';
import type { Declaration } from '../../dataset/declaration.js';
import { changeFolder, listDataFiles, requireSamePartitions, settleFolder } from '../../dataset/folder.js';
import {
  readableSchemasIn,
  replacedAmong,
  requireKnownHeader,
  requireOneTable,
  schemasIn,
} from '../../dataset/folder-schemas.js';
import { notesOf } from '../../dataset/protect/history.js';
import { type ProtectionOptions, pathsOf } from '../../dataset/protect/members.js';
import { folderValuesOf } from '../../dataset/scan/folder-values.js';
import { type DatasetSchema, mergeSchemas } from '../../dataset/stored-schema.js';
import type { WriteReply } from '../../dataset/write-contract.js';
import type { FileStore } from '../../store/files/file-store.js';
import type { Body } from '../convert/contract.js';
import { feed } from '../convert/input.js';
import { resolveBody } from '../convert/resolve.js';
import { namesSchema, textSchemaNames } from '../convert/schemas.js';
import { PARQUET_NAME, parquetCodecOf } from '../formats/parquet.js';
import type { ParquetFiles } from '../parquet/folder.js';
import { declarationFor } from './declare.js';
import { saveModeOf, type WriteOptions } from './options.js';
import { PartitionSink, type SinkContext } from './partition-sink.js';
import { ownColumnsOf } from './write-input.js';
import { refuseEmptyOverwrite } from './write-reply.js';
import { storedAs } from './write-target.js';

const SUCCESS_MARKER = '_SUCCESS';

/**
 * Writes all the records of a body or none into a folder that no catalog knows, as Spark would. Returns nothing when
 * `saveMode=ignore` found the folder in use.
 */
export async function writeFolder(
  context: SinkContext & { hashKey?: string },
  store: FileStore,
  { to, ...given }: WriteOptions & { to?: 'avro' | 'parquet' },
  body: Body,
  origin: Origin,
): Promise<WriteReply | undefined> {
  const parquet = to === 'parquet' ? await import('../parquet/folder.js') : undefined;
  // pyarrow refuses a folder whose files have a column of the folders too.
  const options =
    parquet && given.partitionBy ? { ...given, keepPartitionColumns: given.keepPartitionColumns ?? false } : given;
  const ownData = (): Promise<DataFile[]> => dataIn(store, parquet !== undefined);
  if (options.retain !== undefined || options.retainBy !== undefined) {
    const cure = 'write to a dataset of a gateway, or use serdegate ingest files --dataset';
    throw new GatewayError(
      'invalid_option',
      `nothing expires in a plain folder, so retain cannot be honoured; ${cure}`,
    );
  }
  const mode = saveModeOf(options, 'errorIfExists');
  const { hashKey } = context;
  let declaration = declarationFor(undefined, options, hashKey);
  if (parquet) parquetCodecOf(declaration.compression);
  /** The files that the write has to go with. It is asked early, to refuse at once, and again once no other write runs. */
  const check = async (): Promise<DataFile[]> => {
    if ((mode === 'errorIfExists' || mode === 'ignore') && (await store.exists())) throw folderExists(store);
    const earlier = mode === 'overwrite' ? [] : await ownData();
    requireSamePartitions(store.location, earlier, declaration);
    return earlier;
  };

  let sink: PartitionSink | undefined;
  let encoded: ParquetFiles | undefined;
  try {
    await settleFolder(store);
    const earlier = await check();
    const held = await (parquet?.schemasInParquet ?? schemasIn)(earlier, context.limits);
    if (mode !== 'overwrite') requireSameHash(held, declaration, store);
    const readSchemas = parquet?.schemasInParquet ?? readableSchemasIn;
    const protecting = mode === 'overwrite' ? await readSchemas(await ownData(), context.limits) : held;
    declaration = withProtectionOf(protecting, declaration, mode === 'overwrite' ? options : declaration);
    const isNamed = namesSchema(textSchemaNames(options));
    const input = await resolveBody(body, options, isNamed ? 'store' : 'infer', context.limits);
    sink = new PartitionSink(context, { ...DEFAULT_DATASET_SETTINGS, hashKey }, declaration, options.timeZone, {
      originOf: () => origin,
      held,
      folders: earlier.flatMap(({ path }) => [...folderValuesOf(path).values()]),
      mayBeExport: held.length > 0,
      target: storedAs(options, input.layout),
    });
    const { collector, checkKeys } = sink;
    const columns = held.length > 0 ? ownColumnsOf(mergeSchemas(held)) : undefined;
    const joining = { columns, isOpen: true, paths: pathsOf(declaration) };
    const counts = await (isNamed
      ? feed(context, options, input, [sink])
      : (await import('./infer-schema.js')).feedInferred(context, { ...options, joining, exact: true }, input, [sink]));
    if (!isNamed && input.format?.codec === 'csv') requireKnownHeader(held, collector, declaration);
    refuseEmptyOverwrite(input, counts, mode);
    const reply = sink.replyFor(counts);
    const files = await collector.files();
    if (reply.written === 0 && mode !== 'append' && declaration.partitionBy.length === 0) {
      files.push(...collector.emptyFile());
    }
    encoded = await parquet?.asParquetFiles(files, collector, declaration.compression, context.spoolDir);
    await changeFolder(store, encoded?.files ?? files, async () => {
      if (mode === 'overwrite') return ownData();
      const present = await check();
      const replaced = new Set(mode === 'dynamic' ? replacedAmong(present, held, collector, declaration) : []);
      const staying = present.filter((file) => !replaced.has(file));
      if (encoded) await encoded.requireSameColumns(staying);
      else await requireOneTable(staying, collector, new Set(checkKeys.values()), context.limits);
      return [...replaced];
    });
    await store.put(SUCCESS_MARKER, new Uint8Array());
    return reply;
  } catch (error) {
    if (mode === 'ignore' && error instanceof GatewayError && error.code === 'dataset_exists') return undefined;
    throw sink?.disclosable(error) ?? error;
  } finally {
    await encoded?.close();
    await sink?.collector.discard();
  }
}

/** A folder has no declaration, so a write takes the `drop` and `hash` of the newest files, unless they are `given`. */
function withProtectionOf(
  held: readonly DatasetSchema[],
  declaration: Declaration,
  given: ProtectionOptions,
): Declaration {
  const note = notesOf(held).at(-1);
  const pathsTo = (action: 'drop' | 'hash'): string[] | undefined =>
    given[action] === undefined && note?.[action].length ? note[action] : declaration[action];
  return { ...declaration, drop: pathsTo('drop'), hash: pathsTo('hash') };
}

function requireSameHash(held: readonly DatasetSchema[], declaration: Declaration, store: FileStore): void {
  const hash = notesOf(held).at(-1)?.hash ?? [];
  if (held.length === 0 || !declaration.hash || String(declaration.hash.toSorted()) === String(hash.toSorted())) return;
  const cure = 'a column of mixed values could not be searched, so leave --hash out or overwrite the folder';
  throw new GatewayError('dataset_conflict', `${store.location} hashes ${hash.join(', ') || 'nothing'}; ${cure}`);
}

function folderExists({ location }: FileStore): GatewayError {
  const cure = 'choose another folder, or give --save-mode append or overwrite';
  return new GatewayError('dataset_exists', `${location} exists already; ${cure}`);
}

/** The files of one format in the folder itself and in its partitions. Those in other subfolders are not its data. */
async function dataIn(store: FileStore, isParquet: boolean): Promise<DataFile[]> {
  const isOwn = ({ path }: DataFile): boolean => path.split('/').slice(0, -1).every(parsePartitionFolderName);
  const all = (await listDataFiles(store)).filter(isOwn);
  const parquet = all.filter(({ path }) => PARQUET_NAME.test(path));
  const avro = await avroFilesAmong(all.filter(({ path }) => !PARQUET_NAME.test(path)));
  // Readers of either format would pass over the other's records, or fail on them.
  if (isParquet ? avro.length > 0 : avro.length === 0 && parquet.length > 0) {
    const detail = `${store.location} holds ${isParquet ? 'Avro' : 'Parquet'} files`;
    throw new GatewayError('dataset_conflict', `${detail}; write the same format with --to, or choose another folder`);
  }
  return isParquet ? parquet : avro;
}
