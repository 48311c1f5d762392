import { saveCodeCache } from './code-cache.js';
import { createProgram } from './program.js';
import { describeFailure } from './terminal/failure.js';

function fail(error: unknown): void {
  const { message, status } = describeFailure(error);
  if (message) process.stderr.write(`serdegate: ${message}\n`);
  process.exitCode = status;
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A closed pipe means that the reader has all that it wants, as with `| head`.
  if (error.code !== 'EPIPE') fail(error);
  process.exit();
});

process.on('exit', saveCodeCache);

const args = process.argv.slice(2);
createProgram(args)
  .then((program) => program.parseAsync(args, { from: 'user' }))
  .catch(fail);
