import type { Command } from 'commander';
import { GatewayError } from '../../base/errors.js';
import { counted } from '../../base/hints.js';
import type { Body, InputContext } from '../../gateway/convert/contract.js';
import { createConverter } from '../../gateway/convert/converter.js';
import { CONVERT_OPTIONS, type ConvertOptions, JSON_OUTPUT_OPTIONS } from '../../gateway/convert/options.js';
import { FORMATS, formatOfOutputFile, outputFormat } from '../../gateway/formats/table.js';
import { invalidOption } from '../../gateway/options.js';
import { rereadableFile, withInputFile } from '../arguments/input-file.js';
import { addInputFlags, type InputFlags, readInputFlags } from '../arguments/input-flags.js';
import { OutputFile } from '../arguments/output-file.js';
import { refuseFlags, refuseJsonFlags } from '../arguments/refuse-flags.js';
import { describeLoss } from '../terminal/counts-text.js';

export const EXAMPLES = [
  'serdegate convert bookings.avro',
  'serdegate convert bookings.csv --to avro --schema booking.avsc --framing container --out bookings.avro',
  'serdegate convert user.bin --from protobuf --schema user.proto',
  'echo AGUYdfcEcjEKAA== | serdegate convert --batch base64',
  'serdegate convert message.bin --explain',
];

const { dataset: _dataset, partitionBy: _partitionBy, ...OPTIONS } = CONVERT_OPTIONS;

type Flags = InputFlags & { out?: string; explain?: boolean };

export function define(command: Command): void {
  command.option('-o, --out <file>', 'Write to this file, in the format of its ending, instead of standard output');
  command.option('--explain', 'Show what each byte of the first records means, instead of converting');
  addInputFlags(command, OPTIONS).action(async (path: string | undefined, flags: Flags) => {
    if (flags.explain) await refuseOutputFlags(flags);
    const { options, context } = await readInputFlags(flags, OPTIONS, {});
    const { out } = flags;
    if (flags.explain) return withInputFile(path, (body) => explainInput(context, options, body, out));
    const converting = forOutputFile(options, out);
    refuseJsonFlags(flags, Object.keys(JSON_OUTPUT_OPTIONS), outputFormat(converting));
    const encoded = out === undefined ? undefined : await encodedInPlace(path, converting, context);
    if (encoded) await new OutputFile(out).write(encoded);
    else await withInputFile(path, (body) => convert(context, converting, body, out));
  });
}

async function convert(context: InputContext, options: ConvertOptions, input: Body, out?: string): Promise<void> {
  const isBinary = !outputFormat(options).text && (options.batch ?? 'delimited') === 'delimited';
  if (isBinary && out === undefined && process.stdout.isTTY) {
    throw invalidOption('the output is binary; redirect it, or use --out FILE or --batch base64');
  }
  const output = new OutputFile(out);
  const converter = createConverter({ ...context, spoolFile: output.spoolFile });
  const { body, contentType, records, rejected, lossy, problems } = await converter.convert(options, input);
  const lacksLineEnd = contentType === 'application/json' && Buffer.isBuffer(body);
  await output.deliver(lacksLineEnd ? Buffer.concat([body, Buffer.from('\n')]) : body);
  for (const { record, path, detail } of problems) {
    process.stderr.write(`serdegate: record ${record}: ${path ? `${path}: ` : ''}${detail}\n`);
  }
  if (rejected > 0)
    process.stderr.write(`serdegate: rejected ${rejected} of ${counted(records + rejected, 'record')}\n`);
  // Even an empty write would set up the stream.
  if (lossy > 0) process.stderr.write(describeLoss(lossy));
}

/** Parquet is made from an Avro container file. Where the input is one and nothing is to change, it needs no copy. */
async function encodedInPlace(
  path: string | undefined,
  { to, compression, ...others }: ConvertOptions,
  { limits }: InputContext,
): Promise<AsyncIterable<Uint8Array> | undefined> {
  const isPlain = Object.values(others).every((value) => value === undefined) && limits.maxRequestBytes === Infinity;
  const format = outputFormat({ to });
  if (!isPlain || format.text || format.hasMessages || path === undefined || !/\.avro$/i.test(path)) return undefined;
  const file = rereadableFile(path);
  return file && format.output({ compression }, true).encode?.(file, { limits });
}

/** The file's ending gives the format. Whatever opens a file that is named `.avro` expects a container. */
function forOutputFile(options: ConvertOptions, out: string | undefined): ConvertOptions {
  const { from = 'json', to = formatOfOutputFile(out), framing, batch } = options;
  const asksForAnother = FORMATS[from].text && (framing ?? batch) !== undefined;
  const isContainer = /\.avro$/i.test(out ?? '') && to === 'avro' && !asksForAnother;
  return isContainer ? { toFraming: 'container', ...options, to } : { ...options, to };
}

async function refuseOutputFlags(flags: Flags): Promise<void> {
  const { EXPLAIN_OPTIONS } = await import('../../gateway/explain/explain.js');
  const unused = Object.keys(OPTIONS).filter((name) => !(name in EXPLAIN_OPTIONS));
  refuseFlags(flags, unused, 'is for a conversion, and --explain converts nothing');
}

async function explainInput(context: InputContext, options: ConvertOptions, input: Body, out?: string): Promise<void> {
  const { explain } = await import('../../gateway/explain/explain.js');
  const { explanationText } = await import('../terminal/explanation-text.js');
  // Of a Parquet file, it would show the Avro that is made from it.
  const explanation = await explain({ ...context, isTrusted: false }, options, input);
  await new OutputFile(out).deliver(Buffer.from(explanationText(explanation)));
  const problem = explanation.sections.find((section) => section.problem)?.problem;
  if (problem) throw GatewayError.from(problem);
}
