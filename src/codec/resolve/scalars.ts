import { describeType } from '../../schema/model.js';
import { bytes, copyBytes, copyWords, keepScratch, state, tape } from '../arena.js';
import { Fault } from '../fault.js';
import { parseKey, readJson } from '../json/reader.js';
import { json, PLAIN_STYLE } from '../json/style.js';
import { Char } from '../json/tokens.js';
import { writeEnum } from '../json/write-scalar.js';
import { writeJson } from '../json/writer.js';
import { Kind, type Node } from '../node.js';
import { readProtobuf } from '../protobuf/reader.js';
import { encodeAsBytes } from '../protobuf/writer.js';
import { parseUuid } from '../text/hex.js';
import { requireUtf8 } from '../text/utf8.js';
import { linkEnums, linkStringToEnum } from './enums.js';
import { isInteger, isNumber, linkIntegerToDecimal, linkNumbers } from './numbers.js';
import { crossesFormats, type Linker, mismatch, type Step, share } from './step.js';
import { isTemporal, linkTimes } from './times.js';

const isDecimal = ({ form }: Node): boolean => form === Kind.Decimal || form === Kind.BigDecimal;
const isSpan = ({ kind }: Node): boolean => kind === Kind.Bytes || kind === Kind.String || kind === Kind.Fixed;
const isLogical = ({ form, kind }: Node): boolean => form !== kind;

/** The step between two types of which at least one has no parts. */
export function linkScalars(linker: Linker, source: Node, target: Node): Step {
  const isAcross = crossesFormats(linker);
  const mayNarrow = isAcross || linker.convertsValues;
  if (source.kind === target.kind && source.kind <= Kind.Boolean) return share;
  if (isTemporal(source) && isTemporal(target)) return linkTimes(source, target);
  if (isNumber(source) && isNumber(target)) return linkNumbers(source, target, mayNarrow);
  if (source.kind === Kind.Enum && target.kind === Kind.Enum) return linkEnums(linker, source, target);
  const takesText = target.form === Kind.String || (target.form === Kind.Bytes && linker.convertsValues);
  if (source.kind === Kind.Enum && takesText) return asText(source);
  if (source.form === Kind.String && target.kind === Kind.Enum && isAcross) return linkStringToEnum(target);
  if (isInteger(source) && !isLogical(source) && isDecimal(target) && mayNarrow) {
    return linkIntegerToDecimal(source, target) ?? throughJson(source, target);
  }
  if (isDecimal(source) && isInteger(target) && !isLogical(target) && mayNarrow) return throughJson(source, target);
  if (source.kind === Kind.Record && target.form === Kind.Bytes && linker.fromProtobuf) {
    return (from, to) => encodeAsBytes(source, from, to);
  }
  if (source.form === Kind.Bytes && target.kind === Kind.Record && linker.toProtobuf) {
    return (from, to) => readProtobuf(target, tape[from]!, tape[from + 1]!, to);
  }
  if (isSpan(source) && isSpan(target)) return linkSpans(source, target, isAcross);
  throw mismatch(source, target);
}

function linkSpans(source: Node, target: Node, isAcross: boolean): Step {
  const hasText = (node: Node): boolean => isDecimal(node) || (node.form === Kind.Uuid && node.kind === Kind.Fixed);
  const isAlike = source.form === target.form && source.kind === target.kind && source.size === target.size;
  if (isAlike && source.scale === target.scale && source.precision <= target.precision) return share;
  if (
    isLogical(source) &&
    isLogical(target) &&
    source.form !== target.form &&
    !(isDecimal(source) && isDecimal(target))
  ) {
    throw mismatch(source, target);
  }
  if (hasText(source) && target.kind === Kind.String) return asText(source);
  if (hasText(target) && (source.kind === Kind.String || hasText(source))) return throughJson(source, target);
  if (target.kind === Kind.Fixed && (source.kind === Kind.Fixed ? source.size !== target.size : !isAcross))
    throw mismatch(source, target);

  const needsUtf8 = target.kind === Kind.String && source.kind !== Kind.String;
  const needsUuid = target.kind === Kind.String && target.form === Kind.Uuid;
  if (!needsUtf8 && !needsUuid && target.kind !== Kind.Fixed) return share;
  return (from, to) => {
    const start = tape[from]!;
    const end = tape[from + 1]!;
    if (needsUtf8) requireUtf8(start, end);
    if (needsUuid ? !parseUuid(start, end) : target.kind === Kind.Fixed && end - start !== target.size) {
      throw new Fault(
        'invalid_value',
        `the target schema needs ${describeType(target.type)}, found ${end - start} other bytes`,
        start,
      );
    }
    copyWords(from, to);
  };
}

/** A step that makes a string of the value's JSON text, which must need no escapes. */
function asText(source: Node): Step {
  const write = source.kind === Kind.Enum ? writeEnum : writeJson;
  return (from, to) => {
    json.style = PLAIN_STYLE;
    const start = state.scratchTop;
    const end = write(source, from, start);
    const quotes = bytes[start] === Char.Quote ? 1 : 0;
    keepScratch(to, start + quotes, end - quotes);
  };
}

/** A step for rare pairs that prints the value as JSON and reads it back. The reader refuses what does not fit. */
function throughJson(source: Node, target: Node): Step {
  const isUnquoted = isInteger(target);
  return (from, to) => {
    json.style = PLAIN_STYLE;
    const start = state.outputTop;
    bytes[writeJson(source, from, start)] = 0;
    readJson(target, isUnquoted ? start + 1 : start, to);
  };
}

/** Avro's keys are always strings, so Protobuf's other keys go by their text. */
export function linkKeys(linker: Linker, source: Node, target: Node): Step {
  if ((source.kind === Kind.String) === (target.kind === Kind.String)) return linker.link(source, target);
  if (target.kind === Kind.String) return asText(source);
  return (from, to) => {
    keepScratch(to, state.scratchTop, copyBytes(tape[from]!, tape[from + 1]!, state.scratchTop));
    parseKey(target, to, to);
  };
}
