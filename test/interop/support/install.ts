import { execFile, type ProcessEnvOptions } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const PROJECT_ROOT = fileURLToPath(new URL('../../../', import.meta.url));

/** Runs a program to its end and returns its standard output. A failure throws, with its standard error. */
export async function run(
  program: string,
  args: string[],
  { input, ...options }: ProcessEnvOptions & { input?: string | Uint8Array } = {},
): Promise<string> {
  const env = { ...process.env, ...options.env };
  const running = promisify(execFile)(program, args, { ...options, env, maxBuffer: 2 ** 29 });
  // A program that exits without reading is reported by its exit status, not by the broken pipe.
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout;
}

/** Where outside programs are installed. Conda environments record their real path, hence no symbolic link. */
function installRoot(): string {
  const root = join(PROJECT_ROOT, '.interop');
  mkdirSync(root, { recursive: true });
  return realpathSync(root);
}

/**
 * Runs a shell recipe in an empty `.interop/<name>`, unless the same recipe has already finished there, and returns
 * that folder. Racing processes queue on a lock, and the marker is written last, so an interrupted install is redone.
 * Paths of the checkout belong in `env`, so that checkouts can share what is installed.
 */
export async function installOnce(name: string, recipe: string, env = {}): Promise<string> {
  const folder = join(installRoot(), name);
  const marker = join(folder, `.installed-${createHash('sha256').update(recipe).digest('hex').slice(0, 12)}`);
  if (!existsSync(marker)) {
    const script = `set -e; [ -e "$2" ] && exit; rm -rf "$1"; mkdir "$1"; cd "$1"\n${recipe}\ntouch "$2"`;
    await run('flock', [`${folder}.lock`, 'sh', '-c', script, 'install', folder, marker], { env });
  }
  return folder;
}

/** Installs conda-forge packages with the micromamba on PATH, and returns the environment's prefix. */
export async function installConda(name: string, packages: string[]): Promise<string> {
  const create = `micromamba create -q -y -p "$PWD/env" --override-channels -c conda-forge ${packages.join(' ')}`;
  // Environments share micromamba's package cache, so they are created one at a time.
  return join(await installOnce(name, `flock ../conda.lock ${create}`), 'env');
}

/** Installs the Debian packages that are missing, through sudo when not run as root. */
export async function installDebian(...packages: string[]): Promise<void> {
  const statuses = await run('dpkg-query', ['--status', ...packages]).catch(() => '');
  if (statuses.match(/^Status: install ok installed$/gm)?.length === packages.length) return;
  const apt = `${process.getuid?.() === 0 ? '' : 'sudo -n '}env DEBIAN_FRONTEND=noninteractive apt-get -qq`;
  const script = `${apt} update && ${apt} -o DPkg::Lock::Timeout=600 install --no-install-recommends "$@"`;
  await run('flock', [join(installRoot(), 'apt.lock'), 'sh', '-c', script, 'install', ...packages]);
}

/** The full path of a program on PATH, if there is one. */
export async function findOnPath(program: string): Promise<string | undefined> {
  return (await run('sh', ['-c', 'command -v "$1" || true', 'find', program])).trim() || undefined;
}
