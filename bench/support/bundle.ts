import { symlinkSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { build } from 'rolldown';
import { PROJECT_ROOT } from '../../test/interop/support/install.js';
import { scratchFolder } from './processes.js';

/** Builds a program under bench/ into plain JavaScript, so that no TypeScript loader is in what gets measured. */
export async function bundle(entry: string): Promise<string> {
  const folder = scratchFolder();
  symlinkSync(join(PROJECT_ROOT, 'node_modules'), join(folder, 'node_modules'));
  await build({
    input: join(PROJECT_ROOT, 'bench', entry),
    platform: 'node',
    logLevel: 'silent',
    external: (id) => /^[^./\0]/.test(id) && !isAbsolute(id),
    output: { dir: folder, entryFileNames: 'main.mjs', chunkFileNames: '[name].mjs' },
  });
  return join(folder, 'main.mjs');
}
