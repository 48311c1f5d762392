import { resolve } from 'node:path';
import { duration, onOff, text, type ValuesOf } from '../../base/setting-kinds.js';
import { invalidOption } from '../../gateway/options.js';
import { required, type SourceDescriptor, type SourceSetup, TIMESTAMP } from '../descriptor.js';

export type FolderOptions = ValuesOf<typeof SETTINGS> & SourceSetup & { path: string };

const SETTINGS = {
  path: { kind: text('dir'), fileOnly: true, description: 'The folder to watch' },
  pathGlobFilter: {
    kind: text('glob'),
    description: 'Names to take (default: .avro, .ndjson, .jsonl, .json, .csv and .tsv, also with .gz)',
  },
  settleTime: {
    kind: duration(),
    default: '3s',
    description: 'How long a file must rest before it is taken; five times as long if it ends inside a record',
  },
  includeExistingFiles: { kind: onOff(), default: 'true', description: 'Take what is there at the first start' },
  allowOverwrites: {
    kind: onOff(),
    default: 'false',
    description: 'Take a file again, whole, when it has been replaced',
  },
} as const;

export const FOLDER: SourceDescriptor<typeof SETTINGS> = {
  name: 'files',
  summary: 'Read the files that arrive in a folder',
  examples: ["serdegate ingest files incoming --dataset bookings --partition-by 'year(check_in),month(check_in)'"],
  delivers: 'files',
  settings: SETTINGS,
  argument: 'path',
  columns: { _file_path: 'string', _file_size: 'long', _file_modification_time: TIMESTAMP },
  statusFields: { unreadableFolders: 'Folder: subfolders that cannot be read, and whose files are not taken.' },
  plan(given) {
    const path = required(given.path, 'path');
    if (/^\w+:\/\//.test(path)) throw invalidOption('only a folder of this machine can be watched');
    if (given.allowOverwrites && given.availableNow && !given.commits) {
      throw invalidOption(
        'allowOverwrites has no effect on a preview with --available-now, which reads each file once',
      );
    }
    return {
      reads: resolve(path),
      open: async (context) => (await import('./source.js')).openFolder({ ...given, path }, context),
    };
  },
};
