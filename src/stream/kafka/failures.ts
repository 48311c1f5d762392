import type { EventEmitter } from 'node:events';
import { GatewayError } from '../../base/errors.js';

/** The client logs a connection's failure again every 30 s, so an older one is over. */
const RECENT_MS = 35_000;

/** What a client's events say of its failures. Its calls say only that they failed or timed out, whatever the cause. */
export class ClientFailures {
  /** The client can do nothing more. A poll reports that only once, and not at all if it has messages too. */
  fatal?: GatewayError;
  /** Why the last token could not be had. */
  token?: GatewayError;
  private connection?: { message: string; atMs: number };
  private refusedAtMs = 0;

  listen(client: EventEmitter): void {
    client.on('event.log', ({ fac, message: line }: { fac: string; message: string }) => {
      const message = line.replace(/^\[thrd:[^\]]*\]: /, '');
      if (fac === 'FAIL') this.connection = { message, atMs: Date.now() };
      if (fac === 'FATAL') this.fatal = new GatewayError('broker_refused', `Kafka: ${message}`);
    });
    client.on('event.error', ({ message }: Error) => {
      if (/authentication failure/i.test(message)) this.refusedAtMs = Date.now();
    });
    // The client emits this when it gets no token, or one that it cannot use.
    client.on('error', ({ message }: Error) => {
      this.token ??= new GatewayError('broker_refused', `Kafka: ${message}`);
    });
  }

  /** Whether a broker has just refused the credentials. */
  get isRefused(): boolean {
    return Date.now() - this.refusedAtMs < RECENT_MS;
  }

  /** Why a connection has just failed. */
  get reason(): string | undefined {
    return this.connection && Date.now() - this.connection.atMs < RECENT_MS ? this.connection.message : undefined;
  }
}
