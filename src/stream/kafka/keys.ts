import type { Message } from '@confluentinc/kafka-javascript';
import { SchemaHints } from '../../gateway/framings/schema-hints.js';
import type { Payloads } from '../../pipeline/split/payloads.js';
import { AvroRows } from '../columns.js';
import type { MessageKeys } from '../keys.js';

/** Gathers the keys of a batch's messages. */
export class KafkaKeys implements MessageKeys {
  readonly keyless = new Set<number>();
  readonly tombstones = new Set<number>();
  private readonly rows = new AvroRows();
  private readonly hints = new SchemaHints('key');

  constructor(readonly takesTombstones: boolean) {}

  get payloads(): Payloads {
    return { bytes: this.rows.bytes, bounds: this.rows.bounds, hints: this.hints.runs };
  }

  get heldBytes(): number {
    return this.rows.heldBytes;
  }

  add({ topic, headers, key, value }: Message): void {
    const index = this.rows.count;
    if (value === null) this.tombstones.add(index);
    if (key === null || key === undefined) this.keyless.add(index);
    else this.rows.encoded(typeof key === 'string' ? Buffer.from(key) : key);
    this.rows.endRow();
    this.hints.add(topic, headers);
  }
}
