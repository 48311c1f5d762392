import { GatewayError, type Problem } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { type Limits, limitExceeded } from '../../base/limits.js';
import { lineEndOf, VarintReader } from '../bytes.js';
import type { MessageSegment } from '../job.js';
import { type ByteSource, SEGMENT_MESSAGES } from './byte-source.js';
import { FRAMING_ALLOWANCE } from './payloads.js';
import type { Cutter } from './split.js';

const scratchBounds = new Uint32Array(2 * SEGMENT_MESSAGES);

/** Messages, each after its length as an unsigned varint. */
export function delimitedCutter(limits: Limits): Cutter<MessageSegment> {
  return {
    cut(input, window, last) {
      const reader = new VarintReader(input.bytes);
      let filled = 0;
      let end = 0;
      while (end < window && filled < scratchBounds.length) {
        const length = reader.unsigned();
        const messageEnd = reader.position + length;
        if (!(messageEnd <= window)) {
          if (filled === 0) requireMoreInput(length, window - reader.position, input.offset, last, limits);
          break;
        }
        scratchBounds[filled++] = reader.position;
        scratchBounds[filled++] = end = reader.position = messageEnd;
      }
      return takeMessages(input, filled);
    },
  };
}

/** Messages whose prefix of a fixed size tells the length of the rest. `lengthAt` gives NaN when the bytes end first. */
export function lengthCutter(
  prefixBytes: number,
  lengthAt: (bytes: Buffer, start: number) => number,
  limits: Limits,
): Cutter<MessageSegment> {
  return {
    cut(input, window, last) {
      let filled = 0;
      let end = 0;
      while (end < window && filled < scratchBounds.length) {
        const length = lengthAt(input.bytes, end);
        if (!(end + prefixBytes + length <= window)) {
          if (filled === 0) requireMoreInput(length, window - prefixBytes, input.offset, last, limits);
          break;
        }
        scratchBounds[filled++] = end;
        end += prefixBytes + length;
        scratchBounds[filled++] = end;
      }
      return takeMessages(input, filled);
    },
  };
}

function takeMessages(input: ByteSource, filled: number): MessageSegment | undefined {
  if (filled === 0) return undefined;
  const { offset } = input;
  const bounds = scratchBounds.slice(0, filled);
  return { layout: 'messages', bytes: input.take(bounds[filled - 1]!), bounds, next: 0, offset };
}

/** The first message is not all at hand. This throws unless the rest of it may yet come. */
function requireMoreInput(length: number, left: number, offset: number, last: boolean, limits: Limits): void {
  if (length > limits.maxRecordBytes + FRAMING_ALLOWANCE) {
    throw Object.assign(limitExceeded(`a message of ${length} bytes`, 'maxRecordBytes', limits), { offset });
  }
  if (last) throw cutOffMessage(length, left, offset);
}

function cutOffMessage(length: number, left: number, offset: number): GatewayError {
  const detail = Number.isNaN(length)
    ? "the batch ends within a message's length"
    : `a message declares ${length} bytes, but only ${left} are left in the batch`;
  return new GatewayError('truncated_input', detail, { offset });
}

// Either alphabet, with or without its padding.
const BASE64 = /^[A-Za-z\d+/_-]*={0,2}$/;
const HEX = /^[\da-f]*$/i;

function cleanLine(line: string, encoding: 'base64' | 'hex'): string | undefined {
  if (encoding === 'base64') {
    if (!BASE64.test(line)) return undefined;
    const whole = line.endsWith('=') ? line.length % 4 === 0 : line.length % 4 !== 1;
    return whole ? line : undefined;
  }
  // As debuggers and databases print it.
  const digits = line.replace(/^(0x|\\x)/i, '').replaceAll(/[ \t:]/g, '');
  return digits.length % 2 === 0 && HEX.test(digits) ? digits : undefined;
}

/** Where the whole lines of one segment end. */
function linesEnd(text: Buffer, lineEnd: number, last: boolean): number {
  let end = 0;
  for (let lines = 0; lines < SEGMENT_MESSAGES; lines++) {
    const found = text.indexOf(lineEnd, end);
    if (found < 0) return last ? text.length : end;
    end = found + 1;
  }
  return end;
}

/** One message a line. Blank lines are passed over, unless `blankIsEmpty`: an empty raw Protobuf message is valid. */
export function encodedLineCutter(encoding: 'base64' | 'hex', blankIsEmpty: boolean): Cutter<MessageSegment> {
  return {
    encodedBytes: (recordBytes) => (encoding === 'hex' ? 2 * recordBytes : Math.ceil(recordBytes / 3) * 4),
    cut(input, window, last) {
      const text = input.bytes.subarray(0, window);
      const lineEnd = lineEndOf(text);
      const end = linesEnd(text, lineEnd, last);
      if (end === 0) return undefined;
      const lines = text.toString('latin1', 0, end).split(String.fromCharCode(lineEnd));
      input.skip(end);
      if (lines.at(-1) === '') lines.pop();
      // A line that does not decode stays as its text, for a dead letter.
      const bytes = Buffer.allocUnsafe(end);
      const bounds: number[] = [];
      let refused: Map<number, Problem> | undefined;
      let length = 0;
      for (const untrimmed of lines) {
        const line = untrimmed.trim();
        if (line === '' && !blankIsEmpty) continue;
        const clean = cleanLine(line, encoding);
        if (clean === undefined) {
          const detail = `expected a line of ${encoding}, found ${quote(line)}`;
          refused ??= new Map();
          refused.set(bounds.length / 2, { code: 'malformed_binary', detail });
        }
        const start = length;
        length += clean === undefined ? bytes.write(line, start, 'latin1') : bytes.write(clean, start, encoding);
        bounds.push(start, length);
      }
      return {
        layout: 'messages',
        bytes: bytes.subarray(0, length),
        bounds: Uint32Array.from(bounds),
        next: 0,
        refused,
      };
    },
  };
}
