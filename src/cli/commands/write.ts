import { basename } from 'node:path';
import type { Command } from 'commander';
import { WRITE_OPTIONS } from '../../gateway/datasets/options.js';
import { writeFolder } from '../../gateway/datasets/write-folder.js';
import { PARQUET_NAME } from '../../gateway/formats/parquet.js';
import { withInputFile } from '../arguments/input-file.js';
import { addInputFlags, type InputFlags, readInputFlags } from '../arguments/input-flags.js';
import { openOutFolder } from '../arguments/out-folder.js';
import { refuseUnusedS3Endpoint } from '../arguments/refuse-flags.js';
import { HASH_SETTINGS, S3_SETTINGS } from '../settings/dataset-settings.js';
import { LIMIT_SETTINGS } from '../settings/settings.js';
import { describeWrite } from '../terminal/counts-text.js';

export const EXAMPLES = [
  "serdegate write bookings.csv --out bookings --partition-by 'year(check_in),month(check_in)'",
  'serdegate write users.bin --from protobuf --schema user.proto --batch delimited --out s3://lake/users',
  'serdegate write march.ndjson --schema booking.avsc --out bookings --save-mode append',
];

const OPTIONS = {
  ...WRITE_OPTIONS,
  to: {
    type: 'keyword',
    values: ['avro', 'parquet'],
    description: "The format of the files. Default: parquet if the folder's name ends in .parquet, else avro.",
  },
} as const;
const SETTINGS = { ...S3_SETTINGS, ...HASH_SETTINGS, maxPartitions: LIMIT_SETTINGS.maxPartitions };

export function define(command: Command): void {
  command.requiredOption('-o, --out <dir>', 'The folder to write, or s3://bucket/prefix');
  addInputFlags(command, OPTIONS, SETTINGS).action(write);
}

async function write(path: string | undefined, flags: InputFlags & { out: string }): Promise<void> {
  refuseUnusedS3Endpoint(flags, [flags.out]);
  const { options, settings, context } = await readInputFlags(flags, OPTIONS, SETTINGS);
  if (PARQUET_NAME.test(basename(flags.out))) options.to ??= 'parquet';
  const store = await openOutFolder(flags.out, settings, options);
  const reply = await withInputFile(path, (body) =>
    writeFolder({ ...context, hashKey: settings.hashKey }, store, options, body, { source: 'file', path: path ?? '-' }),
  );
  process.stderr.write(describeWrite(reply, flags.out));
}
