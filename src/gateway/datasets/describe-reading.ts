import { quote } from '../../base/hints.js';
import { findReading } from '../../dataset/commit-log/readings.js';
import type { FileHeader } from '../../pipeline/job.js';
import { INPUT_OPTIONS } from '../convert/options.js';
import { invalidOption, type OptionsOf } from '../options.js';
import type { DatasetContext } from './declare.js';
import type { Reading } from './reading.js';

const LOCALES = { '.': 'en-US', ',': 'de-DE' };
const DATE_FORMATS = { 'day-first': 'dd/MM/yyyy', 'month-first': 'MM/dd/yyyy' };

export const READING_OPTIONS = {
  id: {
    type: 'text',
    description: 'The `reading` column of a dead letter, which a read gives when `columns` names it.',
  },
} as const;

export interface DescribedReading {
  /** The input options of a conversion. */
  options: Record<string, string>;
  /** The line that stood above a row of CSV. */
  header?: string;
}

/** How the dead letters that name this reading were read, so that a conversion can read one in the same way. */
export async function describeReading(
  { datasets }: DatasetContext,
  name: string,
  { id = '' }: OptionsOf<typeof READING_OPTIONS>,
): Promise<DescribedReading> {
  const snapshot = await datasets.snapshot(name);
  const text = await findReading(datasets.storage.catalog.db, snapshot.row, id).finally(() => snapshot.release());
  if (text === undefined) throw invalidOption(`no dead letter of ${quote(name)} has the reading ${quote(id)}`);
  const { options, schema } = JSON.parse(text) as Reading;
  const csv = options.fileHeader?.csv;
  const given = { ...(csv && settledBy(csv)), ...options, schema: typeof schema === 'object' ? schema.text : schema };
  const inputs = Object.entries(given).filter(([option, value]) => option in INPUT_OPTIONS && value !== undefined);
  return {
    options: Object.fromEntries(inputs.map(([option, value]) => [option, String(value)])),
    header: csv && headerLine(csv),
  };
}

type CsvHeader = NonNullable<FileHeader['csv']>;

/** What the rest of the file showed, and one row cannot. */
function settledBy({ dialect, conventions }: CsvHeader): Record<string, string | undefined> {
  const only = <Item>(items: Item[] = []): Item | undefined => (items.length === 1 ? items[0] : undefined);
  const [mark, order] = [only(conventions?.marks), only(conventions?.orders)];
  return {
    sep: dialect.separator === ',' ? undefined : dialect.separator,
    locale: mark && LOCALES[mark],
    dateFormat: order && DATE_FORMATS[order],
  };
}

function headerLine({ names, dialect: { separator, escape: before, spaced, quotesAll } }: CsvHeader): string {
  const cell = (name: string): string =>
    quotesAll || name.includes(separator) || /["\r\n]/.test(name) ? `"${name.replaceAll('"', `${before}"`)}"` : name;
  return names.map(cell).join(spaced ? `${separator} ` : separator);
}
