import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { converted, record } from '../../support/scan.js';
import { read } from './support.js';

const DATE = { type: 'int', logicalType: 'date' };
const INSTANT = { type: 'long', logicalType: 'timestamp-millis' };
const DECIMAL = { type: 'bytes', logicalType: 'decimal', precision: 12, scale: 3 };

describe('a file as people save it', () => {
  const fields = { guest_name: 'string', check_in: DATE, amount: 'double' };
  const clean = 'guest_name,check_in,amount\nZoë,2026-03-14,1234.5\nAl,2026-03-04,2\n';
  const expected = [
    '{"guest_name":"Zoë","check_in":"2026-03-14","amount":1234.5}',
    '{"guest_name":"Al","check_in":"2026-03-04","amount":2}',
  ];

  test.each([
    ['clean', clean],
    ['no last line end', clean.trim()],
    ['BOM and CRLF', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
    ['carriage returns', clean.replaceAll('\n', '\r')],
    ['CR, then LF', clean.replace('\n', '\r')],
    ['LF, then CR', clean.replace('.5\n', '.5\r')],
    ['CR CR LF', clean.replaceAll('\n', '\r\r\n')],
    ['UTF-16', Buffer.from(`\uFEFF${clean.replaceAll(',', '\t')}`, 'utf16le')],
    ['blank rows', `\n${clean.replaceAll('\n', '\n,,\n\n  \n')}`],
    ['a title', `Bookings, by guest\n"Exported: today",,\n\n${clean}`],
    ['an Excel hint', `sep=:\n${clean.replaceAll(',', ':')}`],
    ['trailing separators', clean.replaceAll('\n', ',\n')],
    ['spaces after separators', clean.replaceAll(',', ', ')],
    ['a loose header', clean.replace('guest_name,check_in', ' Guest Name ,CHECK-IN')],
    ['German', 'guest_name;check_in;amount\nZoë;14.03.2026;1.234,5\nAl;4.3.2026;2\n'],
    ['American', 'guest_name,check_in,amount\nZoë,3/14/2026,"1,234.5"\nAl,3/4/2026,+2\n'],
    ['British', 'guest_name|check_in|amount\nZoë|14/03/2026 00:00|1 234.5\nAl|04/03/2026|02\n'],
    ['month names', 'guest_name,check_in,amount\nZoë,14-Mar-2026,1234.5\nAl,"March 4th, 2026",2\n'],
  ])('%s', async (_, csv) => {
    expect(await read(csv, fields)).toEqual(expected);
    expect(await read(csv, fields, {}, 1)).toEqual(expected);
  });

  test('no kind of line end gets into a value, unless it is in quotes', async () => {
    expect(await read('a\rx\r\ny\n"\r""\n"\rz\n', { a: 'string' })).toEqual(
      ['x', 'y', '\r"\n', 'z'].map((a) => JSON.stringify({ a })),
    );
  });

  test('a CRLF is one line end wherever the text is cut', async () => {
    const rows = await read(`"a"\r\n${'123\r\n'.repeat(60_000)}1,2`, { a: ['null', 'int'] });
    expect(rows).toHaveLength(60_001);
    expect(rows.at(-1)).toMatch(/^line 60002: /);
  });

  test('quotes in a bare cell do not hide the quoted one after a space', async () => {
    expect(await read('a, b\n5"", "x, y"\n', { a: 'string', b: 'string' })).toEqual(['{"a":"5\\"\\"","b":"x, y"}']);
  });

  test('a backslash escape is never taken for a separator', async () => {
    const rows = await read('a_b\nx\\\\y_z\n', { a: 'string', b: 'string' }, { sep: '_', escape: '\\' });
    expect(rows).toEqual([JSON.stringify({ a: 'x\\\\y', b: 'z' })]);
  });

  test.each(['\uFEFFa,b', '\uFEFF"a","b"', ' a,b'])('the header %j of a joined file is no record', async (header) => {
    const rows = await read(`${header}\nx,y\n`.repeat(2), { a: 'string', b: 'string' });
    expect(rows[1]).toMatch(/^line 3: the row repeats the header/);
  });

  test('another encoding is named, not guessed', async () => {
    const csv = Buffer.from('a\nok\n\x80 caf\xe9\n', 'latin1');
    expect(await read(csv, { a: 'string' })).toEqual(['{"a":"ok"}', expect.stringMatching(/^line 3: .*encoding=/)]);
    expect(await read(csv, { a: 'string' }, { encoding: 'windows-1252' })).toEqual(['{"a":"ok"}', '{"a":"€ café"}']);
  });
});

test('what csv-stringify writes is read back, in any dialect and across segments', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab é😀,;\t|"\\\r\n\u00a0'), minLength: 1, maxLength: 6 });
  const dialect = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t', ', '),
    record_delimiter: fc.constantFrom('\n', '\r\n', '\r'),
    escape: fc.constantFrom('"', '\\'),
    quoted: fc.boolean(),
    eof: fc.boolean(),
  });
  const table = fc.array(fc.tuple(fc.nat(), text, text), { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(
    dialect,
    table,
    fc.constantFrom(1, 1, 1, 1, 1, 1, 1, 1, 1, 2500),
    async (style, some, times) => {
      const values = Array(times).fill(some).flat();
      const csv = stringify([['n', 'a', 'b'], ...values], { ...style, quoted_match: /^\s|[,\r\n\\]/ });
      const rows = await read(csv, { n: 'long', a: 'string', b: 'string' }, { escape: style.escape });
      expect(rows.join()).toBe(values.map(([n, a, b]) => JSON.stringify({ n, a, b })).join());
    },
  );
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.SEEDS ?? 60) });
});

describe('cells', () => {
  const cell = async (type, text, options = {}, sep = ',') =>
    (await read(`k${sep}v\n1${sep}${text}\n`, { k: 'int', v: type }, options))[0].replace(
      /^{"k":1,?(?:"v":)?(.*)}$/s,
      '$1',
    );

  test.each([
    ['long', '9007199254740993', {}, '9007199254740993'],
    ['long', '"1,234,567"', {}, '1234567'],
    ['long', '"12,34,567"', {}, '1234567'],
    ['double', '1.234', {}, '1.234'],
    ['double', '1.234', { locale: 'de-DE' }, '1234'],
    ['double', '"1,234"', { locale: 'en-US' }, '1234'],
    ['double', '-inf', {}, '"-Infinity"'],
    ['double', '\u2212.5E+3', {}, '-500'],
    [DECIMAL, '"0,125"', {}, '"0.125"'],
    ['boolean', 'YES', {}, 'true'],
    ['string', ' 007 ', {}, '" 007 "'],
    ['string', '5" pipe', {}, '"5\\" pipe"'],
    ['string', '"say \\"hi\\""', { escape: '\\' }, '"say \\"hi\\""'],
    ['string', '"C:\\\\"', { escape: '\\' }, '"C:\\\\"'],
    ['string', '', {}, '""'],
    ['string', `"'=1+1"`, {}, '"=1+1"'],
    ['string', "'=1+1", {}, `"'=1+1"`],
    [['null', 'string'], '', {}, 'null'],
    [['null', 'string'], '""', {}, '""'],
    [['null', 'int'], 'NA', { nullValue: 'NA' }, 'null'],
    [['string', 'long'], '007', {}, '"007"'],
    [['string', 'long'], 'true', {}, '"true"'],
    [['string', 'long'], '7', {}, '7'],
    [{ type: 'enum', name: 'E', symbols: ['PAID'] }, ' paid', {}, '"PAID"'],
    [{ type: 'array', items: 'long' }, '"[9007199254740993,\n2]"', {}, '[9007199254740993,2]'],
    [DATE, '20260304', {}, '"2026-03-04"'],
    [DATE, '3/4/26', { dateFormat: 'dd/MM/yy' }, '"2026-04-03"'],
    [DATE, '2026-04-03', { dateFormat: 'yyyy-dd-MM' }, '"2026-03-04"'],
    [DATE, '4. März 2026', { locale: 'de' }, '"2026-03-04"'],
    [INSTANT, '03.04.2026 10:00', { dateFormat: 'MM.dd.yyyy' }, '"2026-03-04T10:00:00.000Z"'],
    [INSTANT, '2026-04-03 10:00', { dateFormat: 'yyyy-dd-MM' }, '"2026-03-04T10:00:00.000Z"'],
    [INSTANT, '03.04.2026 10:00:05', { timestampFormat: 'MM.dd.yyyy HH:mm' }, '"2026-03-04T10:00:05.000Z"'],
    [DATE, '03.04.2026', { timestampFormat: 'HH:mm MM.dd.yyyy' }, '"2026-03-04"'],
    [
      INSTANT,
      '03/04/2026 10:00:05',
      { dateFormat: 'dd/MM/yyyy', timestampFormat: 'MM/dd/yyyy HH:mm' },
      '"2026-03-04T10:00:05.000Z"',
    ],
    [DATE, '5', { dateFormat: 'epoch' }, '"1970-01-06"'],
    [INSTANT, '03/04/2026 12:05 AM', { dateFormat: 'MM/dd/yyyy' }, '"2026-03-04T00:05:00.000Z"'],
    [INSTANT, '2026-03-04 5:06:07.25 +0530', {}, '"2026-03-03T23:36:07.250Z"'],
    [INSTANT, '20260304T0506', { timestampFormat: "yyyyMMdd'T'HHmm[ss]" }, '"2026-03-04T05:06:00.000Z"'],
    [INSTANT, '1772600767000', {}, '"2026-03-04T05:06:07.000Z"'],
    [{ type: 'int', logicalType: 'time-millis' }, '3:04 pm', {}, '"15:04:00.000"'],
  ])('%j %s %j', async (type, text, options, expected) => {
    expect(await cell(type, text, options)).toBe(expected);
  });

  test.each([
    [DATE, '03/04/2026', ',', /^v: line 2, column 2: .*dateFormat=dd\/MM\/yyyy or/],
    [DATE, '14/03/26', ',', /two digits; set dateFormat/],
    [DATE, '46085', ',', /spreadsheet's day number/],
    [INSTANT, '1772600767', ',', /timestampFormat/],
    ['double', '"1,234"', ',', /set locale/],
    ['double', '1.234', ';', /set locale/],
    ['int', '1.000', ',', /set locale/],
    [{ type: 'array', items: 'int' }, '"[1],""k"":2"', ',', /expected array as JSON/],
    ['string', '"say \\"hi\\""', ',', /set escape=\\/],
  ])('%j %s is refused', async (type, text, sep, message) => {
    expect(await cell(type, text, {}, sep)).toMatch(message);
  });

  test('one clear number settles the others', async () => {
    expect(await read('a;b\n1.234;2,5\n', { a: 'int', b: 'double' })).toEqual(['{"a":1234,"b":2.5}']);
  });

  test('the first rows settle the spelling of all later ones', async () => {
    const rows = await read(`a;b\n2,5;14/03/2026\n${'1.234;03/04/2026\n'.repeat(20_000)}`, { a: 'double', b: DATE });
    expect(new Set(rows.slice(1))).toEqual(new Set(['{"a":1234,"b":"2026-04-03"}']));
  });

  test('where everything is quoted, an empty pair of quotes is an empty cell', async () => {
    expect(await read('"a","b"\n"1",""\n"",""\n', { a: 'int', b: ['null', 'string'] })).toEqual(['{"a":1,"b":null}']);
  });

  test('where everything is quoted, an apostrophe is no guard', async () => {
    expect(await read(`"a","b"\n"1","'+47"\n`, { a: 'int', b: 'string' })).toEqual([`{"a":1,"b":"'+47"}`]);
  });

  test('under one quoted name, an empty row is a record only if that can be null', async () => {
    expect(await read('"a"\n1\n\n2\n', { a: ['null', 'int'] })).toEqual(['{"a":1}', '{"a":null}', '{"a":2}']);
    expect(await read('"a"\n1\n\n2\n', { a: 'int' })).toEqual(['{"a":1}', '{"a":2}']);
  });

  test('dotted columns fill records and maps, and empty ones leave a record null', async () => {
    const fields = { at: ['null', record({ city: 'string', zip: 'int' }, 'At')], tags: { type: 'map', values: 'int' } };
    expect(await read('at.City,tags.a.b,at.zip\nOslo,1,2\n,3,\n', fields)).toEqual([
      '{"at":{"city":"Oslo","zip":2},"tags":{"a.b":1}}',
      '{"at":null,"tags":{"a.b":3}}',
    ]);
  });
});

describe('bad input', () => {
  const fields = { id: 'int', note: 'string' };

  test('a bad row fails alone, with its line and its text', async () => {
    expect(await read('id,note\r\n1,"a\r\nb"\r\n\r\n2\r\n3,x,y\r\nid,note\r\n4,"a\n5,"b"\n6,z', fields)).toEqual([
      '{"id":1,"note":"a\\r\\nb"}',
      expect.stringMatching(/^line 5: the row has 1 cells .* <2>$/),
      expect.stringMatching(/^line 6: .*needs quotes <3,x,y>$/),
      expect.stringMatching(/^line 7: the row repeats the header/),
      expect.stringMatching(/^line 8: the quotes in .* do not pair/),
      '{"id":6,"note":"z"}',
    ]);
  });

  test('a stray quote spoils its own line, however many there are', async () => {
    const rows = await read(`id,note\n${'1,"a"b\n2,c\n'.repeat(3000)}3,"d"`, fields);
    expect(rows.filter((row) => row === '{"id":2,"note":"c"}')).toHaveLength(3000);
    expect(rows.slice(-3, -2)).toEqual([expect.stringMatching(/^line 6000: the quotes in .* <1,"a"b>$/)]);
    expect(rows.at(-1)).toBe('{"id":3,"note":"d"}');
  });

  test('lines are counted across segments', async () => {
    const rows = await read(`id,note\n${'1,some text of a row\n'.repeat(40_000)}2\n`, fields, {}, 50_000);
    expect(rows).toHaveLength(40_001);
    expect(rows.at(-1)).toMatch(/^line 40002: .* <2>$/);
  });

  test.each([
    ['id,nite\n', {}, /"nite", is not in the schema.*did you mean `note`/],
    ['id,note,ID\n', {}, /second time/],
    ['"id,note\n1,a\n', {}, /never closed/],
    ['1,a\n', {}, /expected a header row like "id,note"/],
    ['id,note\n1,a\n\n2,"b\n3,c\n', {}, /line 4 is never closed/],
    [`id,note\n1,"${'x'.repeat(400_000)}`, { limits: { ...DEFAULT_LIMITS, maxRecordBytes: 100 } }, /maxRecordBytes/],
    [`id,note\n1,"${'x'.repeat(900_000)}`, { limits: { ...DEFAULT_LIMITS, maxRecordBytes: 100 } }, /maxRecordBytes/],
    ['id,note\n', { dateFormat: 'DD/MM/YYYY' }, /unknown letter D/],
    ['id,note\n', { dateFormat: 'dd/mm/yyyy' }, /has no month/],
    ['id,note\n', { locale: 'de_DE!' }, /no language tag/],
    ['id,note\n', { encoding: 'nope' }, /encoding "nope"/],
  ])('the whole input is refused: %#', async (csv, options, message) => {
    await expect(read(csv, fields, options)).rejects.toThrow(message);
  });

  test('unknown and unnamed columns are skipped only when asked', async () => {
    expect(await read(',id,note\n0,1,a\n', fields)).toEqual([expect.stringMatching(/column 1 has no name/)]);
    expect(await read(',id,x,note\n0,1,2,a\n', fields, { unknownFields: 'ignore' })).toEqual(['{"id":1,"note":"a"}']);
  });

  test('an empty input has no rows', async () => {
    expect(await read('\uFEFF\r\n', fields)).toEqual([]);
  });
});

test('a Protobuf message types its columns, and its errors name the line and column', async () => {
  const schema = `syntax = "proto3"; import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
    message M { uint64 user_id = 1; google.protobuf.Timestamp at = 2; google.protobuf.Int32Value n = 3; M boss = 4; }`;
  const convert = (rows) => converted({ from: 'csv', schema, timeZone: 'Europe/Paris' }, `userId;At;n;boss.n\n${rows}`);
  expect(String(await convert('18446744073709551615;14.07.2026 12:00;0;\n1;;;2\n'))).toBe(
    '{"userId":"18446744073709551615","at":"2026-07-14T10:00:00Z","n":0}\n{"userId":"1","boss":{"n":2}}\n',
  );
  await expect(convert('1;;;\n\n1;;;NA\n')).rejects.toMatchObject({
    record: 1,
    detail: expect.stringMatching(/^line 4, column 4: .*nullValue=NA/),
  });
  await expect(convert('1;2026-03-29 02:30;;\n')).rejects.toThrow(/not one instant in Europe\/Paris/);
});

test('a Protobuf oneof, map and timestamp take their cells', async () => {
  const schema = `syntax = "proto3"; import "google/protobuf/timestamp.proto";
    message M { oneof o { int32 a = 1; string b = 2; } map<int32, string> m = 3; google.protobuf.Timestamp at = 4; }`;
  const convert = (rows) => converted({ from: 'csv', schema }, `a,b,m.7,at\n${rows}`);
  expect(String(await convert('0,,x,2026-07-14T12:00:00.5+02:00\n'))).toBe(
    '{"a":0,"m":{"7":"x"},"at":"2026-07-14T10:00:00.500Z"}\n',
  );
  await expect(convert('1,x,,\n')).rejects.toThrow(/line 2, column 2: .*oneof o/);
});

test('other cells do not settle a date that breaks the given pattern', async () => {
  const day = { type: 'int', logicalType: 'date' };
  const rows = await read('day\n14/03/2026\n03/04/2026\n', { day }, { dateFormat: 'yyyy-MM-dd' });
  expect(rows).toEqual(['{"day":"2026-03-14"}', expect.stringContaining('may have the day or the month first')]);
});
