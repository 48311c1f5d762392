const GRACE_MS = 500;

/** For a command that has run streams: a Kafka client that could not be closed in an outage keeps the process alive. */
export function exitSoon(): void {
  setTimeout(() => process.exit(), GRACE_MS).unref();
}
