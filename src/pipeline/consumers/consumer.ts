import type { CodecOptions } from '../../codec/plan.js';
import { copyOutput, outputLength, rewindOutput } from '../../codec/transcode.js';
import type { Type } from '../../schema/model.js';
import type { RecordSource } from '../job.js';
import { allocate } from '../memory.js';

/**
 * Takes the record that is on the tape. `bytes` from `start` to `end` are the record as it came, with its framing;
 * they are freed when the pass ends.
 * `index` is its place in a list of payloads or among the rows of a table, and means nothing for other inputs.
 *
 * Throwing a GatewayError rejects the record. The loop then rewinds the codec's output; anything else that the handler
 * keeps, it must change only after its last step that can fail.
 */
export type RecordHandler = (bytes: Uint8Array, start: number, end: number, index: number) => void;

/**
 * Makes something of records. One lives for one pass of records on one thread, so its settings, targets and result
 * are plain data. Only the first consumer of a job may leave bytes in the codec's output: a later one moves out what it
 * writes and rewinds.
 */
export interface Consumer<Target, Result> {
  /** Starts a pass. A consumer that has this, and whose `finish` never waits, may serve one pass after another. */
  begin?(): void;
  /** Called once for each source in the pass, before its first record. */
  bind(source: RecordSource, target: Target): RecordHandler;
  /** Every type that it looks at a record as. Without this, the reader keeps all fields. */
  typesRead?(target: Target, source: RecordSource): Type[];
  /** A record was rejected. If a later consumer refused it, this one's handler has already `seen` it. */
  reject?(seen: boolean): void;
  /** Bytes held outside the codec's output. The pass ends early once they are many. */
  heldBytes?(): number;
  /** Ends the pass. It must take what it needs from the codec before any await. */
  finish(): Result | Promise<Result>;
}

/** Empties the codec's output into memory of its own. */
export function takeOutput(): Buffer {
  const bytes = allocate(outputLength());
  copyOutput(bytes);
  rewindOutput(0);
  return bytes;
}

export type ConsumerFactory<Settings, Target, Result> = (
  settings: Settings,
  codec: CodecOptions,
) => Consumer<Target, Result>;
