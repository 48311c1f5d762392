import type { Command } from 'commander';
import {
  type OptionDeclaration,
  type OptionDeclarations,
  type OptionsOf,
  optionParser,
} from '../../gateway/options.js';
import { flagOf } from '../settings/resolve.js';

function placeholderOf(declaration: OptionDeclaration): string {
  if (declaration.type === 'boolean') return '';
  if (declaration.type === 'keyword') return ' <name>';
  return declaration.type === 'integer' ? ' <number>' : ` <${declaration.type}>`;
}

/** Gives a command a flag for each option of a use case. */
export function addOptionFlags(command: Command, declarations: OptionDeclarations): Command {
  for (const [name, declaration] of Object.entries(declarations)) {
    const choices = declaration.type === 'keyword' ? ` One of: ${declaration.values.join(', ')}.` : '';
    const description = declaration.description.replace(/^The text of/, 'The path or text of');
    const option = command.createOption(`${flagOf(name)}${placeholderOf(declaration)}`, description + choices);
    if ('commas' in declaration) option.argParser((more, earlier?: string) => (earlier ? `${earlier},${more}` : more));
    command.addOption(option);
    // The switches that can be on by default.
    if (name === 'keepPartitionColumns') command.option('--no-keep-partition-columns', 'Leave such a field out.');
    if (name === 'deadLetterPayloads') command.option('--no-dead-letter-payloads', 'Keep none of those.');
  }
  return command;
}

/** The options among a command's flags. */
export function optionsFromFlags<Declarations extends OptionDeclarations>(
  declarations: Declarations,
  flags: Record<string, unknown>,
): OptionsOf<Declarations> {
  return optionParser(declarations)(Object.fromEntries(Object.keys(declarations).map((name) => [name, flags[name]])));
}
