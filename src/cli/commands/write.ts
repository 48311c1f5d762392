import type { Command } from 'commander';
import { WRITE_OPTIONS, type WriteOptions } from '../../gateway/datasets/options.js';
import { writeFolder } from '../../gateway/datasets/write-folder.js';
import { parseSchema } from '../../schema/schema.js';
import { withInputFile } from '../arguments/input-file.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { describeWrite, openOutFolder } from '../arguments/out-folder.js';
import { addProtoPathFlag, readSchemaFlag } from '../arguments/schema-flag.js';
import { S3_SETTINGS } from '../settings/dataset-settings.js';
import { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';
import { connectLookup } from '../wiring/connect-registry.js';

export const EXAMPLES = [
  "serdegate write bookings.csv --out bookings --partition-by 'year(check_in),month(check_in)'",
  'serdegate write users.bin --from protobuf --schema user.proto --batch delimited --out s3://lake/users',
  'serdegate write march.ndjson --schema booking.avsc --out bookings --save-mode append',
];

const SETTINGS = {
  ...REGISTRY_CLIENT_SETTINGS,
  ...S3_SETTINGS,
  ...LIMIT_SETTINGS,
  maxRequestBytes: {
    kind: LIMIT_SETTINGS.maxRequestBytes.kind,
    description: 'Size of the input, after decompression (default: any)',
  },
};

type Flags = Record<string, unknown> & { out: string; protoPath?: string[] };

export function define(command: Command): void {
  command.argument('[input]', 'The input file; standard input when absent or -');
  command.requiredOption('-o, --out <dir>', 'The folder to write, or s3://bucket/prefix');
  addOptionFlags(command, WRITE_OPTIONS);
  addProtoPathFlag(command);
  addSettingFlags(command, SETTINGS).action(write);
}

async function write(path: string | undefined, flags: Flags): Promise<void> {
  const settings = await resolveSettings(SETTINGS, flags);
  const limits = limitsOf({ ...settings, maxRequestBytes: settings.maxRequestBytes ?? Number.POSITIVE_INFINITY });
  const given = optionsFromFlags(WRITE_OPTIONS, flags);
  const source =
    given.schema && readSchemaFlag(given.schema, { protoPath: flags.protoPath, message: given.message, limits });
  const options: WriteOptions = { ...given, schema: source ? parseSchema(source, { limits }) : undefined };
  const store = await openOutFolder(flags.out, settings, options);
  const context = { registry: connectLookup(settings, limits), limits };
  const reply = await withInputFile(path, flags.from, (body) =>
    writeFolder(context, store, options, body, { source: 'file', path: path ?? '-' }),
  );
  process.stderr.write(describeWrite(reply, flags.out));
}
