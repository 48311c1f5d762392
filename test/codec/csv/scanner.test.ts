import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cellText, scannedRow } from '../../../src/codec/csv/scanner.js';
import { CsvRows } from '../../../src/pipeline/csv/rows.js';
import { read } from '../../pipeline/csv/support.js';

const SETTINGS = { seed: 1, numRuns: Number(process.env.SEEDS ?? 3000) };
const LINE_ENDS = ['\r\r\n', '\r\n', '\n', '\r'];

/** Every row, blank or not, up to the first whose quotes do not pair. */
function scan(text, separator, escapeCharacter = '"') {
  const found = [];
  for (const rows = new CsvRows(Buffer.from(text), { separator, escape: escapeCharacter }, 0, 1); rows.step(); ) {
    if (scannedRow.badQuote >= 0) return { rows: found, fault: scannedRow.isUnclosed ? 'unclosed' : 'stray' };
    expect(rows.line).toBe(String(Buffer.from(text).subarray(0, rows.start)).split(/\r{0,2}\n|\r/).length);
    found.push(Array.from({ length: scannedRow.cellCount }, (_, column) => cellText(column) ?? ''));
  }
  return { rows: found };
}

function oracle(text, delimiter, options = {}) {
  const rows = [];
  try {
    const on_record = (row) => void rows.push(row);
    parse(text, { delimiter, record_delimiter: LINE_ENDS, relax_column_count: true, on_record, ...options });
    return { rows };
  } catch (error) {
    const faults = {
      CSV_QUOTE_NOT_CLOSED: 'unclosed',
      CSV_INVALID_CLOSING_QUOTE: 'stray',
      INVALID_OPENING_QUOTE: 'bare',
    };
    return { rows, fault: faults[error.code] ?? error.code };
  }
}

const separators = fc.constantFrom(',', ';', '\t', '|', '::', '§');
const textOf = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), maxLength, size: 'max' });

test('any text gives the rows or the fault that csv-parse finds', () => {
  const units = ['a', 'long text', 'é', '😀', '©', '\x01', '\v', ':', '"', '"', '""', '\n', '\r', '\r\n', '\\'];
  const faults = new Set();
  const property = fc.property(separators, textOf([...units, '_', '_', '_"', '"_'], 14), (separator, pattern) => {
    const text = pattern.replaceAll('_', separator);
    const expected = oracle(text, separator);
    faults.add(expected.fault);
    // A quote inside a bare cell, as in `5" pipe`, is text here and an error there.
    if (expected.fault === 'bare')
      expect(scan(text, separator).rows.slice(0, expected.rows.length)).toEqual(expected.rows);
    else expect(scan(text, separator)).toEqual(expected);
  });
  fc.assert(property, SETTINGS);
  expect(faults).toEqual(new Set([undefined, 'unclosed', 'stray', 'bare']));
});

test('well-formed tables give the cells that csv-parse finds, with either escape', () => {
  const quoted = textOf(['a', 'some more text ', 'é', ',', ';', '\t', '"', '\\', '\n', '\r', ' ', '\0'], 9);
  const cell = fc.oneof(fc.record({ quoted }), fc.record({ bare: textOf(['a', 'é', ' ', 'x"', 'longer'], 5) }));
  const table = fc.array(fc.tuple(fc.array(cell, { minLength: 1 }), fc.constantFrom(...LINE_ENDS)));
  const property = fc.property(table, separators, fc.constantFrom('"', '\\'), (rows, separator, mark) => {
    const spell = ({ quoted, bare }) => bare ?? `"${quoted.replace(mark === '"' ? /"/g : /["\\]/g, `${mark}$&`)}"`;
    const text = rows.map(([cells, end]) => cells.map(spell).join(separator) + end).join('');
    expect(scan(text, separator, mark)).toEqual(oracle(text, separator, { escape: mark, relax_quotes: true }));
  });
  fc.assert(property, { ...SETTINGS, numRuns: SETTINGS.numRuns / 3 });
});

test('a row of more cells than any header is blank, a record or too long by its last one', async () => {
  const commas = ','.repeat(600_000);
  expect(await read(`a,b\n${commas}\n1,2${commas}\n1,2${commas}x\n3,4`, { a: 'int', b: 'int' })).toEqual([
    '{"a":1,"b":2}',
    expect.stringMatching(/^line 4: the row has 600002 cells/),
    '{"a":3,"b":4}',
  ]);
});

test('the result does not depend on how the input arrives', async () => {
  const filler = '1.234;03/04/2026;"a\r\nb"\r\n\r\n'.repeat(25_000);
  const fields = { n: 'double', d: { type: 'int', logicalType: 'date' }, s: 'string' };
  const clear = '2,5;14/03/2026;x\r\n';
  for (const [csv, first] of [
    [`n;d;s\r\n${filler.slice(0, 2700)}${clear}${filler}x`, /^{"n":1234,"d":"2026-04-03"/],
    [
      `n;d;s\r\n${'0;2026-01-01;x\n'.repeat(20_000)}${clear}1.234;03/04/2026;x\n${'0;2026-01-01;x\n'.repeat(20_000)}`,
      /^{"n":0/,
    ],
  ]) {
    const whole = await read(csv, fields, {}, csv.length);
    expect(whole[0]).toMatch(first);
    expect(whole.filter((row) => !row.startsWith('{'))).toHaveLength(1);
    for (const size of [4099, 300_001]) expect((await read(csv, fields, {}, size)).join() === whole.join()).toBe(true);
  }
});
