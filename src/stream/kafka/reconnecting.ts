import { setTimeout as sleep } from 'node:timers/promises';
import type { GatewayError } from '../../base/errors.js';
import type { SourceStatus } from '../../gateway/stream-contract.js';
import type { Checkpoint } from '../checkpoint.js';
import type { StreamSource } from '../source.js';
import { ClusterChanged } from './topics.js';

/** Two processes with one `group.instance.id` fence each other at every connection. */
const CONNECTION_GAP_MS = 5000;
const WAIT_MS = 25;

/** A source that reads through one client. */
export interface ConnectedSource extends Required<Omit<StreamSource, 'fault'>> {
  readonly fault: GatewayError | undefined;
  readonly isReading: boolean;
  /** Whether its client will never read again. */
  readonly isBroken: boolean;
  /** Deliveries that are being stored. */
  readonly unacknowledged: number;
}

/** Replaces a client that is broken. The new one goes on from the checkpoint, which a preview keeps in memory. */
export class ReconnectingSource implements StreamSource {
  readonly checkpoint: Checkpoint;
  private current?: ConnectedSource;
  /** Why the last client was given up. It stands until its successor reads. */
  private earlierFault?: GatewayError;
  private connectedAt = Date.now();
  private isClusterChanged = false;
  private isHeld = false;

  constructor(
    first: ConnectedSource,
    private readonly connect: () => Promise<ConnectedSource>,
  ) {
    this.current = first;
    this.checkpoint = first.checkpoint;
  }

  get fault(): GatewayError | undefined {
    return this.current?.fault ?? this.earlierFault;
  }

  async fetch(): ReturnType<StreamSource['fetch']> {
    const { current } = this;
    if (!current) await this.reconnect();
    else if (current.isBroken || this.isClusterChanged) await this.giveUp(current);
    else {
      if (current.isReading) this.earlierFault = undefined;
      return current.fetch().catch((error) => this.noteClusterChange(error));
    }
    return undefined;
  }

  rewind(): void {
    this.current?.rewind();
  }

  hold(held: boolean): void {
    this.isHeld = held;
    this.current?.hold(held);
  }

  async monitor(): Promise<void> {
    const { current } = this;
    await current?.monitor().catch((error) => current === this.current && this.noteClusterChange(error));
  }

  status(): SourceStatus {
    return this.current?.status() ?? {};
  }

  async close(isFailure: boolean): Promise<void> {
    await this.current?.close(isFailure);
  }

  private noteClusterChange(error: unknown): undefined {
    if (!(error instanceof ClusterChanged)) throw error;
    this.isClusterChanged = true;
  }

  private async giveUp(broken: ConnectedSource): Promise<void> {
    if (broken.unacknowledged > 0 || Date.now() < this.connectedAt + CONNECTION_GAP_MS) return sleep(WAIT_MS);
    this.earlierFault = this.fault;
    this.current = undefined;
    this.isClusterChanged = false;
    await broken.close(true);
  }

  private async reconnect(): Promise<void> {
    this.current = await this.connect();
    this.current.hold(this.isHeld);
    this.connectedAt = Date.now();
  }
}
