import { basename, join } from 'node:path';

const ROOT = join(import.meta.dirname, basename(import.meta.dirname) === 'dist' ? '..' : '../..');

/** The path of a file that ships with the package, whether this code runs from src/ or from the bundle. */
export function packageFile(relativePath: string): string {
  return join(ROOT, relativePath);
}
