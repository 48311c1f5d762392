import type { Limits } from '../../base/limits.js';
import type { FileHeader } from '../job.js';

function text(description: string): { type: 'text'; description: string } {
  return { type: 'text', description: `CSV: ${description}` };
}

/** Spark's names. Each settles something that a file cannot always tell by itself. */
export const CSV_OPTIONS = {
  sep: text('the separator between cells. Default: the comma, semicolon, tab or bar that the header uses.'),
  escape: text('the character before a quote inside a quoted cell. Default: another quote.'),
  skipRows: {
    type: 'integer',
    description:
      'CSV: how many rows stand above the header, blank ones included. Default: those that can only be a title.',
  },
  locale: text('the language tag that numbers and month names follow, such as de-DE for 1.234,5.'),
  dateFormat: text('the pattern of dates, such as dd/MM/yyyy.'),
  timestampFormat: text('the pattern of timestamps, such as "dd/MM/yyyy HH:mm", or epoch for the underlying integer.'),
  nullValue: text('text that stands for null, such as NA. An empty cell always does.'),
} as const;

export type CsvOptions = { [Name in keyof typeof CSV_OPTIONS]?: Name extends 'skipRows' ? number : string };

export interface CsvReadOptions extends CsvOptions {
  timeZone?: string;
  limits: Limits;
  unknownFields: 'reject' | 'ignore';
  /** So many lines at the start were read before, and are there only for the header among them. */
  repeatedLines?: number;
  /** Stands in for the header, when rows are read apart from their file. */
  fileHeader?: FileHeader;
}
