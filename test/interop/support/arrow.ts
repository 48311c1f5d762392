import { join } from 'node:path';
import { installConda, run } from './install.js';

const PACKAGES = ['python=3.12', 'pyarrow', 'pandas', 'polars', 'fastavro', 'cramjam'];

/** A Python with pyarrow, pandas, polars and fastavro. */
export async function arrowPythonPath(): Promise<string> {
  return join(await installConda('arrow', PACKAGES), 'bin/python');
}

/** Runs Python source with `input` as JSON on standard input, and returns what it prints. */
export async function runArrow(script: string, input: unknown = null, cwd?: string): Promise<string> {
  const env = { PYTHONUTF8: '1', no_proxy: '*' };
  return run(await arrowPythonPath(), ['-c', script], { input: JSON.stringify(input), env, cwd });
}
