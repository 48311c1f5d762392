import { quote } from '../../../base/hints.js';
import { memoized } from '../../../base/memoized.js';
import { defaultJsonName, jsonNameOf } from '../names.js';
import { invalidSchema, MAX_FIELD_NUMBER, MAX_INT32 } from '../source-file.js';
import type { Message, Oneof, ProtoField } from './declarations.js';
import { needsDistinctJsonNames, presenceOf } from './features.js';
import { checkReserved, type NumberRange, sortRanges } from './ranges.js';

export function checkMessage(message: Message): void {
  const { file, proto, fullName, fields } = message;
  if (file.proto.syntax === 'proto3' && (proto.extensionRange.length > 0 || isMessageSet(message))) {
    throw invalidSchema(file, proto.extensionRange[0] ?? proto, 'a proto3 message cannot have extensions');
  }
  if (isMessageSet(message) && fields.length > 0) {
    throw invalidSchema(file, proto, `the message set ${fullName} can have extensions only, not fields`);
  }
  checkReserved(message, rangesOf(message), fields);
  checkOneofsAreUnbroken(message);
  if (!file.tolerant && !proto.options?.deprecatedLegacyJsonFieldConflicts) checkJsonNames(message);
}

/** An old encoding of extensions, which only Google's own first messages use. */
export function isMessageSet(message: Message): boolean {
  return message.proto.options?.messageSetWireFormat === true;
}

/** The reserved and extension ranges of a message, checked and in order. */
export const rangesOf = memoized((message: Message): NumberRange[] => {
  const { file, proto } = message;
  const toRange = (range: { start: number; end: number }, use: NumberRange['use']): NumberRange => {
    // `max` reaches further in a message set.
    if (isMessageSet(message) && range.end === MAX_FIELD_NUMBER + 1) range.end = MAX_INT32;
    if (!isMessageSet(message) && use === 'extension' && range.end > MAX_FIELD_NUMBER + 1) {
      throw invalidSchema(file, range, `extension numbers end at ${MAX_FIELD_NUMBER}`);
    }
    return { first: range.start, last: range.end - 1, use, proto: range };
  };
  const ranges = [
    ...proto.reservedRange.map((range) => toRange(range, 'reserved')),
    ...proto.extensionRange.map((range) => toRange(range, 'extension')),
  ];
  return sortRanges(file, ranges, 1);
});

export function checkOneof({ file, proto, fullName, fields }: Oneof): void {
  if (fields.length === 0) throw invalidSchema(file, proto, `the oneof ${fullName} needs at least one field`);
  if (fields.some((field) => presenceOf(field) !== 'explicit' || (field.proto.proto3Optional && fields.length > 1))) {
    throw invalidSchema(file, proto, `the fields of the oneof ${fullName} cannot be required, repeated or optional`);
  }
}

function checkOneofsAreUnbroken({ file, fields }: Message): void {
  fields.forEach((field, index) => {
    if (field.oneof && field.oneof.fields[0] !== field && fields[index - 1]?.oneof !== field.oneof) {
      throw invalidSchema(file, field.proto, `the fields of the oneof ${field.oneof.fullName} must stand together`);
    }
  });
}

function checkJsonNames(message: Message): void {
  const strict = needsDistinctJsonNames(message);
  const byDefaultName = new Map<string, ProtoField>();
  const byJsonName = new Map<string, ProtoField>();
  for (const field of message.fields) {
    const claim = (names: Map<string, ProtoField>, name: string): void => {
      const earlier = names.get(name);
      if (earlier) {
        const cause = `the JSON name ${quote(name)} of ${field.fullName} is also that of ${earlier.fullName}`;
        throw invalidSchema(field.file, field.proto, cause);
      }
      names.set(name, field);
    };
    const defaultName = defaultJsonName(field.proto.name);
    const jsonName = jsonNameOf(field.proto);
    if (jsonName.startsWith('[') && jsonName.endsWith(']')) {
      throw invalidSchema(field.file, field.proto, 'a JSON name in square brackets would look like an extension');
    }
    if (strict) claim(byDefaultName, defaultName);
    if (strict || jsonName !== defaultName) claim(byJsonName, jsonName);
  }
}
