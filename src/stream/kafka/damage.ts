import { GatewayError } from '../../base/errors.js';
import { CODES } from './client.js';

const DAMAGED: readonly unknown[] = [CODES.badChecksum, CODES.badCompression, CODES.unknownFormat];
const MAX_READS = 3;
const WITHIN_MS = 60_000;

/**
 * Batches that fail their checksum. The client drops an error that follows messages in one poll, but then either asks
 * for the batch again or strays into its bytes and reports a second error at once. So it never passes one unnoticed.
 */
export class Damage {
  private seenAt: number[] = [];

  constructor(private readonly warn: (message: string) => void) {}

  /** Whether the error is about a damaged batch. If so, the client's position cannot be trusted. */
  note(error: unknown): boolean {
    if (!DAMAGED.includes((error as { code?: unknown }).code)) return false;
    const now = Date.now();
    this.seenAt = [...this.seenAt.filter((at) => now - at < WITHIN_MS), now];
    if (this.seenAt.length === 1) this.warn('Kafka sent a damaged batch; it will be read again');
    return true;
  }

  /** Damage in transit is gone when the batch is read again, but damage on a broker's disk is not. */
  throwIfLasting(): void {
    if (this.seenAt.length < MAX_READS) return;
    const cure =
      "restore the partition from another replica, or set the client's check.crcs to false to take it as it is";
    throw new GatewayError('data_loss', `Kafka keeps sending a damaged batch; ${cure}`);
  }
}
