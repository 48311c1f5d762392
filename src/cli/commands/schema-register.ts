import type { Command } from 'commander';
import { registerFiles } from '../../registry/upstream/push.js';
import { addSchemaFileArguments, openSchemaFiles, type SchemaFileFlags } from '../arguments/schema-files.js';

export const EXAMPLES = [
  'serdegate schema register review.avsc --subject reviews-value',
  'serdegate schema register protos/acme/invoice.proto --subject invoices-value --proto-path protos',
  'serdegate schema register schemas/',
];

export function define(command: Command): void {
  addSchemaFileArguments(command).action(async (given: string, flags: SchemaFileFlags) => {
    const { registry, files, limits } = await openSchemaFiles(given, flags);
    for await (const { subject, version, id } of registerFiles(registry, files, flags.normalize === true, limits)) {
      process.stdout.write(`${JSON.stringify({ subject, version, id })}\n`);
    }
  });
}
