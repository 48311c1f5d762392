import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { convert, hex, record, refusal } from './support.js';

const schema = record('R', { n: 'int', s: 'string' });
const ROW = '{"n":1,"s":"é€"}';
const detail = (text) => ({ detail: expect.stringContaining(text) });
const windows1252 = (text) => Buffer.from(text.replace('€', '\x80'), 'latin1');
const container = async () => (await convert({ to: 'avro', schema, framing: 'container' }, ROW)).bytes;

describe('the order of authority', () => {
  test('an option is believed before a name or a content type', async () => {
    expect((await convert({ from: 'csv', schema }, 'n,s\n1,é€', { name: 'x.json' })).text).toBe(`${ROW}\n`);
    expect((await convert('from=avro', hex('0000000001 02'), { type: 'application/json' })).text).toBe('{"n":1}');
    expect((await convert('from=ndjson&id=1', '{"n":1}\n{"n":2}', { type: 'text/plain' })).records).toBe(2);
  });

  test.each(['', ' \n', '// note\n{"n":1}', '```json\n{"n":1}\n```', '\0'.repeat(40), '\x02\x02a'])(
    'a file that is named as JSON is JSON, whatever it holds: %j',
    async (text) => {
      for (const how of [{ name: 'x.JSON' }, { type: 'application/problem+json' }]) {
        expect((await refusal({ schema }, text, how)).code).toMatch(/^(malformed_json|truncated_input)$/);
      }
    },
  );

  test.each(['Internal Server Error', '<!DOCTYPE html><html>', '', '\0'.repeat(40), ROW, '\x02\x02a'])(
    'a file that is named as Avro is no raw record: %j',
    async (text) => {
      expect(await refusal({ schema }, text, { name: 'x.avro' })).toMatchObject(detail('no Avro container file'));
    },
  );

  test('a file that is named as Avro may be a framed message, or what the options say', async () => {
    expect((await convert('', hex('0000000001 02'), { name: 'x.avro' })).text).toBe('{"n":1}');
    expect((await convert({ schema, framing: 'raw' }, '\x02\x02a', { name: 'x.avro' })).text).toBe('{"n":1,"s":"a"}');
    expect((await convert('', gzipSync(await container()), { name: 'x.avro.gz' })).text).toBe(`${ROW}\n`);
  });

  test('what is said to be CSV is refused when it surely is something else', async () => {
    const options = { schema, unknownFields: 'ignore' };
    expect(await refusal(options, await container(), { name: 'x.csv' })).toMatchObject(detail('Avro container'));
    expect(await refusal(options, '<html>\nn,s\n', { name: 'x.csv' })).toMatchObject(detail('HTML'));
    expect(await refusal(options, ROW, { type: 'text/csv' })).toMatchObject(detail('this is JSON'));
  });

  test('a binary content type is believed before bytes that start like JSON', async () => {
    const text = `1${'x'.repeat(90)}`;
    const proto = 'syntax = "proto3"; message M { string s = 1; }';
    for (const type of ['application/x-protobuf', 'application/octet-stream; charset=binary']) {
      expect((await convert({ schema: proto }, `\n[${text}`, { type })).text).toBe(`{"s":"${text}"}`);
    }
  });
});

test.each([
  [{}, windows1252(ROW), 'application/json; charset=windows-1252'],
  [{}, Buffer.from(ROW), 'application/json; charset=ISO-8859-1'],
  [{}, Buffer.from(ROW), 'application/x-ndjson; charset=us-ascii'],
  [{ encoding: 'windows-1252' }, windows1252(ROW), 'application/json; charset=utf-8'],
  [{ encoding: 'windows-1252' }, gzipSync(windows1252('n,s\n1,é€')), 'text/csv'],
  [{ encoding: 'windows-1252' }, Buffer.from(`\ufeff${ROW}`), undefined],
  [{}, Buffer.from('\ufeffn,s\n1,é€', 'utf16le'), 'text/csv; charset=utf-8'],
])('text is read in its character set: %o %# %s', async (options, body, type) => {
  expect((await convert({ schema, ...options }, body, { type })).text.trim()).toBe(ROW);
});

test.each([
  [{ schema, nullValue: 'NA' }, ROW, 'nullValue describes CSV'],
  [{ schema, to: 'csv', sep: ';' }, ROW, 'sep describes CSV'],
  [{ encoding: 'latin1' }, hex('0000000001 02'), 'encoding describes text'],
  [{ schema, from: 'csv', framing: 'confluent' }, 'n,s\n', 'framing describes'],
  [{ schema, from: 'csv', batch: 'hex' }, 'n,s\n', 'batch describes'],
  [{ schema, from: 'json', encoding: 'klingon' }, ROW, 'is unknown'],
  [{ schema, partitionBy: 'n' }, ROW, 'name it with dataset'],
])('an option that does not fit the input is refused: %o', async (options, body, cause) => {
  expect(await refusal(options, body)).toMatchObject({ code: 'invalid_option', ...detail(cause) });
});

test('a target that shares no field with the records is refused', async () => {
  const avroSchema = record('Other', { m: { type: 'int', default: 5 } });
  for (const body of [await container(), hex('0000000001 02'), hex('0000000006 00 0801')]) {
    expect(await refusal({ avroSchema }, body)).toMatchObject({ code: 'schema_mismatch' });
  }
});

describe('CSV output', () => {
  test.each([
    [{ schema }, '{"n":1,"s":"=a,b"}\n{"n":2,"s":""}', 'n,s\n1,"\'=a,b"\n2,""\n'],
    [{ schema }, '[]', 'n,s\n'],
    [{ schema, mode: 'permissive' }, '{"n":"x"}\n{"n":2,"s":"b"}', 'n,s\n2,b\n'],
    [{}, hex('0000000006 00 0807'), 'n\n7\n'],
    [{ batch: 'hex', toSubject: 'n' }, '000000000102\n0000000002040279', 'n,s\n1,x\n2,y\n'],
  ])('%o', async (options, body, text) => {
    expect(await convert({ ...options, to: 'csv' }, body)).toMatchObject({
      text,
      contentType: 'text/csv; charset=utf-8',
    });
  });

  test('holds records of one schema', async () => {
    expect(await refusal('to=csv&batch=hex', '000000000102\n0000000002040279')).toMatchObject(detail('toSubject'));
    expect(await refusal('to=csv', hex('0000000003 0261'))).toMatchObject(detail('schema of a record'));
    const noneRead = { to: 'csv', toSchema: '"string"', mode: 'permissive' };
    expect(await refusal(noneRead, hex('0000000009 02'))).toMatchObject(detail('schema of a record'));
  });
});
