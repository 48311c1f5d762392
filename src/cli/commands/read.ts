import type { Command } from 'commander';
import type { Scan } from '../../dataset/scan/scan.js';
import { type InputFile, openTable } from '../../dataset/scan/table.js';
import { planRead, READ_OPTIONS, type ReadOptions, rowsOf } from '../../gateway/datasets/read-records.js';
import { formatOfOutputFile, outputFormat } from '../../gateway/formats/table.js';
import { invalidOption } from '../../gateway/options.js';
import { asContainer, findRecordFiles } from '../../gateway/parquet/files.js';
import { SEGMENT_BYTES } from '../../pipeline/split/byte-source.js';
import { Spool } from '../../pipeline/spool.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { refuseJsonFlags, refuseUnusedS3Endpoint } from '../arguments/refuse-flags.js';
import { loadSchemaFlag } from '../arguments/schema-flag.js';
import { HASH_SETTINGS, S3_SETTINGS } from '../settings/dataset-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';
import { printRows } from '../terminal/print-rows.js';
import { withScanProgress } from '../terminal/scan-progress.js';

export const EXAMPLES = [
  'serdegate read data/datasets/bookings',
  "serdegate read bookings --columns booking_id,amount --filter 'year = 2026 AND amount >= 100' --to csv",
  "serdegate read 's3://lake/events/date=2026-03-*' --limit 10",
];

const { maxRequestBytes: _request, maxPartitions: _partitions, ...READ_LIMITS } = LIMIT_SETTINGS;
const SETTINGS = { ...S3_SETTINGS, ...HASH_SETTINGS, ...READ_LIMITS };

export function define(command: Command): void {
  command.argument(
    '[path...]',
    'Avro or Parquet files, globs or partitioned folders, on disk or at s3://bucket/prefix; standard input when absent or -',
  );
  command.option('-o, --out <file>', 'Write to this file, in the format of its ending, instead of standard output');
  addOptionFlags(command, READ_OPTIONS);
  addSettingFlags(command, SETTINGS).action(read);
}

async function read(paths: string[], flags: Record<string, unknown> & { out?: string }): Promise<void> {
  refuseUnusedS3Endpoint(flags, paths);
  if (paths.indexOf('-') !== paths.lastIndexOf('-')) throw invalidOption('standard input can be read only once');
  const settings = await resolveSettings(SETTINGS, flags);
  const limits = limitsOf(settings);
  const given = optionsFromFlags(READ_OPTIONS, flags);
  const avroSchema = given.avroSchema === undefined ? undefined : await loadSchemaFlag(given.avroSchema, { limits });
  const options: ReadOptions = { ...given, to: given.to ?? formatOfOutputFile(flags.out), avroSchema };
  refuseJsonFlags(flags, ['json', 'int64'], outputFormat(options));
  const named = paths.filter((path) => path !== '-');
  const files = await findRecordFiles(named, settings, limits);
  if (paths.length === 0 || named.length < paths.length) files.push(await asContainer(await standardInput(), limits));
  const planned = planRead(await openTable({ files }, limits), options, limits, settings.hashKey);
  const print = async (scan: Scan): Promise<void> => printRows(await rowsOf(scan, options), options, flags.out);
  // On a terminal the rows are the progress.
  await (process.stdout.isTTY && flags.out === undefined
    ? print(planned)
    : withScanProgress(planned, paths.join(' '), print));
}

/** A scan opens each file twice, so it is spooled. */
async function standardInput(): Promise<InputFile> {
  const spool = new Spool();
  if (!process.stdin.isTTY) for await (const chunk of process.stdin) await spool.write(chunk);
  if (spool.byteLength === 0) throw invalidOption('name a path to read, or pipe an Avro file in');
  return { path: 'standard input', bytes: spool.byteLength, read: () => spool.parts(SEGMENT_BYTES) };
}
