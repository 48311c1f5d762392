import { mkdtempSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { chunked, convert, converterWith, hex, optionsOf, record, refusal } from './support.js';

const RAW = 'to=avro&id=1&framing=raw';
const JSON_TYPE = { type: 'application/json' };
const NDJSON = { type: 'application/x-ndjson' };
const detail = (text) => ({ detail: expect.stringContaining(text) });

describe('JSON as people save it', () => {
  test.each([
    ['an array', '[{"n":1},{"n":2}]', JSON_TYPE],
    ['a pretty array', '\ufeff\r\n[\r\n  {\r\n    "n": 1\r\n  } ,\r\n  { "n": 2 }\r\n]\r\n', JSON_TYPE],
    ['an array sent as NDJSON', '[{"n":1},{"n":2}]', NDJSON],
    ['lines', '{"n":1}\n{"n":2}', { type: 'application/x-ndjson; charset=utf-8' }],
    ['lines with marks and blanks', '\ufeff{"n":1} \r\n\r\n\ufeff{"n":2}\r\n\r\n', NDJSON],
    ['pretty values', '{\n  "n": 1\n}\n{\n  "n": 2\n}\n', NDJSON],
    ['lines of no declared type', '{"n":1}\n{"n":2}', {}],
    ['UTF-16', Buffer.from('\ufeff{"n":1}\r\n{"n":2}', 'utf16le'), NDJSON],
    ['gzip', gzipSync('{"n":1}\n{"n":2}'), { ...NDJSON, encoding: 'GZIP' }],
    ['undeclared gzip', gzipSync('[{"n":1},{"n":2}]'), JSON_TYPE],
  ])('%s', async (_name, body, how) => {
    for (const chunk of [undefined, 1]) {
      expect(await convert(RAW, body, { ...how, chunk })).toMatchObject({ hex: '01020104', records: 2 });
    }
  });

  test('one record stays one message, and an array schema takes the array whole', async () => {
    expect((await convert(RAW, '\ufeff{\n"n":1\n}\n', { type: 'application/x-www-form-urlencoded' })).hex).toBe('02');
    expect((await convert('to=avro&schema={"type":"array","items":"int"}', '[1]', JSON_TYPE)).hex).toBe('020200');
  });

  test('an empty batch is empty', async () => {
    expect(await convert(RAW, ' [ ] ', JSON_TYPE)).toMatchObject({ hex: '', records: 0 });
    expect(await convert(RAW, '\n', NDJSON)).toMatchObject({ hex: '', records: 0 });
  });

  test.each([
    ['', JSON_TYPE, { code: expect.stringMatching(/truncated|malformed/) }],
    ['[{"n":1},{"n":"x"}]', JSON_TYPE, { code: 'type_mismatch', record: 1, path: 'n', offset: 14 }],
    ['[{"n":1},]', JSON_TYPE, { code: 'malformed_json', record: 1 }],
    ['[{"n":1} {"n":2}]', JSON_TYPE, { code: 'malformed_json', offset: 9 }],
    ['[{"n":1},{"n":2}', JSON_TYPE, { code: 'truncated_input' }],
    ['[{"n":1},', JSON_TYPE, { code: 'truncated_input' }],
    ['[{"n":1}}', JSON_TYPE, { code: 'malformed_json' }],
    ['[{"n":1}] x', JSON_TYPE, { code: 'malformed_json', offset: 10 }],
    ['[{"n":1}],[{"n":2}]', JSON_TYPE, { code: 'malformed_json' }],
    ['{"n":1}\n{"n":2}', JSON_TYPE, detail('application/x-ndjson')],
    ['{"n":1} x\n{"n":2}', NDJSON, { code: 'malformed_json', record: 0 }],
    ['{"n":NaN}', JSON_TYPE, detail('no bare NaN')],
    ['n,s\n1,x\n', JSON_TYPE, detail('text/csv')],
    [gzipSync('{"n":1}').subarray(0, -6), JSON_TYPE, { code: 'truncated_input' }],
    ['{"n":1}', { encoding: 'gzip' }, { code: 'malformed_binary' }],
    ['{"n":1}', { encoding: 'br' }, { code: 'invalid_option' }],
  ])('refuses %j', async (body, how, problem) => {
    expect(await refusal(RAW, body, how)).toMatchObject(problem);
  });
});

describe('PERMISSIVE', () => {
  test('loses only the bad line, however it is broken', async () => {
    const body = '{"n":1}\n{"n":2,\n{"n":3}\n{"n":"open\r\n{"n":4}\n{\n"n":"x"\n}\n{"n":5} 6\n{"n":7}\n{"n":';
    expect(await convert('from=json&id=1&mode=PERMISSIVE', body, NDJSON)).toMatchObject({
      text: '{"n":1}\nnull\n{"n":3}\nnull\n{"n":4}\nnull\nnull\n{"n":7}\nnull\n',
      rejected: 5,
    });
  });

  test('passes over a bad element, but not over a broken array', async () => {
    expect((await convert(`${RAW}&mode=permissive`, '[{"n":1},{"n":[{}]},7,{"n":2}]')).hex).toBe('01020104');
    expect(await refusal(`${RAW}&mode=permissive`, '[{"n":1},{"n:2},{"n":3}]')).toMatchObject({ record: 1 });
  });

  test('counts past many rejections', async () => {
    const body = '{"n":"x"}\n{"n":1}\n'.repeat(500);
    expect(await convert(`${RAW}&mode=permissive`, body)).toMatchObject({ hex: '0102'.repeat(500), rejected: 500 });
  });
});

describe('large bodies', () => {
  const schema = record('R', { i: 'int', s: 'string' });
  const rows = Array.from({ length: 20_000 }, (_, i) => ({ i, s: `]},\n"\\${'é'.repeat(i % 150)}` }));
  const lines = `${rows.map((row) => JSON.stringify(row)).join('\n')}\n`;

  test.each([
    ['lines', lines],
    ['a pretty array', JSON.stringify(rows, null, 2)],
    ['pretty values', rows.map((row) => JSON.stringify(row, null, 2)).join('\n')],
  ])('keep their order across threads: %s', async (_name, body) => {
    const { bytes } = await convert({ to: 'avro', schema }, body, { chunk: 65_521 });
    const { text } = await convert({ from: 'avro', schema, batch: 'delimited' }, bytes);
    expect(text === lines).toBe(true);
  });

  test('report the first bad record with its place in the whole body', async () => {
    const body = Buffer.from(lines.replace('"i":15000', '"i":"bad"').replace('"i":19000', '"i":"bad"'));
    expect(await refusal({ to: 'avro', schema }, body)).toMatchObject({
      record: 15_000,
      offset: body.indexOf('"bad"'),
    });
    expect(body.length).toBeGreaterThan(3_000_000);
  });

  test('spool to a file that has no name, even where little input makes much output', async () => {
    const spoolDir = mkdtempSync(join(tmpdir(), 'spool-'));
    const wide = record('W', { s: { type: 'string', default: 'x'.repeat(5000) } });
    const body = { bytes: Buffer.from('{}\n'.repeat(2500)) };
    const result = await converterWith({ spoolDir }).convert(optionsOf({ to: 'avro', schema: wide }), body);
    expect(readdirSync(spoolDir)).toEqual([]);
    const expected = Buffer.concat(Array(2500).fill(Buffer.concat([hex('8a27 904e'), Buffer.alloc(5000, 'x')])));
    expect(Buffer.concat(await result.body.toArray()).equals(expected)).toBe(true);
    expect(result.byteLength).toBe(expected.length);
    expect(await refusal({ to: 'avro', schema: wide }, body.bytes, { spoolDir: join(spoolDir, 'no') })).toMatchObject({
      code: 'storage_unavailable',
    });
  });

  test('stop reading when the caller gives up', async () => {
    const controller = new AbortController();
    let chunks = 0;
    async function* endless() {
      for (const chunk = Buffer.from('{"n":1}\n'.repeat(8192)); ; yield chunk) if (++chunks === 20) controller.abort();
    }
    const converting = converterWith().convert(optionsOf(RAW), { bytes: endless() }, controller.signal);
    await expect(converting).rejects.toMatchObject({ name: 'AbortError' });
    expect(chunks).toBeLessThan(40);
  });

  test('take a record that is larger than a segment', async () => {
    const big = JSON.stringify('x'.repeat(3_000_000));
    const { bytes } = await convert('to=avro&subject=text', `["a",${big},"b"]`, { chunk: 100_000 });
    expect((await convert('batch=delimited', bytes, { chunk: 100_000 })).text === `"a"\n${big}\n"b"\n`).toBe(true);
  });
});

describe('limits', () => {
  async function* endless(head) {
    yield* chunked(Buffer.from(head), 1);
    for (;;) yield Buffer.alloc(65_536, 'x');
  }

  test.each([
    ['"', JSON_TYPE],
    ['"', NDJSON],
    ['["', JSON_TYPE],
  ])('an endless record is refused: %s', async (head, { type }) => {
    const body = { bytes: endless(head), contentType: type };
    const converter = converterWith({ limits: { maxRecordBytes: 1000 } });
    await expect(converter.convert(optionsOf('to=avro&subject=text'), body)).rejects.toMatchObject(
      detail('maxRecordBytes'),
    );
  });

  test('a request is measured after decompression', async () => {
    const limits = { maxRequestBytes: 100_000 };
    for (const body of [Buffer.alloc(100_001, ' '), gzipSync(Buffer.alloc(5_000_000, ' '))]) {
      expect(await refusal(RAW, body, { ...NDJSON, limits })).toMatchObject(detail('maxRequestBytes'));
    }
  });
});
