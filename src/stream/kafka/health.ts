import { GatewayError } from '../../base/errors.js';
import type { PartitionCursor } from './assignment.js';
import { nameOf } from './marks.js';

/** After this much polling in vain, a stream says that it is stalled. */
const STALLED_MS = 20_000;
/** After this much, its client is replaced. A slow fetch has timed out by then. */
const REPLACED_MS = 70_000;

/** What a consumer holds. */
interface Holding {
  readonly cursors: ReadonlyMap<string, PartitionCursor>;
  readonly isAssigned: boolean;
  readonly isStale: boolean;
  readonly wantsPause: boolean;
}

/** Says why a consumer does not read. The client reports most errors once, and never says that one is over. */
export class Health {
  private reported?: GatewayError;
  /** For how long polls have brought nothing from each partition that is behind. */
  private readonly idleMs = new Map<PartitionCursor, number>();
  private unassignedMs = 0;

  constructor(private readonly holding: Holding) {}

  /** Whether every partition that can answer has done so. */
  get isReading(): boolean {
    const { isAssigned, isStale, cursors } = this.holding;
    return isAssigned && !isStale && [...cursors.values()].every((each) => each.hasAnswered || each.isOffline);
  }

  get fault(): GatewayError | undefined {
    return this.reported ?? this.stallPast(STALLED_MS);
  }

  /** Whether only a new client may help. */
  get isStuck(): boolean {
    return this.stallPast(REPLACED_MS) !== undefined;
  }

  /** The error stands until the consumer is reading again, so the caller must make it seek. */
  report(error: GatewayError): void {
    this.reported = error;
  }

  /** Notes a round of polls that brought messages or an end from the partitions in `answered`. */
  observe(answered: Iterable<PartitionCursor>, idleMs: number, awaitsGroup: boolean): void {
    const { cursors, isAssigned, wantsPause } = this.holding;
    for (const cursor of answered) {
      cursor.hasAnswered = true;
      this.idleMs.delete(cursor);
    }
    if (this.reported && this.isReading) this.reported = undefined;
    this.unassignedMs = awaitsGroup && !isAssigned ? this.unassignedMs + idleMs : 0;
    const before = new Map(this.idleMs);
    this.idleMs.clear();
    for (const cursor of wantsPause ? [] : cursors.values()) {
      if (cursor.next < (cursor.end ?? cursor.next)) this.idleMs.set(cursor, (before.get(cursor) ?? 0) + idleMs);
    }
  }

  private stallPast(limitMs: number): GatewayError | undefined {
    const stalled = (what: string): GatewayError => new GatewayError('broker_unavailable', `Kafka: ${what}`);
    if (this.unassignedMs >= limitMs) {
      return stalled('the group has not assigned its partitions; check its coordinator and its other members');
    }
    const [cursor] = [...this.idleMs].find(([, ms]) => ms >= limitMs) ?? [];
    return cursor && stalled(`${nameOf(cursor)} has messages up to offset ${cursor.end}, but its leader sends none`);
  }
}
