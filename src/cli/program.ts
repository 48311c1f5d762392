import { Command } from 'commander';
import packageJson from '../../package.json' with { type: 'json' };
import { refuseRepeatedFlags } from './arguments/refuse-flags.js';
import { COMMAND_GROUPS, COMMANDS } from './commands.js';
import { prepareForBulk } from './prepare-bulk.js';

/** The command tree. Only the command that `args` name is loaded; the rest are there for the help. */
export async function createProgram(args: string[]): Promise<Command> {
  const program = new Command('serdegate')
    .description(packageJson.description)
    .version(packageJson.version)
    .enablePositionalOptions()
    .showHelpAfterError('(add --help for the usage)')
    .addHelpText('after', examples(['serdegate serve --schemas ./schemas', 'serdegate convert --help']))
    .exitOverride();
  const typedWords = args.slice(0, 3).filter((word) => word !== 'help');

  for (const { name, summary, isBulk, load } of COMMANDS) {
    const words = name.split(' ');
    const command = words.reduce(findOrAddCommand, program).description(summary);
    if (!words.every((word, index) => typedWords[index] === word)) continue;
    if (isBulk) prepareForBulk(args);
    const { define, EXAMPLES } = await load();
    define(command.summary(summary));
    refuseRepeatedFlags(command);
    command.addHelpText('after', examples(EXAMPLES));
  }
  return program;
}

function findOrAddCommand(parent: Command, name: string): Command {
  const existing = parent.commands.find((command) => command.name() === name);
  return existing ?? parent.command(name).description(COMMAND_GROUPS[name] ?? '');
}

function examples(lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
