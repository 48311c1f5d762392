import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packPayloads } from '../../../src/pipeline/split/payloads.js';
import { convert, converterWith, hex, record, refusal } from './support.js';

const schema = record('N', { n: 'int' });

test('text needs no schema but the one to read it into', async () => {
  expect((await convert({ to: 'avro', avroSchema: schema }, '{"n":1}')).hex).toBe('02');
  expect((await convert('from=csv&to=avro&toSubject=n&toVersion=1', 'n\n1')).hex).toBe('06000000000102');
  const { payloads } = await converterWith().convertPayloads(
    { to: 'protobuf', toMessage: '.p.N' },
    packPayloads([Buffer.from('{"n":1}')]),
  );
  expect(Buffer.from(payloads.bytes).toString('hex')).toBe('0000000006000801');
});

test.each(['delimited', 'base64', 'hex'])(
  'single objects in a %s batch are told with an inline schema',
  async (batch) => {
    const { bytes } = await convert({ to: 'avro', schema, framing: 'single-object', batch }, '[{"n":1},{"n":2}]');
    expect((await convert({ from: 'avro', schema, batch }, bytes)).text).toBe('{"n":1}\n{"n":2}\n');
  },
);

test('gzipped text needs no Content-Encoding beside an inline schema', async () => {
  expect((await convert({ schema }, gzipSync('n\n1\n'), { type: 'text/csv' })).text).toBe('{"n":1}\n');
});

test("CSV is read in its content type's character set", async () => {
  const options = { schema: record('S', { s: 'string' }) };
  const { text } = await convert(options, Buffer.from('s\né\n', 'latin1'), { type: 'text/csv; charset=ISO-8859-1' });
  expect(text).toBe('{"s":"é"}\n');
});

test('the plus of an offset survives a URL', async () => {
  const instant = encodeURIComponent('{"type":"long","logicalType":"timestamp-millis"}');
  expect((await convert(`to=avro&schema=${instant}&timeZone=+05:30`, '"1970-01-01 05:30:01"')).hex).toBe('d00f');
});

test.each([
  [{ schema }, 'n,m\n1,2\n', 'this is CSV'],
  [{ schema, batch: 'base64' }, 'AAAAAAEC\n', 'framing=confluent'],
  [{ from: 'protobuf', subject: 'n.proto' }, '{"n":1}', 'this is JSON'],
  [{ from: 'protobuf', subject: 'n.proto' }, hex('4f626a01 00'), 'container file'],
  [{ from: 'avro', batch: 'base64' }, 'T2JqAQQWYXZybw==', 'decode it first'],
  [{ to: 'avro', schema }, hex('504b0304 1400'), 'workbook'],
  [{ to: 'avro', schema: 'int' }, '1', 'as in "int"'],
])('%o with a body of another kind says so', async (options, body, cure) => {
  expect((await refusal(options, body)).detail).toContain(cure);
});

test.each(['[1,23]', '1\n23', '[1,"x",23]', '1\n"x"\n23'])('a batch may end in a bare number: %j', async (body) => {
  const options = { to: 'avro', schema: '"int"', batch: 'hex', mode: 'PERMISSIVE' };
  expect((await convert(options, body)).text).toBe('02\n2e\n');
});

test('a bare number past the limit is not cut to fit', async () => {
  const options = { to: 'avro', schema: '"int"', batch: 'hex' };
  expect(await refusal(options, '1\n1234567\n', { limits: { maxRecordBytes: 4 } })).toMatchObject({
    code: 'limit_exceeded',
    record: 1,
  });
});

function slowClock() {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
  onTestFinished(() => clock.mockRestore());
}

test('a slow pass moves to a thread with no record lost or doubled', async () => {
  const lines = Array.from({ length: 3000 }, (_, n) => `{"n":${n}}\n`).join('');
  slowClock();
  for (const output of [{ framing: 'container' }, { batch: 'delimited' }]) {
    const { bytes } = await convert({ to: 'avro', schema, ...output }, lines);
    expect((await convert({ from: 'avro', schema, ...output }, bytes)).text).toBe(lines);
  }
});

test('an output stays whole when it is the input of a conversion on a thread', async () => {
  const lines = '{"n":1}\n'.repeat(5000);
  const { bytes } = await convert({ from: 'json', schema }, lines);
  slowClock();
  expect((await convert({ from: 'json', schema }, bytes)).text).toBe(lines);
  expect(bytes.toString()).toBe(lines);
});
