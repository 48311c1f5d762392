import type { Limits } from '../../base/limits.js';

/** Spark's names. Each settles something that a file cannot always tell by itself. */
export const CSV_OPTION_HELP = {
  sep: 'CSV: the separator between cells. Default: the comma, semicolon, tab or bar that the header uses',
  escape: 'CSV: the character before a quote inside a quoted cell. Default: another quote',
  skipRows: 'CSV: how many rows stand above the header, blank ones included. Default: those that can only be a title',
  encoding: 'CSV: the text encoding, such as windows-1252. Default: UTF-8, or what a byte order mark declares',
  locale: 'CSV: the language tag that numbers and month names follow, such as de-DE for 1.234,5',
  dateFormat: 'CSV: the pattern of dates, such as dd/MM/yyyy',
  timestampFormat: 'CSV: the pattern of timestamps, such as "dd/MM/yyyy HH:mm", or epoch for the underlying integer',
  nullValue: 'CSV: text that stands for null, such as NA. An empty cell always does',
} as const;

export type CsvOptions = {
  [Name in keyof typeof CSV_OPTION_HELP]?: Name extends 'skipRows' ? string | number : string;
};

export interface CsvReadOptions extends CsvOptions {
  timeZone?: string;
  limits: Limits;
  unknownFields: 'reject' | 'ignore';
  /** So many lines at the start were read before, and are there only for the header among them. */
  repeatedLines?: number;
}
