import { execFile, execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { OutputFile } from '../../../src/cli/arguments/output-file.js';
import { tempFolder } from '../../registry/support.js';

test('the event loop, which handles signals, turns while a pipe waits for its reader', async () => {
  const pipe = join(tempFolder(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  const reading = promisify(execFile)('sh', ['-c', 'sleep 0.2; cat "$0"', pipe]);
  const onTurn = vi.fn();
  setImmediate(onTurn);
  await new OutputFile(pipe).deliver(Buffer.from('rows'));
  expect(onTurn).toHaveBeenCalled();
  expect((await reading).stdout).toBe('rows');
});
