import type { Command } from 'commander';
import { CSV_OPTIONS } from '../../gateway/convert/options.js';
import { inferSchema } from '../../gateway/datasets/infer-schema.js';
import { WRITE_OPTIONS } from '../../gateway/datasets/options.js';
import { invalidOption } from '../../gateway/options.js';
import { withInputFile } from '../arguments/input-file.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';

export const EXAMPLES = [
  'serdegate schema infer bookings.csv --record-name Booking --record-namespace com.example > booking.avsc',
  'serdegate schema infer events.ndjson.gz',
];

const OPTIONS = {
  from: {
    ...WRITE_OPTIONS.from,
    values: ['json', 'csv'],
    description: 'The format of the input. Default: as it looks.',
  },
  recordName: { type: 'text', description: 'The name of the record. Default: topLevelRecord.' },
  recordNamespace: { type: 'text', description: 'Its namespace. Default: none.' },
  mode: WRITE_OPTIONS.mode,
  ...CSV_OPTIONS,
} as const;
const SETTINGS = { maxRecordBytes: LIMIT_SETTINGS.maxRecordBytes, maxDepth: LIMIT_SETTINGS.maxDepth };

export function define(command: Command): void {
  command.argument('[file]', 'JSON, NDJSON or CSV; standard input when absent or -');
  addOptionFlags(command, OPTIONS);
  addSettingFlags(command, SETTINGS).action(infer);
}

async function infer(path: string | undefined, flags: Record<string, unknown>): Promise<void> {
  const settings = await resolveSettings(SETTINGS, flags);
  const limits = limitsOf({ ...settings, maxRequestBytes: Number.POSITIVE_INFINITY });
  const options = optionsFromFlags(OPTIONS, flags);
  const inferred = await withInputFile(path, flags.from, (body) => inferSchema(body, options, limits));
  if (inferred === undefined) throw invalidOption('the input is binary; a schema is inferred from JSON or CSV');
  process.stdout.write(`${JSON.stringify(JSON.parse(inferred.schema), undefined, 2)}\n`);
}
