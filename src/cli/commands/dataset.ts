import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { checkDatasetName } from '../../dataset/declaration.js';
import { DELETE_DEAD_LETTERS_OPTIONS, DELETE_RECORDS_OPTIONS } from '../../gateway/datasets/delete-records.js';
import { CHANGEABLE_OPTIONS } from '../../gateway/datasets/options.js';
import { REPLAY_OPTIONS } from '../../gateway/datasets/replay-dead-letters.js';
import type { OptionDeclarations } from '../../gateway/options.js';
import { addOptionFlags, optionsFromFlags } from '../arguments/option-flags.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { callGateway, GATEWAY_CLIENT_SETTINGS } from '../wiring/call-gateway.js';

interface DatasetCall {
  method: string;
  /** Below the dataset's own. */
  path: string;
  options: OptionDeclarations;
  /** What follows the command's name in each example. */
  examples: string[];
}

const CALLS = {
  change: {
    method: 'PATCH',
    path: '',
    options: CHANGEABLE_OPTIONS,
    examples: ['bookings --retain 30d --retain-by check_in', "bookings --retain ''"],
  },
  'delete-records': {
    method: 'DELETE',
    path: '/records',
    options: DELETE_RECORDS_OPTIONS,
    examples: ["bookings --filter 'booking_id = 7' --dry-run", "bookings --filter 'booking_id = 7'"],
  },
  expire: { method: 'POST', path: '/expire', options: {}, examples: ['bookings'] },
  'delete-dead-letters': {
    method: 'DELETE',
    path: '/dead-letters',
    options: DELETE_DEAD_LETTERS_OPTIONS,
    examples: [`bookings --filter "code = 'malformed_json'"`],
  },
  replay: { method: 'POST', path: '/dead-letters/replay', options: REPLAY_OPTIONS, examples: ['bookings'] },
} satisfies Record<string, DatasetCall>;

/** A command that makes one call of a gateway's HTTP API, and prints the reply. */
export function datasetCommand(name: keyof typeof CALLS): { EXAMPLES: string[]; define(command: Command): void } {
  const { method, path, options, examples }: DatasetCall = CALLS[name];
  async function call(dataset: string, flags: Record<string, unknown>): Promise<void> {
    checkDatasetName(dataset);
    const settings = await resolveSettings(GATEWAY_CLIENT_SETTINGS, flags);
    const reply = await text(
      await callGateway(settings, method, `/v1/datasets/${dataset}${path}`, optionsFromFlags(options, flags)),
    );
    if (reply !== '') process.stdout.write(`${reply}\n`);
  }
  return {
    EXAMPLES: examples.map((example) => `serdegate dataset ${name} ${example}`),
    define(command) {
      addOptionFlags(command.argument('<name>', "The dataset's name"), options);
      addSettingFlags(command, GATEWAY_CLIENT_SETTINGS).action(call);
    },
  };
}
