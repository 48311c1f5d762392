import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { GatewayError } from '../../src/base/errors.js';
import { COMMANDS } from '../../src/cli/commands.js';
import { createProgram } from '../../src/cli/program.js';
import { describeFailure } from '../../src/cli/terminal/failure.js';
import { withProgress } from '../../src/cli/terminal/progress.js';
import { runCli } from '../support/gateway.js';

test.each(COMMANDS)('the help of $name has examples whose flags exist', async ({ name, load }) => {
  const words = name.split(' ');
  const command = words.reduce(
    (parent, word) => parent.commands.find((child) => child.name() === word)!,
    await createProgram(words),
  );
  let help = '';
  command.configureOutput({ writeOut: (part) => (help += part) }).outputHelp();
  const { EXAMPLES } = await load();
  expect(help).toContain(`Examples:\n  ${EXAMPLES[0]}`);
  const ownParts = EXAMPLES.flatMap((line) => line.split(' | ')).filter((part) => part.includes(`serdegate ${name}`));
  const flags = ownParts.flatMap((part) => part.match(/(?<= )--[\w-]+/g) ?? []);
  expect(command.options.map((option) => option.long)).toEqual(expect.arrayContaining(flags));
});

test('bad usage exits with 2 and prints to standard error alone', () => {
  expect(runCli(['serve', '--prot', '1'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('--port'),
  });
  expect(runCli(['serve', '--max-depth', '0'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: 'serdegate: --max-depth: expected 1 to 500, found "0" [invalid_option]\n',
  });
});

test('a reader that closes the pipe early ends the command quietly', async () => {
  const child = spawn(process.execPath, ['dist/serdegate.js', 'convert', '--from', 'json', '--schema', '"string"']);
  child.stdin.end(`"${'x'.repeat(1000)}"\n`.repeat(900));
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [0, null]]);
});

test.runIf(process.platform === 'linux').each(['>', '--out'])('output that does not all fit fails, with %s', (how) => {
  const folder = mkdtempSync(join(tmpdir(), 'serdegate-full-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const out = join(folder, 'out.ndjson');
  writeFileSync(out, 'old');
  const script = `ulimit -f 20; exec "$0" dist/serdegate.js convert --from json --to json --schema '"string"' ${how} "$1"`;
  const input = `"${'x'.repeat(1000)}"\n`.repeat(100);
  const { status, stderr } = spawnSync('sh', ['-c', script, process.execPath, out], { input, encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringContaining('EFBIG')]);
  if (how === '--out') expect([readdirSync(folder), readFileSync(out, 'utf8')]).toEqual([['out.ndjson'], 'old']);
});

test('bad data exits with 1 and says where it is', () => {
  const error = new GatewayError('type_mismatch', 'expected int', { record: 0, path: 'a[1].b', offset: 7 });
  expect(describeFailure(error)).toEqual({
    status: 1,
    message: 'record 0, field a[1].b, byte 7: expected int [type_mismatch]',
  });
});

test('a missing file is bad usage, with no stack trace', () => {
  const error = Object.assign(new Error('ENOENT'), { code: 'ENOENT', path: 'a.json' });
  expect(describeFailure(error)).toEqual({ status: 2, message: 'a.json: no such file or folder' });
});

test.each([true, false])('progress passes chunks on, and shows only on a terminal (%s)', async (isTTY) => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const wasTTY = process.stderr.isTTY;
  process.stderr.isTTY = isTTY;
  async function* slowChunks() {
    yield Buffer.from('a');
    await new Promise((resolve) => setTimeout(resolve, 350));
    yield Buffer.from('b');
  }
  const chunks = [];
  for await (const chunk of withProgress(slowChunks(), 'input.json', 4)) chunks.push(chunk);
  process.stderr.isTTY = wasTTY;
  const shown = write.mock.calls.join();
  write.mockRestore();
  expect(chunks.join('')).toBe('ab');
  expect(shown.includes('50% of')).toBe(isTTY);
});

test.runIf(process.platform === 'linux')('too little address space gives a message and no stack', () => {
  const script = 'ulimit -v 1500000; exec "$0" dist/serdegate.js convert --help';
  const { status, stderr } = spawnSync('sh', ['-c', script, process.execPath], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^serdegate: cannot reserve .*`ulimit -v`.*\n$/)]);
});
