import { type DestinationStream, destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { GatewayError } from '../../base/errors.js';

const MAX_CAUSES = 5;

/** JSON lines, on standard error unless told otherwise. */
export function createLog(level: string, stream: DestinationStream = destination(2)): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: (error) => describeError(error, MAX_CAUSES) },
    },
    stream,
  );
}

/** Drivers attach rows, requests and connection settings to their errors, so only these few properties are logged. */
function describeError(error: unknown, causesLeft: number): object {
  if (!(error instanceof Error)) return { type: typeof error };
  if (error instanceof GatewayError && quotesPayload(error)) return { type: error.name, code: error.code };
  const { name, message, code, stack, cause } = error as NodeJS.ErrnoException;
  return {
    type: name,
    code,
    message: withoutPasswords(message),
    stack: withoutPasswords(stack ?? ''),
    cause: cause !== undefined && causesLeft > 0 ? describeError(cause, causesLeft - 1) : undefined,
  };
}

function quotesPayload({ category, path }: GatewayError): boolean {
  return category === 'malformed' || category === 'invalid' || path !== undefined;
}

function withoutPasswords(text: string): string {
  return text.replace(/:\/\/[^\s/]*@/g, '://***@');
}
