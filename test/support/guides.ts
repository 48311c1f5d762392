import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';

export function blocksOf(page: string, language = 'sh') {
  const blocks = readFileSync(page, 'utf8').matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'));
  return [...blocks].map(([, block]) => block);
}

/** Runs each command of a guide against a gateway. A comment below a command is what it must print. */
export async function followGuide(page: string, url: string, cwd: string) {
  const prelude = `serdegate() { '${process.execPath}' '${resolve('dist/serdegate.js')}' "$@"; }
    curl() { command curl --silent --show-error --fail --noproxy '*' "$@"; }`;
  const steps = blocksOf(page).flatMap((block) => block.trim().split(/\n(?![ #])/));
  expect(steps.length).toBeGreaterThan(0);
  for (const step of steps) {
    const [command, printed] = step.replaceAll(/(http:\/\/)?localhost:8081/g, url).split('\n# ');
    const env = { ...process.env, SERDEGATE_URL: url, SERDEGATE_REGISTRY_URL: url };
    const { stdout } = await promisify(execFile)('sh', ['-ec', `${prelude}\n${command}`], { cwd, env });
    if (printed !== undefined) expect(stdout.trim(), command).toBe(printed);
  }
}
