import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

/** Unpacks a backup with the system's own tar, and returns the data folder. */
export async function unpack(archive, dataDir = mkdtempSync(join(tmpdir(), 'serdegate-restored-'))) {
  execFileSync('tar', ['-xmf', '-', '-C', dataDir], { input: await buffer(archive) });
  return dataDir;
}
