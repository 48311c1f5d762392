import { fstatSync, writeFileSync } from 'node:fs';

const STDOUT = 1;

/** Node takes milliseconds to set up standard output, which a command that writes a file never uses, so this waits for its first use. */
export function prepareStandardOutput(onError: (error: NodeJS.ErrnoException) => void): void {
  const open = Object.getOwnPropertyDescriptor(process, 'stdout')?.get as () => NodeJS.WriteStream;
  let output: NodeJS.WriteStream | undefined;
  Object.defineProperty(process, 'stdout', { get: () => (output ??= writingWhole(open()).on('error', onError)) });
}

/** A full disk may take only part of a chunk. Node would report success and drop the rest. */
function writingWhole(output: NodeJS.WriteStream): NodeJS.WriteStream {
  if (!fstatSync(STDOUT).isFile()) return output;
  output._write = (chunk: Buffer, _encoding, done): void => {
    try {
      writeFileSync(STDOUT, chunk);
    } catch (error) {
      done(error as Error);
      return;
    }
    done();
  };
  return output;
}
