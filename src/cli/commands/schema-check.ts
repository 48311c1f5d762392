import { type Command, Option } from 'commander';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { type CheckReport, checkTrees, type Finding } from '../../registry/offline/check.js';
import { COMPATIBILITY_LEVELS, COMPATIBILITY_POLICIES, type CompatibilityLevel } from '../../registry/protocol.js';
import { checkFiles } from '../../registry/upstream/push.js';
import { refuseFlags } from '../arguments/refuse-flags.js';
import { addSchemaFileArguments, openSchemaFiles, type SchemaFileFlags } from '../arguments/schema-files.js';
import { openSchemaTrees } from '../arguments/schema-trees.js';

export const EXAMPLES = [
  'serdegate schema check review.avsc --subject reviews-value',
  'serdegate schema check schemas/ --registry-url https://registry.example.com',
  'serdegate schema check schemas/ --against ../main/schemas/ --format github',
];

type CheckFlags = SchemaFileFlags & {
  against?: string;
  format?: keyof typeof PRINTERS;
  compatibility?: CompatibilityLevel;
  compatibilityPolicy?: string;
};

const PRINTERS = {
  text: (report: CheckReport): string[] => [
    ...report.findings.map(
      ({ file, line, severity, rule, message }) => `${file}:${line}: ${severity}: ${message} [${rule}]`,
    ),
    summaryOf(report),
  ],
  json: (report: CheckReport): string[] => [JSON.stringify({ compatible: errorsIn(report) === 0, ...report })],
  github: (report: CheckReport): string[] => [...report.findings.map(annotationOf), summaryOf(report)],
};

export function define(command: Command): void {
  const choice = (flag: string, description: string, choices: readonly string[]): Option =>
    new Option(flag, `With --against: ${description}`).choices(choices);
  addSchemaFileArguments(command)
    .option('--against <path>', 'Compare with this earlier version of the file or folder, and ask no registry')
    .addOption(choice('--format <format>', 'how findings are printed', Object.keys(PRINTERS)))
    .addOption(choice('--compatibility <level>', 'the level, by default BACKWARD', COMPATIBILITY_LEVELS))
    .addOption(choice('--compatibility-policy <policy>', 'the policy for JSON Schemas', COMPATIBILITY_POLICIES))
    .action((given: string, flags: CheckFlags) =>
      flags.against === undefined ? checkAtRegistry(given, flags) : checkOffline(given, flags.against, flags),
    );
}

async function checkAtRegistry(given: string, flags: CheckFlags): Promise<void> {
  refuseFlags(flags, ['format', 'compatibility', 'compatibilityPolicy'], 'needs --against');
  const { registry, files, limits } = await openSchemaFiles(given, flags);
  let refused = 0;
  for await (const { file, isNewSubject, clashes } of checkFiles(registry, files, flags.normalize === true, limits)) {
    const verdict = isNewSubject
      ? 'would start the new subject'
      : `is ${clashes.length > 0 ? 'not ' : ''}compatible with`;
    process.stdout.write(`${[`${file.path} ${verdict} ${quote(file.subject)}`, ...clashes].join('\n  ')}\n`);
    if (clashes.length > 0) refused++;
  }
  if (refused > 0)
    throw new GatewayError('incompatible_schema', `the registry would refuse ${refused} of ${files.length}`);
}

async function checkOffline(given: string, against: string, flags: CheckFlags): Promise<void> {
  const { next, old, limits } = await openSchemaTrees(given, against, flags);
  const config = { compatibilityLevel: flags.compatibility, compatibilityPolicy: flags.compatibilityPolicy };
  const report = checkTrees(next, old, config, limits);
  process.stdout.write(`${PRINTERS[flags.format ?? 'text'](report).join('\n')}\n`);
  if (errorsIn(report) > 0) throw new GatewayError('incompatible_schema', `the check against ${against} failed`);
}

function errorsIn({ findings }: CheckReport): number {
  return findings.filter(({ severity }) => severity === 'error').length;
}

function summaryOf(report: CheckReport): string {
  const { findings, compared, added, skipped } = report;
  const errors = errorsIn(report);
  const others = skipped.length > 0 ? `, ${skipped.length} skipped as other JSON` : '';
  return `Files: ${compared} compared, ${added} new${others}. Errors: ${errors}. Warnings: ${findings.length - errors}.`;
}

/** A workflow command, which GitHub shows at the line in a pull request. */
function annotationOf({ file, line, severity, rule, message }: Finding): string {
  const place = `file=${file.replace(/[%\r\n:,]/g, encodeURIComponent)},line=${line}`;
  return `::${severity} ${place},title=${rule}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
