import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { GatewayError } from '../../base/errors.js';
import { DEFAULT_LIMITS, type Limits } from '../../base/limits.js';
import type { Converted } from '../../gateway/convert/contract.js';
import { createConverter } from '../../gateway/convert/converter.js';
import { CONVERT_OPTIONS, type ConvertOptions } from '../../gateway/convert/options.js';
import { explain } from '../../gateway/explain/explain.js';
import { invalidOption } from '../../gateway/options.js';
import { release, spare } from '../../pipeline/memory.js';
import { parseSchema } from '../../schema/schema.js';
import { withInputFile } from '../arguments/input-file.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { addProtoPathFlag, readSchemaFlag } from '../arguments/schema-flag.js';
import { REGISTRY_CLIENT_SETTINGS } from '../settings/registry-settings.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { LIMIT_SETTINGS, limitsOf } from '../settings/settings.js';
import { explanationText } from '../terminal/explanation-text.js';
import { connectLookup } from '../wiring/connect-registry.js';

export const EXAMPLES = [
  'serdegate convert bookings.avro',
  'serdegate convert bookings.csv --to avro --schema booking.avsc --framing container --out bookings.avro',
  'serdegate convert user.bin --from protobuf --schema user.proto',
  'echo AGUYdfcEcjEKAA== | serdegate convert --batch base64',
  'serdegate convert message.bin --explain',
];

const { dataset: _dataset, partitionBy: _partitionBy, ...OPTIONS } = CONVERT_OPTIONS;
const { maxPartitions: _maxPartitions, maxRequestBytes, ...CONVERSION_LIMITS } = LIMIT_SETTINGS;
const SETTINGS = {
  ...REGISTRY_CLIENT_SETTINGS,
  ...CONVERSION_LIMITS,
  maxRequestBytes: { kind: maxRequestBytes.kind, description: 'Size of the input, after decompression (default: any)' },
};

type Flags = Record<string, unknown> & { out?: string; explain?: boolean; protoPath?: string[] };

export function define(command: Command): void {
  command.argument('[file]', 'The input; standard input when absent or -');
  command.option('-o, --out <file>', 'Write to this file instead of standard output');
  command.option('--explain', 'Show what each byte of the first records means, instead of converting');
  addOptionFlags(command, OPTIONS);
  addProtoPathFlag(command);
  addSettingFlags(command, SETTINGS).action(convert);
}

async function convert(path: string | undefined, flags: Flags): Promise<void> {
  const settings = await resolveSettings(SETTINGS, flags);
  const { maxRequestBytes = Number.POSITIVE_INFINITY } = settings;
  const limits = limitsOf({ ...DEFAULT_LIMITS, ...settings, maxRequestBytes });
  const options = readOptions(flags, limits);
  const context = { registry: connectLookup(settings, limits), limits };
  if (flags.explain) {
    const explanation = await withInputFile(path, flags.from, (body) => explain(context, options, body));
    await pipeline([explanationText(explanation)], openOutput(flags.out));
    const problem = explanation.sections.find((section) => section.problem)?.problem;
    if (problem) throw GatewayError.from(problem);
    return;
  }
  const isBinary = (options.to ?? 'json') !== 'json' && (options.batch ?? 'delimited') === 'delimited';
  if (isBinary && flags.out === undefined && process.stdout.isTTY) {
    throw invalidOption('the output is binary; redirect it, or use --out FILE or --batch base64');
  }

  const converter = createConverter(context);
  const converted = await withInputFile(path, flags.from, (body) => converter.convert(options, body));
  await deliver(converted, flags.out);
}

function readOptions(flags: Flags, limits: Limits): ConvertOptions {
  const given = optionsFromFlags(OPTIONS, flags);
  const options: ConvertOptions = { ...given };
  if (/\.avro$/i.test(flags.out ?? '')) {
    // Whatever opens a file of that name expects a container.
    options.to ??= 'avro';
    const inputIsBinary = given.from === 'avro' || given.from === 'protobuf';
    const asksForAnother = !inputIsBinary && (given.framing ?? given.batch) !== undefined;
    if (options.to === 'avro' && !asksForAnother) options.toFraming ??= 'container';
  }
  for (const name of ['schema', 'avroSchema', 'toSchema'] as const) {
    const value = given[name];
    if (value === undefined) continue;
    const message = name === 'schema' ? given.message : given.toMessage;
    options[name] = parseSchema(readSchemaFlag(value, { protoPath: flags.protoPath, message, limits }), { limits });
  }
  return options;
}

function openOutput(path: string | undefined): NodeJS.WritableStream {
  return path === undefined ? process.stdout : createWriteStream(path);
}

/** The output file is opened only now, so a failed conversion leaves it as it was, and it may be the input. */
async function deliver({ body, contentType, records, rejected, lossy }: Converted, out?: string): Promise<void> {
  const chunks = Buffer.isBuffer(body) ? [body, ...(contentType === 'application/json' ? ['\n'] : [])] : body;
  const output = openOutput(out);
  for await (const chunk of chunks) {
    await new Promise((resolve, reject) => output.write(chunk, (error) => (error ? reject(error) : resolve(0))));
    if (typeof chunk !== 'string') release(spare(chunk));
  }
  if (rejected > 0) process.stderr.write(`serdegate: rejected ${rejected} of ${records + rejected} records\n`);
  if (lossy > 0) {
    process.stderr.write(`serdegate: ${lossy} records held unknown fields or nanoseconds that Avro has no place for\n`);
  }
}
