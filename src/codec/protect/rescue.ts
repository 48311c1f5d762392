/** Decides what `_rescued_data` holds of a Protobuf message. */
import type { Type } from '../../schema/model.js';
import { allocate, Loss, ROOT_SLOT, SLOT_WORDS, state, tape, viewOf } from '../arena.js';
import { nodeOf } from '../compile.js';
import { Fault } from '../fault.js';
import type { Node } from '../node.js';
import type { CodecOptions } from '../plan.js';
import { encodeAsBytes } from '../protobuf/writer.js';
import { lastWriteDroppedData } from '../transcode.js';
import { discardUnknownFields } from './unknown-fields.js';

export class Rescue {
  private readonly message: Node;
  private readonly ignoresUnknown: boolean;
  private hasDiscarded = false;

  /** With `keepsNothing`, as under `drop`, no payload is rescued, since an unknown field may be a protected one. */
  constructor(
    message: Type,
    options: CodecOptions,
    private readonly keepsNothing = false,
  ) {
    this.message = nodeOf(message);
    this.ignoresUnknown = keepsNothing || options.unknownFields === 'ignore';
  }

  /** Takes the fields that are ignored or reserved off the tape. It precedes the record's write. */
  discard(): void {
    const hasUnknown = (state.losses & Loss.HasUnknownFields) !== 0;
    this.hasDiscarded = hasUnknown && discardUnknownFields(this.message, ROOT_SLOT, this.ignoresUnknown);
  }

  /** What to keep of the record that was just written, if its columns do not hold all. It is valid until the next read. */
  payload(bytes: Uint8Array, start: number, end: number): Uint8Array | undefined {
    if (this.keepsNothing || !lastWriteDroppedData()) return undefined;
    if (!this.hasDiscarded && !this.ignoresUnknown) return bytes.subarray(start, end);
    // The payload as it came may hold what was left out, so the message is encoded again.
    try {
      const slot = allocate(SLOT_WORDS);
      encodeAsBytes(this.message, ROOT_SLOT, slot);
      return viewOf(tape[slot]!, tape[slot + 1]!);
    } catch (error) {
      throw error instanceof Fault ? error.toError(state.limits, 0) : error;
    }
  }
}
