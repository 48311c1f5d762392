import { GatewayError } from '../../base/errors.js';
import { quote } from '../../base/hints.js';
import { readCsvRecord } from '../../codec/csv/reader.js';
import { cellText, scannedRow } from '../../codec/csv/scanner.js';
import { compileReader, DEFAULT_CODEC_OPTIONS, type Reader } from '../../codec/plan.js';
import type { Type } from '../../schema/model.js';
import { bindColumns, type Columns, resolveColumn } from './columns.js';
import { type CsvHeader, rowTexts } from './find-header.js';
import type { CsvReadOptions } from './options.js';
import { CsvRows, headerName, malformedCsv } from './rows.js';
import type { Spelling } from './spelling.js';

/** Refuses to pass over a row above the header that could be a record of `type`, since it would be lost. */
export function checkTitle(
  { title, names, dialect, row }: CsvHeader,
  type: Type,
  options: CsvReadOptions,
  spelling: Spelling,
): void {
  if (title === undefined) return;
  const { limits, unknownFields } = options;
  const reader = compileReader('json', type, { ...DEFAULT_CODEC_OPTIONS, limits, unknownFields });
  const columns = bindColumns(reader.node, names, options);
  const width = names.findLastIndex((name) => name !== '') + 1;
  const cure = `put the header first, or set skipRows=${row.rowsAbove} to pass over the rows above line ${row.line}`;
  // Files that were joined need not share a separator.
  for (const separator of title.separators) {
    const style = { ...dialect, separator, nullRowWidth: undefined };
    let typo: string | undefined;
    for (const rows = new CsvRows(title.bytes, style, title.start, title.line); rows.advance(); ) {
      if (scannedRow.badQuote >= 0) {
        // Such a row has no cells to judge it by, only its separators.
        if (separator !== dialect.separator || rows.text().split(separator).length < width) continue;
      } else {
        if (scannedRow.cellCount < width) continue;
        typo ??= typoIn(rows.line, rowTexts().map(headerName), reader, options);
        if (!couldBeRecord(columns, width, reader, spelling, title.hasRowsBelow)) continue;
      }
      if (typo !== undefined) throw new GatewayError('unknown_field', `${typo}; or ${cure}`);
      throw malformedCsv(
        `line ${rows.line}, ${quote(rows.text())}, is above the header but could be a record; ${cure}`,
      );
    }
  }
}

/** What is wrong with a row that names at least half of its fields, and so was meant as a header. */
function typoIn(line: number, names: string[], { node }: Reader, options: CsvReadOptions): string | undefined {
  if (2 * names.filter((name) => resolveColumn(node, name, options.limits.maxDepth)).length < names.length) return;
  try {
    bindColumns(node, names, options);
    return undefined;
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    return `line ${line}: ${error.detail}`;
  }
}

/**
 * A bad record must be rejected and not lost. So a row with bad cells counts too, if another cell fits a type that is
 * not text, or if the row is full and few of its cells are bad.
 */
function couldBeRecord(columns: Columns, width: number, reader: Reader, spelling: Spelling, hasRows: boolean): boolean {
  let [bad, typed, empty] = [0, 0, 0];
  for (const [column, leaf] of columns.leaves.slice(0, width).entries()) {
    if (!cellText(column)?.trim()) empty += leaf ? 1 : 0;
    if (leaf === undefined || leaf.isText) continue;
    try {
      if (readCsvRecord(reader, leaf, spelling)) typed++;
      else if (leaf.isRequired && leaf.path === leaf.name) bad++;
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      if (error.code === 'ambiguous_value') typed++;
      else bad++;
    }
  }
  return bad === 0 || typed > 0 || (empty === 0 && (bad < width / 2 || !hasRows));
}
