import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { rename } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { removeOnExit } from '../remove-on-exit.js';
import { addSettingFlags, resolveSettings } from '../settings/resolve.js';
import { callGateway, GATEWAY_CLIENT_SETTINGS, wholeReply } from '../wiring/call-gateway.js';

export const EXAMPLES = ['serdegate backup --out backup.tar'];

export function define(command: Command): void {
  command.requiredOption('-o, --out <file>', 'The tar file to write, or - for standard output');
  addSettingFlags(command, GATEWAY_CLIENT_SETTINGS).action(backUp);
}

async function backUp(flags: { out: string }): Promise<void> {
  const archive = await callGateway(await resolveSettings(GATEWAY_CLIENT_SETTINGS, flags), 'GET', '/v1/backup');
  // An earlier backup of that name is replaced only by a whole one.
  const draft = flags.out === '-' ? undefined : removeOnExit(`${flags.out}.${randomUUID()}.partial`);
  await pipeline(
    wholeReply(archive, 'the backup'),
    draft ? createWriteStream(draft, { mode: 0o600, flush: true }) : process.stdout,
  );
  if (draft) await rename(draft, flags.out);
}
