import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { GatewayError } from '../../base/errors.js';

const BAD_DATA = 1;
const BAD_USAGE = 2;

const BAD_PATH_CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  EISDIR: 'expected a file, found a folder',
  ENOTDIR: 'expected a folder, found a file',
  EACCES: 'permission denied',
};

/** What to print on standard error when a command throws, and the exit status. */
export function describeFailure(error: unknown): { message?: string; status: number } {
  // Commander has printed its own message by now.
  if (error instanceof CommanderError) return { status: error.exitCode === 0 ? 0 : BAD_USAGE };
  if (error instanceof GatewayError) {
    const place = [
      error.record !== undefined && `record ${error.record}`,
      error.path && `field ${error.path}`,
      error.offset !== undefined && `byte ${error.offset}`,
    ].filter(Boolean);
    const message = `${place.length > 0 ? `${place.join(', ')}: ` : ''}${error.detail} [${error.code}]`;
    return { message, status: error.category === 'usage' ? BAD_USAGE : BAD_DATA };
  }
  const { code = '', path, syscall, message } = Object(error) as NodeJS.ErrnoException;
  const cause = BAD_PATH_CAUSES[code];
  if (cause) return { message: path ? `${path}: ${cause}` : cause, status: BAD_USAGE };
  return { message: syscall ? message : inspect(error), status: BAD_DATA };
}
