import { isLosslessNumber, parse } from 'lossless-json';
import { encodeBlock, encodeHeader, newSync } from '../../src/pipeline/container/write.js';
import { parseAvroSchema } from '../../src/schema/avro/parse.js';
import { withoutNull } from '../../src/schema/model.js';
import { randomAvroSample } from './random-avro.js';
import { record } from './scan.js';

/** DuckDB keeps these nanoseconds for its infinities, so they are refused. */
const RESERVED = /922337203685477580[78]/;

/** A container file of columns with random types and values. */
export function randomTable(seed: number, columns: number, rows: number) {
  const samples = Array.from({ length: columns }, (_, index) => {
    const { schema, values } = randomAvroSample(seed * columns + index, rows, { calendar: true });
    const held = values.filter(({ avroJson }) => !(schema.includes('nanos') && RESERVED.test(avroJson)));
    return { type: JSON.parse(schema.replaceAll(/"(shop|lab)\./g, `"c${index}.$1.`)), held };
  }).filter(({ held }) => held.length > 0);
  const schema = JSON.stringify(record(Object.fromEntries(samples.map(({ type }, index) => [`c${index}`, type]))));
  const records = Array.from({ length: rows }, (_, row) => samples.map(({ held }) => held[row % held.length].bytes));
  const sync = newSync();
  const header = encodeHeader({ schema, compression: 'uncompressed', sync });
  return {
    type: parseAvroSchema({ text: schema, references: [] }).root,
    file: Buffer.concat([header, encodeBlock(rows, Buffer.concat(records.flat()), sync)]),
  };
}

const withoutZeros = (text: string) => text.replace(/(?:\.0*|(\.\d*?)0+)(Z?)$/, '$1$2');

/**
 * A line of plain JSON of `type`, in a form that compares equal to the same values as SQL and Parquet hold them: with
 * more zeros after the point, and with a union of several types or a record inside itself as JSON text.
 */
export function comparable(type, line: string, isFromColumns: boolean) {
  function visit(declared, value, enclosing) {
    const type = withoutNull(declared);
    if (value === null) return null;
    const { kind, fields, logical } = type;
    if (kind === 'union' || enclosing.includes(type) || fields?.length === 0)
      return isFromColumns ? parse(value) : value;
    const below = (inner, item) => visit(inner, item, [...enclosing, type]);
    if (fields) return Object.keys(value).map((name, index) => [name, below(fields[index].type, value[name])]);
    if (kind === 'array') return value.map((item) => below(type.items, item));
    // No key is "map", so that is the name of a union's branch.
    if (kind === 'map') return Object.entries(value.map ?? value).map(([key, item]) => [key, below(type.values, item)]);
    if (logical?.name === 'duration') return Object.entries(value).map(String);
    if (isLosslessNumber(value))
      return kind === 'float'
        ? Math.fround(Number(value.value))
        : kind === 'double'
          ? Number(value.value)
          : BigInt(value.value);
    return /time|big-decimal/.test(logical?.name) ? withoutZeros(value) : value;
  }
  return visit(type, parse(line), []);
}
