import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { limitExceeded } from '../../base/limits.js';
import { bomLength } from '../bytes.js';
import { toUtf8, utf16Encoding } from '../split/body.js';
import { ByteSource, SEGMENT_MESSAGES } from '../split/byte-source.js';
import { checkRows } from './check-rows.js';
import { type FieldFinder, findLayout, type Layout } from './layout.js';
import type { CsvTableOptions } from './options.js';
import type { Rows } from './rows.js';
import { LINE_END, splitRows } from './split.js';

/** Slices never depend on how the input was chunked, since the first is the evidence of how the file spells things. */
const SLICE_BYTES = 256 * 1024;

export interface Slice {
  rows: Rows;
  /** Where its text starts in the input. */
  offset: number;
  isLast: boolean;
}

export interface Table extends Layout {
  slices: AsyncGenerator<Slice>;
}

/** Reads as far as the header. Returns nothing for an input without a row. */
export async function openTable(
  source: ByteSource,
  options: CsvTableOptions,
  fieldNamed?: FieldFinder,
): Promise<Table | undefined> {
  const input = await asUtf8(source, options.encoding);
  await input.fill(SLICE_BYTES + 1);
  const layout = findLayout(
    input.bytes.subarray(0, SLICE_BYTES),
    input.bytes.length <= SLICE_BYTES,
    options,
    fieldNamed,
  );
  if (layout === undefined) return undefined;
  const repeated = endOfLines(input.bytes, options.repeatedLines ?? 0);
  input.skip(Math.max(layout.bodyOffset, repeated));
  return { ...layout, slices: readSlices(input, layout, options) };
}

function endOfLines(bytes: Buffer, count: number): number {
  if (count === 0) return 0;
  const last = [...bytes.toString('latin1', 0, SLICE_BYTES).matchAll(new RegExp(LINE_END, 'g'))][count - 1];
  return last ? last.index + last[0].length : bytes.length;
}

async function* readSlices(input: ByteSource, layout: Layout, options: CsvTableOptions): AsyncGenerator<Slice> {
  const { limits } = options;
  let line = layout.bodyLine;
  for (let size = SLICE_BYTES; ; ) {
    await input.fill(size + 1);
    const { bytes, offset } = input;
    if (bytes.length === 0) return;
    const split = splitRows(bytes.subarray(0, size), layout.dialect, bytes.length <= size, line, SEGMENT_MESSAGES);
    if (split.length > 0) {
      checkRows(split.rows, split.length, layout, options);
      input.skip(split.length);
      line = split.line;
      size = SLICE_BYTES;
      yield { rows: split.rows, offset, isLast: split.length === bytes.length };
    } else if (bytes.length <= size) {
      throw new GatewayError('malformed_csv', `a quote in the row on line ${line} is never closed`, { offset });
    } else if (size > limits.maxRecordBytes) {
      throw limitExceeded(
        `the row on line ${line}, which may hold a quote that is never closed,`,
        'maxRecordBytes',
        limits,
      );
    } else {
      size = Math.min(2 * size, limits.maxRecordBytes + SLICE_BYTES);
    }
  }
}

/** What is UTF-8 already passes unchecked, so that a bad byte can spoil its row alone. */
async function asUtf8(input: ByteSource, label: string | undefined): Promise<ByteSource> {
  await input.fill(3);
  const encoding = utf16Encoding(input.bytes) ?? (label === undefined ? 'utf-8' : encodingOf(label));
  if (encoding === 'utf-8' || bomLength(input.bytes) > 0) return input;
  return new ByteSource(toUtf8(input, encoding, 'malformed_csv'));
}

function encodingOf(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new GatewayError('invalid_option', `encoding ${quote(label)} is unknown; windows-1252 is a known one`);
  }
}
