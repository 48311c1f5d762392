/** Takes unknown fields off the tape, so that nothing that stores a message as Protobuf bytes can keep them. */
import type { RecordType } from '../../schema/model.js';
import { copyWords, ENTRY_WORDS, Loss, NUMBER_WORDS, noteLoss, PRESENT, SLOT_WORDS, tape } from '../arena.js';
import { Kind, type Node } from '../node.js';
import { readTag } from '../protobuf/wire.js';

/** Discards all of a value's unknown fields, or those whose numbers are reserved. Returns whether it found one. */
export function discardUnknownFields(node: Node, slot: number, discardsAll: boolean): boolean {
  let isFound = false;
  if (node.kind === Kind.Record) {
    const block = tape[slot]!;
    isFound = discardOwn(node, block + node.unknownOffset, discardsAll);
    for (const { node: inner, offset } of node.fields) {
      if (tape[block + offset + PRESENT] === 0) continue;
      if (discardUnknownFields(inner, block + offset, discardsAll)) isFound = true;
    }
  } else if (node.items.kind === Kind.Record) {
    const isMap = node.kind === Kind.Map;
    for (let index = 0; index < tape[slot + 1]!; index++) {
      const item = tape[slot]! + (isMap ? index * ENTRY_WORDS + SLOT_WORDS : index * SLOT_WORDS);
      if (discardUnknownFields(node.items, item, discardsAll)) isFound = true;
    }
  }
  return isFound;
}

function discardOwn(message: Node, list: number, discardsAll: boolean): boolean {
  if (tape[list + PRESENT] === 0) return false;
  const reserved = (message.type as RecordType).protobuf?.reserved ?? [];
  const first = tape[list]!;
  const count = tape[list + 1]!;
  let kept = 0;
  for (let index = 0; index < count && !discardsAll; index++) {
    const span = first + index * NUMBER_WORDS;
    const number = readTag(tape[span]!, tape[span + 1]!) >>> 3;
    if (!reserved.some(({ start, end }) => number >= start && number < end))
      copyWords(span, first + kept++ * NUMBER_WORDS);
  }
  if (kept === count) return false;
  tape[list + 1] = kept;
  tape[list + PRESENT] = kept === 0 ? 0 : 1;
  noteLoss(Loss.UnknownFields);
  return true;
}
