import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { readSchemaFlag } from '../../../src/cli/arguments/schema-source.js';
import { tempFolder } from '../../registry/support.js';

test('a schema may come through a pipe, as from <(…)', () => {
  const pipe = join(tempFolder(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  // The second write ends a second read, which would otherwise wait for ever.
  const writer = spawn('sh', ['-c', `printf '"int"' > "$0"; sleep 2; : > "$0"`, pipe], { stdio: 'ignore' });
  onTestFinished(() => void writer.kill());
  expect(readSchemaFlag(pipe, { limits: DEFAULT_LIMITS })).toMatchObject({ format: 'avro', text: '"int"' });
});
