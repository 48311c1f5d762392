const GRACE_MS = 500;

/** Ends the process shortly. A Kafka client that could not be closed during an outage would keep it alive. */
export function exitSoon(): void {
  setTimeout(() => process.exit(), GRACE_MS).unref();
}
