import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { parseConvertOptions } from '../../../src/gateway/convert/options.js';
import { shapeOfCsv } from '../../../src/pipeline/infer/from-csv.js';
import { inChunks, read } from './support.js';

const TYPED = { id: 'int', note: 'string' };
const TEXT = { name: 'string', city: ['null', 'string'] };
const IGNORE = { unknownFields: 'ignore' };

describe('with a schema', () => {
  test.each([
    ['the header is last', '1,a\n2,b\nid,note\n', TYPED, {}, 2],
    ['the header is in the middle', 'Al,Oslo\nname,city\nzed,Rome\n', TEXT, {}, 1],
    ['a title is above the record', 'Report\n\n1,a\nid,note\n2,b\n', TYPED, {}, 3],
    ['a padded title fits the columns', 'Report,\nname,city\nAl,Oslo\n', TEXT, {}, 1],
    ['there is one column of text', 'al\nname\nzed\n', { name: 'string' }, {}, 1],
    ['there is one column of numbers', '5\nid\n', { id: 'int' }, {}, 1],
    ['the record has a bad cell', '1,a,NA\nid,note,n\n2,b,3\n', { ...TYPED, n: 'int' }, {}, 1],
    ['the record has a bad cell and an empty one', '1,,NA\nid,note,n\n2,b,3\n', { ...TYPED, n: 'int' }, {}, 1],
    ['the record has a stray quote', '1,"a"b\nid,note\n2,b\n', TYPED, {}, 1],
    ['the only record is bad', 'x,a\nid,note\n', TYPED, {}, 1],
    ['its date is ambiguous', '03/04/2026\nd\n', { d: { type: 'int', logicalType: 'date' } }, {}, 1],
    ['the first header has a typo', 'id,nite\n1,a\nid,note\n2,b\n', TYPED, IGNORE, 2],
    ['the first file has another separator', 'id;note\n1;a\nid,note\n2,b\n', TYPED, {}, 2],
    ['a record names more fields than the header', 'name,x\ncity,name\n', TEXT, IGNORE, 1],
  ])('a row that could be a record is not passed over when %s', async (_, csv, fields, options, rows) => {
    await expect(read(csv, fields, options)).rejects.toThrow(`set skipRows=${rows} `);
  });

  test('of two rows that name as few fields, neither is taken for the header', async () => {
    await expect(read('x,name\nname,kind\n', { name: 'string' }, IGNORE)).rejects.toThrow(/skipRows=0 or skipRows=1/);
  });

  test('joined files are refused at the typo in the first header', async () => {
    await expect(read('id,nite\n1,a\nid,note\n2,b\n', TYPED)).rejects.toMatchObject({
      code: 'unknown_field',
      detail: expect.stringMatching(/^line 1: column 2, "nite".*did you mean `note`/),
    });
  });

  test.each(['Report\n', 'Report,\n\n', 'Notes, by id\n', 'Exported,2026-03-01\n', '"The" report\n'])(
    'the title %j is skipped',
    async (title) => {
      expect(await read(`${title}id,note\n1,a\n`, TYPED)).toEqual(['{"id":1,"note":"a"}']);
    },
  );

  test('skipRows says where the header is, and counts blank rows', async () => {
    const csv = `${'Al,Oslo\n'.repeat(60)}\nname,city\nBo,Rome\n`;
    for (const skipRows of [60, 61])
      expect(await read(csv, TEXT, { skipRows })).toEqual(['{"name":"Bo","city":"Rome"}']);
    await expect(read(csv, TEXT, { skipRows: 0 })).rejects.toThrow(/expected a header row like/);
    await expect(read(csv, TEXT, { skipRows: 99 })).rejects.toThrow(/skipRows=99 leaves no row/);
    expect(() => parseConvertOptions({ skipRows: '-1' })).toThrow(/skipRows must be a whole number/);
  });

  test.each(['City,name,zip', 'name,town,zip', 'city,name,zip,extra', 'zip,name'])(
    'the header %j of a joined file has other columns, so the input is refused',
    async (row) => {
      const reading = read(`name,city,zip\nAl,Oslo,1\n${row}\nRome,Bo,2\n`, { ...TEXT, zip: 'string' });
      await expect(reading).rejects.toThrow(/line 3: the row is a header with other columns/);
    },
  );

  test('with skipRows, a row of names in another order is a record', async () => {
    expect(await read('name,city\ncity,name\n', TEXT, { skipRows: 0 })).toEqual(['{"name":"city","city":"name"}']);
  });

  test('an integer that a spreadsheet has shortened is rejected', async () => {
    expect(await read('id\n1.23457E+15\n1e3\n', { id: 'long' })).toEqual([
      expect.stringMatching(/shortens/),
      '{"id":1000}',
    ]);
  });

  test.each(['name,city', 'NAME,City'])('the row %j repeats the header, and is rejected', async (row) => {
    expect(await read(`name,city\n${row}\nname,Oslo\n`, TEXT)).toEqual([
      expect.stringMatching(/^line 2: the row repeats the header/),
      '{"name":"name","city":"Oslo"}',
    ]);
  });

  test('in one column, the name is a value unless it starts a file', async () => {
    expect(await read('name\nname\n\uFEFFname\n', { name: 'string' })).toEqual([
      '{"name":"name"}',
      expect.stringMatching(/repeats the header/),
    ]);
  });

  test('wherever the header is put among records, all of them are read or the file is refused', async () => {
    const word = fc.constantFrom('a', 'note', 'x y', '7', '');
    const rows = fc.array(fc.tuple(fc.nat(), word), { minLength: 1, maxLength: 70 });
    const schema = fc.constantFrom(TYPED, { id: 'string', note: ['null', 'string'] }, { id: 'long' });
    const property = fc.asyncProperty(rows, fc.nat(), schema, async (values, place, fields) => {
      const at = place % (values.length + 1);
      const csv = values.toSpliced(at, 0, ['id', 'note']).join('\n');
      if (at === 0) expect(await read(csv, fields, { ...IGNORE, skipRows: 0 })).toHaveLength(values.length);
      else await expect(read(csv, fields, IGNORE)).rejects.toMatchObject({ category: 'malformed' });
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('with no schema', () => {
  async function infer(csv, options = {}) {
    const { object } = await shapeOfCsv(inChunks(csv, 64), { ...IGNORE, limits: DEFAULT_LIMITS, ...options }, false);
    return [...object.fields.keys(), object.count];
  }

  test.each([
    'full name\nSmith, John\nDoe, Jane\n',
    'name\nSmith,John\nDoe,Jane\n',
    'full name\n\nSmith, John\nDoe, Jane\n',
    'full name\nSmith;John\nDoe;Jane\n',
    'postal address\nMain St;5\nHigh St;7\n',
    'id,name\nx,a,b,c,d\ny,a,b,c,d\n',
    'Al,,\nname,city,zip\nBo,Oslo,x\n',
    '1,a\n2,b\nid,note\n',
    'Al,1985\nname,born\nzed,1990\n',
    '1,a\n2,b\n',
  ])('%j has two readings, and is refused', async (csv) => {
    await expect(infer(csv)).rejects.toThrow(/skipRows=\d/);
  });

  test.each([
    ['My report\nname,n\nAl,1\n', {}, ['name', 'n', 1]],
    ['My report,\nname,n\nAl,1\n', {}, ['name', 'n', 1]],
    ['Guests\n\nname,city\nAl,Oslo\n', {}, ['name', 'city', 1]],
    ['# a comment\nname,city\nAl,Oslo\n', {}, ['name', 'city', 1]],
    ['country,2019,2020\nNorway,1,2\n', {}, ['country', '2019', '2020', 1]],
    ['My guests\nname,city\nAl,Oslo\n', { skipRows: 1 }, ['name', 'city', 1]],
    ['size,10\nS,1\n', { skipRows: 0 }, ['size', '10', 1]],
    ['full name\n"Smith, John"\n"Doe, Jane"\n', {}, ['full name', 2]],
    ['full name\nSmith, John\nDoe, Jane\n', { sep: 'tab' }, ['full name', 2]],
  ])('%j %j has one', async (csv, options, expected) => {
    expect(await infer(csv, options)).toEqual(expected);
  });
});
