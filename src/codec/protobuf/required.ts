import { ENTRY_WORDS, PRESENT, SLOT_WORDS, tape } from '../arena.js';
import { Fault, inEntry, inField, inItem } from '../fault.js';
import { keyText } from '../map-keys.js';
import { type FieldNode, Kind, type Node } from '../node.js';

export function missingRequiredField(message: Node, block: number): FieldNode | undefined {
  if (!message.hasRequiredFields) return undefined;
  for (const field of message.fields)
    if (tape[block + field.offset + PRESENT] === 0 && field.field.protobuf?.presence === 'required') return field;
  return undefined;
}

/** Refuses a message that lacks a required field of its own. */
export function requireOwnFields(message: Node, block: number): void {
  const field = missingRequiredField(message, block);
  if (field) throw inField(new Fault('missing_field', 'the field is required, and the message lacks it'), field.name);
}

/** Refuses a value in which any message, however deep, lacks a required field. */
export function requireAllFields(node: Node, slot: number): void {
  const first = tape[slot]!;
  if (node.kind === Kind.Record) {
    requireOwnFields(node, first);
    for (const field of node.fields) {
      try {
        if (tape[first + field.offset + PRESENT] !== 0) requireAllFields(field.node, first + field.offset);
      } catch (error) {
        throw inField(error, field.name);
      }
    }
  } else if (node.items.kind === Kind.Record) {
    const isMap = node.kind === Kind.Map;
    for (let index = 0; index < tape[slot + 1]!; index++) {
      const item = first + index * (isMap ? ENTRY_WORDS : SLOT_WORDS);
      try {
        requireAllFields(node.items, isMap ? item + SLOT_WORDS : item);
      } catch (error) {
        throw isMap ? inEntry(error, keyText(node, item)) : inItem(error, index);
      }
    }
  }
}
