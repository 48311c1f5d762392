import type { Command } from 'commander';
import { resolveBody } from '../../gateway/convert/resolve.js';
import { inferSchema, recordNameOf } from '../../gateway/datasets/infer-schema.js';
import { INFER_OPTIONS } from '../../gateway/datasets/options.js';
import { FORMAT_NAMES, FORMATS } from '../../gateway/formats/table.js';
import { printAvroSchema } from '../../schema/avro/print.js';
import { withInputFile } from '../arguments/input-file.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';

export const EXAMPLES = [
  'serdegate schema infer bookings.csv --record-name Booking --record-namespace com.example > booking.avsc',
  'serdegate schema infer events.ndjson.gz',
];

const OPTIONS = {
  ...INFER_OPTIONS,
  from: { ...INFER_OPTIONS.from, values: FORMAT_NAMES.filter((name) => FORMATS[name].text ?? FORMATS[name].schemaOf) },
};
const SETTINGS = { maxRecordBytes: LIMIT_SETTINGS.maxRecordBytes, maxDepth: LIMIT_SETTINGS.maxDepth };

export function define(command: Command): void {
  command.argument('[file]', 'JSON, NDJSON, CSV or Parquet; standard input when absent or -');
  addOptionFlags(command, OPTIONS);
  addSettingFlags(command, SETTINGS).action(infer);
}

async function infer(path: string | undefined, flags: Record<string, unknown>): Promise<void> {
  const settings = await resolveSettings(SETTINGS, flags);
  const limits = limitsOf({ ...settings, maxRequestBytes: Number.POSITIVE_INFINITY });
  const options = optionsFromFlags(OPTIONS, flags);
  const schema = await withInputFile(path, async (body) => {
    const input = await resolveBody(body, options, 'infer', limits);
    const own = await input.format?.schemaOf?.(input);
    return own
      ? printAvroSchema({ ...own, name: recordNameOf(options) })
      : (await inferSchema(input, options, limits)).schema;
  });
  process.stdout.write(`${JSON.stringify(JSON.parse(schema), undefined, 2)}\n`);
}
