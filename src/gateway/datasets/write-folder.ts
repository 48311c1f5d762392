import { GatewayError } from '../../base/errors.js';
import { parsePartitionFolderName } from '../../base/folder-names.js';
import { avroFilesAmong, type DataFile } from '../../dataset/data-file.js';
import type { Origin } from '../../dataset/dead-letters.js';
import { declarationOf } from '../../dataset/declaration.js';
import { changeFolder, listDataFiles, requireSamePartitions, settleFolder } from '../../dataset/folder.js';
import type { WriteReply } from '../../dataset/ledger/admission.js';
import { DEFAULT_DATASET_SETTINGS } from '../../dataset/ledger/storage.js';
import { openTable, type Table } from '../../dataset/scan/table.js';
import { mergeSchemas } from '../../dataset/stored-schema.js';
import type { RecordType } from '../../schema/model.js';
import { type FileStore, folderOf, nameOf } from '../../store/files/file-store.js';
import type { Body } from '../convert/contract.js';
import { feed } from '../convert/input.js';
import { namesSchema } from '../convert/schemas.js';
import { feedInferred } from './infer-schema.js';
import { saveModeOf, type WriteOptions } from './options.js';
import { PartitionSink, type SinkContext } from './partition-sink.js';

const SUCCESS_MARKER = '_SUCCESS';

/**
 * Writes all the records of a body or none into a folder that no catalog knows, as Spark would. Returns nothing when
 * `saveMode=ignore` found the folder in use.
 */
export async function writeFolder(
  context: SinkContext,
  store: FileStore,
  options: WriteOptions,
  body: Body,
  origin: Origin,
): Promise<WriteReply | undefined> {
  const mode = saveModeOf(options, 'errorIfExists');
  const declaration = declarationOf(options);
  await settleFolder(store);
  if ((mode === 'errorIfExists' || mode === 'ignore') && (await store.exists())) {
    if (mode === 'ignore') return undefined;
    throw new GatewayError(
      'dataset_exists',
      `${store.location} exists already; choose another folder, or give --save-mode append or overwrite`,
    );
  }
  const earlier = mode === 'overwrite' ? [] : await ownData(store);
  requireSamePartitions(store.location, earlier, declaration);
  // Folder names only guess at their types, so they are left out.
  const tableOf = (files: DataFile[], schema?: RecordType): Promise<Table> =>
    openTable(
      { files: files.map((file) => ({ ...file, location: file.path, path: nameOf(file.path) })), schema },
      context.limits,
    );

  const sink = new PartitionSink(context, DEFAULT_DATASET_SETTINGS, declaration, options.timeZone, {
    originOf: () => origin,
  });
  const { collector } = sink;
  try {
    const { records, rejected } = await (namesSchema(options)
      ? feed(context, options, body, [sink])
      : feedInferred(context, { ...options, joining: (await tableOf(earlier)).schema }, body, [sink]));
    // What stays and what is added must be readable as one table.
    const staying = earlier.filter(({ path }) => mode !== 'dynamic' || !collector.has(folderOf(path)));
    await tableOf(staying, mergeSchemas([...collector.schemas.values()]));
    const files = await collector.files();
    if (records === 0 && mode !== 'append' && declaration.partitionBy.length === 0)
      files.push(...collector.emptyFile());
    await settleFolder(store);
    const present = mode === 'overwrite' || mode === 'dynamic' ? await ownData(store) : [];
    const replaced = present.filter(({ path }) => mode === 'overwrite' || collector.has(folderOf(path)));
    await changeFolder(store, files, replaced);
    await store.put(SUCCESS_MARKER, new Uint8Array());
    return { written: records, rejected };
  } finally {
    await collector.discard();
  }
}

/** The Avro files in the folder itself and in its partitions. Those in other subfolders are not its data. */
async function ownData(store: FileStore): Promise<DataFile[]> {
  const isOwn = ({ path }: DataFile): boolean => path.split('/').slice(0, -1).every(parsePartitionFolderName);
  return avroFilesAmong((await listDataFiles(store)).filter(isOwn));
}
