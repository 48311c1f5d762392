import { SHORT_COMMANDS, saveCodeCache } from './code-cache.js';
import { createProgram } from './program.js';
import { describeFailure } from './terminal/failure.js';
import { prepareStandardOutput } from './terminal/standard-output.js';

function fail(error: unknown): void {
  const { message, status } = describeFailure(error);
  if (message) process.stderr.write(`serdegate: ${message}\n`);
  process.exitCode = status;
}

function endOnOutputError(error: NodeJS.ErrnoException): void {
  // A closed pipe means that the reader has all that it wants, as with `| head`.
  if (error.code !== 'EPIPE') fail(error);
  process.exit();
}

prepareStandardOutput(endOnOutputError);
process.on('exit', saveCodeCache);

const args = process.argv.slice(2);
if (SHORT_COMMANDS.includes(args[0] ?? '')) {
  // With nothing left to do, Node would still take the heap apart. Only a thread, which may hold DuckDB, needs that.
  const exit = (): void => process.exit();
  process.once('beforeExit', exit).once('worker', () => process.off('beforeExit', exit));
}
createProgram(args)
  .then((program) => program.parseAsync(args, { from: 'user' }))
  .catch(fail);
