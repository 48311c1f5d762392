import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { rowSourceOf } from '../../dataset/scan/scan.js';
import { WRITE_OPTIONS } from '../../gateway/datasets/options.js';
import { writeFolder } from '../../gateway/datasets/write-folder.js';
import { formatOfOutputFile, outputFormat } from '../../gateway/formats/table.js';
import { invalidOption } from '../../gateway/options.js';
import { RESULT_OPTIONS } from '../../gateway/sql/options.js';
import { queryFiles } from '../../gateway/sql/query-files.js';
import { asWriteInput, resultRows } from '../../gateway/sql/result-rows.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { openOutFolder } from '../arguments/out-folder.js';
import { refuseFlags, refuseJsonFlags } from '../arguments/refuse-flags.js';
import { removeOnExit } from '../remove-on-exit.js';
import { S3_SETTINGS } from '../settings/dataset-settings.js';
import { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';
import { describeWrite } from '../terminal/counts-text.js';
import { printRowFile, printRows } from '../terminal/print-rows.js';
import { rowSourceWithProgress } from '../terminal/scan-progress.js';
import { callGateway, GATEWAY_CLIENT_SETTINGS, wholeReply } from '../wiring/call-gateway.js';
import { connectLookup } from '../wiring/connect-registry.js';

export const EXAMPLES = [
  `serdegate sql "SELECT year, sum(amount) AS total FROM read_files('bookings', format => 'avro') GROUP BY year"`,
  `serdegate sql "SELECT *, year(check_in) AS year FROM read_files('raw')" --out bookings --partition-by year`,
  'serdegate sql --url http://localhost:8081 "SELECT year, count(*) AS n FROM bookings GROUP BY year"',
];

const { partitionBy, recordName, recordNamespace, keepPartitionColumns, saveMode, partitionOverwriteMode } =
  WRITE_OPTIONS;
const OUT_OPTIONS = {
  partitionBy,
  recordName,
  recordNamespace,
  keepPartitionColumns,
  saveMode,
  partitionOverwriteMode,
};
const OPTIONS = { ...RESULT_OPTIONS, ...OUT_OPTIONS };
const { maxRequestBytes: _request, ...QUERY_LIMITS } = LIMIT_SETTINGS;
const SETTINGS = { ...S3_SETTINGS, ...QUERY_LIMITS };
// Only the flag chooses a gateway, since other commands share the variable.
const { url: _url, ...CLIENT_SETTINGS } = GATEWAY_CLIENT_SETTINGS;

type Flags = Record<string, unknown> & { out?: string; url?: string };

export function define(command: Command): void {
  command.argument(
    '<query>',
    "A SELECT in DuckDB's SQL, over read_files('PATH', format => 'avro'), or over datasets with --url",
  );
  command.option(
    '-o, --out <path>',
    'Store the result: as Avro in a folder or at s3://bucket/prefix, or in a file such as x.csv',
  );
  addOptionFlags(command, OPTIONS);
  command.option('--url <url>', 'A gateway to run the query, over its datasets');
  addSettingFlags(command, { ...CLIENT_SETTINGS, ...SETTINGS }).action((query: string, flags: Flags) =>
    flags.url === undefined ? runOnFiles(query, flags) : askGateway(query, flags),
  );
}

async function runOnFiles(query: string, flags: Flags): Promise<void> {
  refuseFlags(flags, Object.keys(CLIENT_SETTINGS), 'needs --url');
  const settings = await resolveSettings(SETTINGS, flags);
  const limits = limitsOf({ ...settings, maxRequestBytes: Number.POSITIVE_INFINITY });
  const { out } = flags;
  const { to = formatOfOutputFile(out), json, int64, ...layout } = optionsFromFlags(OPTIONS, flags);
  const isParquetFolder = to === 'parquet' && layout.partitionBy !== undefined;
  const folder = (to ?? 'avro') === 'avro' || isParquetFolder ? out : undefined;
  if (folder === undefined)
    refuseFlags(flags, [...Object.keys(OUT_OPTIONS), 'maxPartitions'], 'needs --out with a folder');
  const becomesAvro = folder !== undefined || !outputFormat({ to }).text;
  if (!becomesAvro) refuseFlags(flags, ['compression'], 'needs --out or --to avro');
  refuseJsonFlags(flags, ['json', 'int64'], outputFormat({ to: folder === undefined ? to : 'avro' }));
  const store = folder === undefined ? undefined : await openOutFolder(folder, settings, layout);

  const timeZone = layout.timeZone ?? 'UTC';
  const scratch = removeOnExit(mkdtempSync(join(tmpdir(), 'serdegate-sql-')));
  // Rows that are printed would run into the bar.
  const read = out === undefined && process.stdout.isTTY ? rowSourceOf : rowSourceWithProgress;
  await queryFiles(query, { ...settings, limits, timeZone, becomesAvro, scratch, read }, async (result) => {
    if (store === undefined) {
      const options = { to, json, int64, compression: layout.compression };
      return printRows(await resultRows(result, options, limits), options, out);
    }
    const { options, body } = asWriteInput(result);
    const context = { registry: connectLookup(await resolveSettings(REGISTRY_CLIENT_SETTINGS, {}), limits), limits };
    const writing = { ...layout, ...options, to: isParquetFolder ? to : undefined };
    const written = await writeFolder(context, store, writing, body, { source: 'query' });
    process.stderr.write(describeWrite(written, String(out)));
  });
}

async function askGateway(query: string, flags: Flags): Promise<void> {
  refuseFlags(flags, Object.keys({ ...OUT_OPTIONS, ...SETTINGS }), 'is for a query over files, and not with --url');
  const { out } = flags;
  const { to = formatOfOutputFile(out), ...rest } = optionsFromFlags(RESULT_OPTIONS, flags);
  if (out !== undefined && to === undefined)
    throw invalidOption('with --url, --out takes a file such as x.csv; CREATE TABLE stores a result as a dataset');
  refuseJsonFlags(flags, ['json', 'int64'], outputFormat({ to }));
  const settings = await resolveSettings(CLIENT_SETTINGS, flags);
  const reply = await callGateway(
    { ...settings, url: flags.url as string },
    'POST',
    '/v1/sql',
    {},
    { query, to, ...rest },
  );
  await printRowFile(wholeReply(reply, 'the result'), { to }, out).finally(() => reply.destroy());
}
