import { stringify as toCsv } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { shapeOfCsv } from '../../../src/pipeline/infer/from-csv.js';
import { shapeOfJson } from '../../../src/pipeline/infer/from-json.js';
import { recordOfShape } from '../../../src/pipeline/infer/shape-type.js';
import { printAvroSchema } from '../../../src/schema/avro/print.js';
import { branchName } from '../../../src/schema/model.js';
import { converted } from '../../support/scan.js';
import { inChunks } from '../csv/support.js';

const SETTINGS = { seed: 1, numRuns: Number(process.env.SEEDS ?? 400) };

/** One spelling for each value. */
function exactly(number: string): string {
  const [, sign, whole, fraction = '', exponent = 0] = /^(-?)(\d+)(?:\.(\d+))?(?:e([-+]?\d+))?$/i.exec(number)!;
  const digits = (whole + fraction).replace(/^0+/, '');
  const kept = digits.replace(/0+$/, '');
  return kept ? `${sign}${kept}e${Number(exponent) - fraction.length + digits.length - kept.length}` : '0';
}

/** Strings become `s…` and numbers `n…`, so that `JSON.parse` changes no digit. Keys get the `s` too. */
const parse = (json: string) =>
  JSON.parse(
    json.replace(/"(?:[^"\\]|\\.)*"|-?\d[-+.\de]*/gi, (token) =>
      token[0] === '"' ? `"s${token.slice(1)}` : `"n${exactly(token)}"`,
    ),
  );

/** Output with the input's keys, no wrappers, and decimals as numbers. `tagged` tells the branch of each union. */
function restore(plain, tagged, type) {
  if (plain === null) return null;
  if (type.kind === 'union') {
    const [[name, inner]] = Object.entries(tagged);
    const branch = type.branches.find((candidate) => `s${branchName(candidate)}` === name);
    const isWrapped = depthUnder(plain, name) > depthUnder(withoutTags(inner, branch), name);
    return restore(isWrapped ? plain[name] : plain, inner, branch);
  }
  if (type.kind === 'array') return plain.map((item, index) => restore(item, tagged[index], type.items));
  if (type.kind === 'bytes') return `n${exactly(plain.slice(1))}`;
  if (type.kind !== 'record' && type.kind !== 'map') return plain;
  return Object.fromEntries(
    Object.keys(plain).map((key) => {
      const field = type.fields?.find(({ name }) => `s${name}` === key);
      return [
        field?.aliases ? `s${field.aliases[0]}` : key,
        restore(plain[key], tagged[key], field?.type ?? type.values),
      ];
    }),
  );
}

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** How many objects nest under one key. A wrapper adds one. */
const depthUnder = (value, key) => (isObject(value) && key in value ? 1 + depthUnder(value[key], key) : 0);

/** The objects of a value in Avro's JSON encoding, less the wrappers of its unions. */
function withoutTags(value, type) {
  if (!isObject(value)) return value;
  if (type.kind !== 'union') {
    const typeAt = (key) => type.values ?? type.fields.find(({ name }) => `s${name}` === key).type;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withoutTags(inner, typeAt(key))]));
  }
  const [[name, inner]] = Object.entries(value);
  return withoutTags(
    inner,
    type.branches.find((branch) => `s${branchName(branch)}` === name),
  );
}

/** A key that is missing comes back as null. */
function withoutNulls(value) {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) => (inner === null ? [] : [[key, withoutNulls(inner)]])),
  );
}

async function readBack(from, text, options = {}) {
  const input = inChunks(text, 100_000);
  const { object } = await (from === 'csv'
    ? shapeOfCsv(input, { unknownFields: 'ignore', limits: DEFAULT_LIMITS, ...options }, false)
    : shapeOfJson(input, DEFAULT_LIMITS, false));
  const type = recordOfShape(object, 'Row');
  const reading = { from, schema: printAvroSchema(type), ...options };
  const avro = await converted({ ...reading, to: 'avro', framing: 'container' }, text);
  const linesOf = async (json) =>
    String(await converted({ to: 'json', json }, avro))
      .trim()
      .split('\n')
      .map(parse);
  const tagged = await linesOf('avro');
  return (await linesOf('plain')).map((record, index) => restore(record, tagged[index], type));
}

const NUMBERS = fc.oneof(
  fc.constantFrom('0', '-0', '7', '1.0', '0.1', '1e3', '1E-7', '1e400', '1e-400', '0e99', '5e-324', '2.5e-324', '1e23'),
  fc.constantFrom('9007199254740993', '9223372036854775808', '-9223372036854775808', '0.10000000000000001', '1e38'),
  fc.bigInt({ min: -(10n ** 40n), max: 10n ** 40n }).map(String),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
);
const STRINGS = fc
  .constantFrom(
    ...[
      '',
      'a',
      '12',
      '1.50',
      'NaN',
      'AA==',
      'true',
      'é\n"',
      '2026-03-01',
      '2026-02-30',
      '0001-01-01',
      '2026-03-01T10:00:00Z',
    ],
    ...[
      '2026-03-01T10:00:00.120Z',
      '2026-03-01T10:00:00.000Z',
      '2026-03-01T10:00:00.120000Z',
      '2026-03-01T10:00:00.000',
    ],
  )
  .map((text) => JSON.stringify(text));
const KEYS = fc.constantFrom(
  'a',
  'a',
  'A',
  'b',
  'a b',
  'a_b',
  '',
  '1',
  'string',
  'long',
  'null',
  'map',
  'Row',
  '__proto__',
);

const { record: RECORDS } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, fc.constantFrom('null', 'true'), NUMBERS, STRINGS, tie('list'), tie('record')),
  list: fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items}]`),
  record: fc
    .uniqueArray(fc.tuple(KEYS, tie('value')), { maxLength: 2, selector: ([key]) => key })
    .map((members) => `{${members.map(([key, value]) => `"${key}":${value}`)}}`),
}));

async function expectJsonBack(values: string[]) {
  const lines = values.map((value) => `{"a":${value}}`);
  const records = await readBack('json', `[${lines}]`);
  expect(withoutNulls(records)).toEqual(withoutNulls(lines.map(parse)));
}

test('the schema of random JSON gives it back', async () => {
  const values = fc.oneof(
    ...[NUMBERS, STRINGS, RECORDS, fc.oneof(NUMBERS, STRINGS, RECORDS, fc.constant('null'))].map((value) =>
      fc.array(value, { minLength: 1, maxLength: 4 }),
    ),
  );
  const property = fc.asyncProperty(values, (texts) =>
    expectJsonBack(texts).catch((error) => {
      const [, key] = /whose one key is ("\w+")/.exec(error.detail) ?? [];
      if (key === undefined || !texts.join().includes(`{${key}:`)) throw error;
    }),
  );
  await fc.assert(property, SETTINGS);
});

test.each(['"x",{"string":"y"}', '1,{"long":2}', 'null,{"null":null}'])('no union tells %s apart', async (items) => {
  await expect(expectJsonBack([`[${items}]`])).rejects.toMatchObject({ code: 'ambiguous_value', path: 'a' });
});

test.each([
  [['null', '{"string":"y"}', '{"null":1}']],
  [['"x"', '{"string":"y","b":1}']],
  [['null', '{"A":{"A":{}}}']],
  [['9007199254740993.5', '"12"']],
  [['1e400', '"12"']],
  [['{"__proto__":{"b":1}}', '{"__proto__":2}']],
  [['{"isLosslessNumber":true,"value":"1"}']],
  [
    [
      'null',
      JSON.stringify(Object.fromEntries(Array.from({ length: 600 }, (_, key) => [key, { a: 1 }]))),
      '{"map":{"a":1},"b":{"a":2}}',
    ],
  ],
])('JSON that could pass for something else comes back: %#', expectJsonBack);

/** Each cell with all that it may stand for, other than its own text. */
const CELLS = [
  { '1.250': ['n125e-2', 'n125e1'], '3,141': ['n3141e-3', 'n3141e0'], 7: ['n7e0'], '2.5': ['n25e-1'] },
  { '1.250': ['n125e-2', 'n125e1'], '2,5': ['n25e-1'], '1.099,50': ['n10995e-1'], '1,099.50': ['n10995e-1'] },
  { '9007199254740993': ['n9007199254740993e0'], '-0': ['n0'], '1e-400': ['n1e-400'], '0.1': ['n1e-1'], '007': [] },
  {
    '03/04/2026': ['s2026-04-03', 's2026-03-04'],
    '14/03/2026': ['s2026-03-14'],
    '3/14/2026': ['s2026-03-14'],
    '2026-03-01': [],
  },
  {
    '2026-03-01 10:00': ['s2026-03-01T10:00:00.000000'],
    '2026-03-01T10:00:00.1234567': [],
    '2026-03-01T10:00+02:00': [],
  },
  { TRUE: [true], false: [false], 1: ['n1e0'] },
];
const MEANINGS = Object.assign({ '': [null], ' ': [null], x: [], 'a"\n,;b': [] }, ...CELLS);

test('the schema of random CSV gives it back, with one convention for the file', async () => {
  const column = fc.constantFrom(...CELLS).chain((cells) => {
    const usual = { arbitrary: fc.constantFrom(...Object.keys(cells)), weight: 8 };
    const cell = fc.oneof(usual, { arbitrary: fc.constantFrom(...Object.keys(MEANINGS)), weight: 1 });
    return fc.array(cell, { minLength: 3, maxLength: 3 });
  });
  const table = fc.array(column, { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(table, fc.constantFrom(',', ';', '\t'), async (columns, delimiter) => {
    const rows = [0, 1, 2].map((row) => [`row${row}`, ...columns.map((cells) => cells[row])]);
    const names = rows[0].map((_, index) => `c${index}`);
    const records = await readBack('csv', toCsv([names, ...rows], { delimiter }));
    expect(records).toHaveLength(rows.length);
    const readings = new Map();
    for (const [row, cells] of rows.entries()) {
      for (const [index, cell] of cells.entries()) {
        const value = records[row][`sc${index}`];
        if (value === `s${cell}`) continue;
        expect(MEANINGS[cell]).toContain(value);
        expect(readings.get(cell) ?? value).toBe(value);
        readings.set(cell, value);
      }
    }
  });
  await fc.assert(property, SETTINGS);
});

test.each([
  ['a column of text', 'w,tags\n1.250,"2,5"\n3.141,x\n', 'n125e-2'],
  ['a column that is text by a late row', `w\tt\n1.250\t2,5\n${'1\t1\n'.repeat(9000)}1\tx\n`, 'n125e-2'],
  ['a column without a name', 'w\t\n1.250\t2,5\n', 'n125e-2'],
  ['a column of text, for dates', 'w,t\n03/04/2026,14/03/2026\n03/04/2026,x\n', 's03/04/2026'],
  ['a column that is ambiguous itself', 'w;a;b\n1.250;2,5;2.5\n1;1;1.250\n', 's1.250'],
])('%s is no evidence', async (_, csv, expected) => {
  expect((await readBack('csv', csv, { unknownFields: 'ignore' }))[0].sw).toBe(expected);
});

test('a column of numbers or dates is evidence', async () => {
  const [record] = await readBack('csv', 'w;a;d;e\n1.250;2,5;03/04/2026;14/03/2026\n');
  expect(record).toMatchObject({ sw: 'n125e1', sd: 's2026-04-03' });
});
