import { extname } from 'node:path';
import { CSV_OPTIONS } from '../../pipeline/csv/options.js';
import { invalidOption } from '../options.js';
import { AVRO } from './avro.js';
import { CSV } from './csv.js';
import type { Format } from './format.js';
import { JSON_FORMAT, NDJSON } from './json.js';
import { PARQUET } from './parquet.js';
import { PROTOBUF } from './protobuf.js';

/** Every format, by its name in `from` and `to`. The first that matches a content type is the one that it states. */
export const FORMATS = {
  ndjson: NDJSON,
  json: JSON_FORMAT,
  csv: CSV,
  avro: AVRO,
  protobuf: PROTOBUF,
  parquet: PARQUET,
};

export type FormatName = keyof typeof FORMATS;

export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];
export const FORMAT_SYNONYMS = { jsonl: 'ndjson', proto: 'protobuf' } as const;

const UNWRITTEN_ENDINGS = ['tsv', 'gz', 'zip', 'xlsx'];

/** The `options` of all the formats. */
export const FORMAT_OPTIONS = { ...CSV_OPTIONS };

/** The format that `to` names, or its default. */
export function outputFormat({ to = 'json' }: { to?: FormatName }): Format {
  return FORMATS[to];
}

/** The format that an output file's name asks for. A name that promises what cannot be written is refused. */
export function formatOfOutputFile(path = ''): FormatName | undefined {
  const ending = extname(path).slice(1).toLowerCase();
  const named = FORMAT_NAMES.find((name) => FORMATS[name].endings[0] === ending);
  if (named !== undefined || !UNWRITTEN_ENDINGS.includes(ending)) return named;
  throw invalidOption(
    `a .${ending} file cannot be written; choose another name, or give --to to write that format there`,
  );
}
