import { GatewayError } from '../../base/errors.js';
import { parsePartitionFolderName } from '../../base/folder-names.js';
import { DEFAULT_DATASET_SETTINGS } from '../../dataset/commit-log/storage.js';
import { avroFilesAmong, type DataFile } from '../../dataset/data-file.js';
import type { Origin } from '../../dataset/dead-letters.js';
import { declarationOf } from '../../dataset/declaration.js';
import { changeFolder, listDataFiles, requireSamePartitions, settleFolder } from '../../dataset/folder.js';
import { openTable, type Table } from '../../dataset/scan/table.js';
import { mergeSchemas } from '../../dataset/stored-schema.js';
import type { WriteReply } from '../../dataset/write-contract.js';
import type { RecordType } from '../../schema/model.js';
import { type FileStore, folderOf, nameOf } from '../../store/files/file-store.js';
import type { Body } from '../convert/contract.js';
import { feed } from '../convert/input.js';
import { resolveBody } from '../convert/resolve.js';
import { namesSchema } from '../convert/schemas.js';
import { saveModeOf, type WriteOptions } from './options.js';
import { PartitionSink, type SinkContext } from './partition-sink.js';
import { refuseEmptyOverwrite, replyFor } from './write-reply.js';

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
  /** The files that the write has to go with. It is asked early, to refuse at once, and again once no other write runs. */
  const check = async (): Promise<DataFile[]> => {
    if ((mode === 'errorIfExists' || mode === 'ignore') && (await store.exists())) throw folderExists(store);
    const earlier = mode === 'overwrite' ? [] : await ownData(store);
    requireSamePartitions(store.location, earlier, declaration);
    return earlier;
  };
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
    await settleFolder(store);
    const earlier = await check();
    const input = await resolveBody(body, options, namesSchema(options) ? 'store' : 'infer', context.limits);
    const counts = await (namesSchema(options)
      ? feed(context, options, input, [sink])
      : (await import('./infer-schema.js')).feedInferred(
          context,
          { ...options, joining: (await tableOf(earlier)).schema },
          input,
          [sink],
        ));
    refuseEmptyOverwrite(input, counts, mode);
    const reply = replyFor(counts);
    const files = await collector.files();
    if (reply.written === 0 && mode !== 'append' && declaration.partitionBy.length === 0) {
      files.push(...collector.emptyFile());
    }
    await changeFolder(store, files, async () => {
      if (mode === 'overwrite') return ownData(store);
      const present = await check();
      const isReplaced = ({ path }: DataFile): boolean => mode === 'dynamic' && collector.has(folderOf(path));
      // What stays and what is added must be readable as one table.
      const staying = present.filter((file) => !isReplaced(file));
      await tableOf(staying, mergeSchemas([...collector.schemas.values()]));
      return present.filter(isReplaced);
    });
    await store.put(SUCCESS_MARKER, new Uint8Array());
    return reply;
  } catch (error) {
    if (mode === 'ignore' && error instanceof GatewayError && error.code === 'dataset_exists') return undefined;
    throw error;
  } finally {
    await collector.discard();
  }
}

function folderExists({ location }: FileStore): GatewayError {
  const cure = 'choose another folder, or give --save-mode append or overwrite';
  return new GatewayError('dataset_exists', `${location} exists already; ${cure}`);
}

/** The Avro files in the folder itself and in its partitions. Those in other subfolders are not its data. */
async function ownData(store: FileStore): Promise<DataFile[]> {
  const isOwn = ({ path }: DataFile): boolean => path.split('/').slice(0, -1).every(parsePartitionFolderName);
  return avroFilesAmong((await listDataFiles(store)).filter(isOwn));
}
