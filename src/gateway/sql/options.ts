import { ROW_OUTPUT_OPTIONS } from '../datasets/read-records.js';
import { type OptionDeclarations, type OptionsOf, optionParser } from '../options.js';

export const RESULT_OPTIONS = {
  ...ROW_OUTPUT_OPTIONS,
  timeZone: { type: 'text', description: 'The zone in which instants fall on dates and hours. Default: UTC.' },
} as const satisfies OptionDeclarations;

export const SQL_OPTIONS = {
  query: { type: 'text', description: "One SELECT in DuckDB's dialect, or CREATE TABLE name USING AVRO AS SELECT …" },
  ...RESULT_OPTIONS,
} as const satisfies OptionDeclarations;

export type SqlOptions = OptionsOf<typeof SQL_OPTIONS>;

export const parseSqlOptions = optionParser(SQL_OPTIONS);
