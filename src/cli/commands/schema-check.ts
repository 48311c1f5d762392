import type { Command } from 'commander';
import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { checkFiles } from '../../registry/upstream/push.js';
import { addSchemaFileArguments, openSchemaFiles, type SchemaFileFlags } from '../arguments/schema-files.js';

export const EXAMPLES = [
  'serdegate schema check review.avsc --subject reviews-value',
  'serdegate schema check schemas/ --registry-url https://registry.example.com',
];

export function define(command: Command): void {
  addSchemaFileArguments(command).action(async (given: string, flags: SchemaFileFlags) => {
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
  });
}
