import Papa from 'papaparse';
import type { RecordSchema } from '../shapes/shape.js';
import { type Decoder, readSchema, type SchemaFile } from './codec.js';

const CELL_CASTS: Record<string, (cell: string) => unknown> = {
  int: Number,
  long: Number,
  double: Number,
  boolean: (cell) => cell === 'true',
  'null,string': (cell) => cell || null,
};

/** Casts cells itself, since Papa Parse's `header` and `dynamicTyping` options are far slower. So is its fast mode. */
export function csvDecoder(schema: SchemaFile): Pick<Decoder, 'batch'> {
  const { fields } = JSON.parse(readSchema(schema)) as RecordSchema;
  const casts = new Map(fields.map(({ name, type }) => [name, CELL_CASTS[String(type)] ?? String]));
  return {
    batch: (body, emit) => {
      const { data: rows } = Papa.parse<string[]>(body.toString(), { delimiter: ',', newline: '\n', fastMode: false });
      // What follows the last line end counts as a row.
      if (rows.at(-1)?.join('') === '') rows.pop();
      const columns = rows[0]!.map((name) => ({ name, cast: casts.get(name)! }));
      for (let row = 1; row < rows.length; row++) {
        const value: Record<string, unknown> = {};
        for (let at = 0; at < columns.length; at++) value[columns[at]!.name] = columns[at]!.cast(rows[row]![at]!);
        emit(value);
      }
    },
  };
}
