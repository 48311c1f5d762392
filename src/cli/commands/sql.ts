import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { rowSourceOf } from '../../dataset/scan/scan.js';
import { WRITE_OPTIONS, type WriteOptions } from '../../gateway/datasets/options.js';
import { ROW_OUTPUT_OPTIONS } from '../../gateway/datasets/read-records.js';
import { writeFolder } from '../../gateway/datasets/write-folder.js';
import { formatOfOutputFile, outputFormat } from '../../gateway/formats/table.js';
import { resultRows } from '../../gateway/sql/result-rows.js';
import { runQuery } from '../../gateway/sql/run-query.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { openOutFolder } from '../arguments/out-folder.js';
import { refuseFlags, refuseJsonFlags } from '../arguments/refuse-flags.js';
import { removeOnExit } from '../remove-on-exit.js';
import { S3_SETTINGS } from '../settings/dataset-settings.js';
import { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';
import { describeWrite } from '../terminal/counts-text.js';
import { printRows } from '../terminal/print-rows.js';
import { rowSourceWithProgress } from '../terminal/scan-progress.js';
import { connectLookup } from '../wiring/connect-registry.js';

export const EXAMPLES = [
  `serdegate sql "SELECT year, sum(amount) AS total FROM read_files('bookings', format => 'avro') GROUP BY year"`,
  `serdegate sql "SELECT *, year(check_in) AS year FROM read_files('raw')" --out bookings --partition-by year`,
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
const OPTIONS = {
  ...ROW_OUTPUT_OPTIONS,
  ...OUT_OPTIONS,
  timeZone: { type: 'text', description: 'The zone in which instants fall on dates and hours. Default: UTC.' },
} as const;
const { maxRequestBytes: _request, ...QUERY_LIMITS } = LIMIT_SETTINGS;
const SETTINGS = { ...S3_SETTINGS, ...QUERY_LIMITS };

export function define(command: Command): void {
  command.argument('<query>', "A SELECT in DuckDB's SQL, over read_files('PATH', format => 'avro')");
  command.option(
    '-o, --out <path>',
    'Store the result: as Avro in a folder or at s3://bucket/prefix, or in a file such as x.csv',
  );
  addOptionFlags(command, OPTIONS);
  addSettingFlags(command, SETTINGS).action(sql);
}

async function sql(query: string, flags: Record<string, unknown> & { out?: string }): Promise<void> {
  const settings = await resolveSettings(SETTINGS, flags);
  const limits = limitsOf({ ...settings, maxRequestBytes: Number.POSITIVE_INFINITY });
  const { out } = flags;
  const { to = formatOfOutputFile(out), json, int64, ...layout } = optionsFromFlags(OPTIONS, flags);
  const folder = (to ?? 'avro') === 'avro' ? out : undefined;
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
  await runQuery(query, { ...settings, limits, timeZone, becomesAvro, scratch, read }, async (result) => {
    if (store === undefined) {
      const options = { to, json, int64, compression: layout.compression };
      return printRows(await resultRows(result, options, limits), options, out);
    }
    const options: WriteOptions = { ...layout, from: 'ndjson', schema: { format: 'avro', root: result.type } };
    const context = { registry: connectLookup(await resolveSettings(REGISTRY_CLIENT_SETTINGS, {}), limits), limits };
    const written = await writeFolder(context, store, options, { bytes: batchOf(result.lines) }, { source: 'query' });
    process.stderr.write(describeWrite(written, String(out)));
  });
}

/** A write takes an empty input for a mistake. */
async function* batchOf(lines: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let isEmpty = true;
  for await (const bytes of lines) {
    isEmpty = false;
    yield bytes;
  }
  if (isEmpty) yield Buffer.from('[]');
}
