// Loading the codec reserves its memory, which can fail before there is anything else to report that with.
import('./run.js').catch((error: Error) => {
  process.stderr.write(`serdegate: ${error.message}\n`);
  process.exitCode = 1;
});
