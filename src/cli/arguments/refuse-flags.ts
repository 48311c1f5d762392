// No command takes a flag that it would ignore. Variables and the file are shared by all commands, so they are exempt.
import type { Command } from 'commander';
import type { Format } from '../../gateway/formats/format.js';
import { invalidOption } from '../../gateway/options.js';
import { flagOf } from '../settings/resolve.js';

/** Refuses the first of `names` that is among the flags. `reason` follows the flag's name in the error. */
export function refuseFlags(flags: Record<string, unknown>, names: string[], reason: string): void {
  const given = names.find((name) => flags[name] !== undefined);
  if (given !== undefined) throw invalidOption(`${flagOf(given)} ${reason}`);
}

/** `names` are the flags that say how JSON is printed. */
export function refuseJsonFlags(flags: Record<string, unknown>, names: string[], output: Format): void {
  if (output.codec !== 'json') refuseFlags(flags, names, `is for JSON output, and the output is ${output.title}`);
}

export function refuseUnusedS3Endpoint(flags: Record<string, unknown>, locations: (string | undefined)[]): void {
  if (locations.some((location) => /^s3a?:/i.test(location ?? ''))) return;
  refuseFlags(flags, ['s3Endpoint'], 'is for a location at s3://bucket/prefix, and none is given');
}

/** Commander would keep the last value of a repeated flag. Flags with a parser of their own add to a list instead. */
export function refuseRepeatedFlags(command: Command): void {
  const values = new Map<string, unknown>();
  for (const option of command.options.filter(({ parseArg }) => !parseArg)) {
    const name = option.attributeName();
    command.on(`option:${option.name()}`, () => {
      const value = command.getOptionValue(name);
      if ((values.get(name) ?? value) !== value)
        throw invalidOption(`${flagOf(name)} is given twice; it takes one value`);
      values.set(name, value);
    });
  }
}
