import { describe, expect, test } from 'vitest';
import { GatewayError } from '../../../src/base/errors.js';
import { packPayloads, unpackPayloads } from '../../../src/pipeline/split/payloads.js';
import { convert, converterWith, hex, lookup, optionsOf, record, refusal } from './support.js';

const N = record('N', { n: 'int' });
const detail = (text) => ({ detail: expect.stringContaining(text) });

describe('one message', () => {
  test.each([
    ['to=avro&subject=n&version=1', '{"n":1}', '0000000001 02'],
    ['to=avro&subject=n', '{"n":1}', '0000000002 02 0278'],
    ['to=avro&id=1&framing=raw', '{"n":1}', '02'],
    [`to=avro&schema=${N}`, '{"n":1}', '02'],
    ['to=avro&schema="int"&framing=single-object', '1', 'c301 8f5c393f1ad57572 02'],
    ['to=avro&subject=blob', '"AQI="', '0000000004 0102'],
    ['to=protobuf&message=p.N', '{"n":1}', '0000000006 00 0801'],
    ['to=protobuf&id=7&message=A', '{"n":1}', '0000000007 00 0801'],
    ['to=protobuf&id=7&message=B', '{"b":1}', '0000000007 0202 0801'],
    ['to=protobuf&id=7&message=B.C', '{"c":1}', '0000000007 040200 0801'],
  ])('%s', async (query, json, bytes) => {
    expect((await convert(query, json)).bytes).toEqual(hex(bytes));
  });

  test.each([
    ['', '0000000001 02', '{"n":1}'],
    ['from=avro&subject=n', '0000000001 02', '{"n":1}'],
    ['toSubject=n', '0000000001 02', '{"n":1,"s":"x"}'],
    ['from=avro&id=1&framing=raw', '02', '{"n":1}'],
    [`from=avro&schema=${N}`, '00', '{"n":0}'],
    [`schema=${N}&framing=confluent`, '00000000ff 02', '{"n":1}'],
    ['from=avro&schema="int"', 'c301 8f5c393f1ad57572 02', '1'],
    ['', 'c301 c70345637248018f 0468 69', '"hi"'],
    ['', '0000000004 0102', '"AQI="'],
    ['', '0000000007 00 0801', '{"n":1}'],
    ['', '0000000006 0801', '{"n":1}'],
    ['message=B', '0000000007 0801', '{"b":1}'],
    ['', '0000000007 0200 0801', '{"n":1}'],
    ['subject=ab.proto', '0000000007 0202 0801', '{"b":1}'],
    ['', '0000000007 040200 0801', '{"c":1}'],
    ['from=protobuf&subject=n.proto', '0801', '{"n":1}'],
    ['subject=n.proto', '0801', '{"n":1}'],
    ['from=protobuf&subject=n.proto', '', '{}'],
    ['subject=n.proto', '2200 0801', '{"n":1}'],
  ])('reads %s %s', async (query, bytes, json) => {
    expect(await convert(query, hex(bytes))).toMatchObject({ text: json, contentType: 'application/json' });
  });

  test.each([
    ['to=avro', '0000000006 00 0801', '02'],
    ['to=avro&toSubject=n', '0000000006 00 0801', '0000000002 02 0278'],
    ['to=protobuf', '0000000001 02', '0801'],
    ['to=protobuf&toSubject=n.proto', '0000000001 02', '0000000006 00 0801'],
    ['to=avro&toFraming=raw', '0000000001 02', '02'],
    ['from=avro&to=avro&id=1&framing=raw', '02', '0000000001 02'],
  ])('binary to binary: %s', async (query, input, output) => {
    expect((await convert(query, hex(input))).bytes).toEqual(hex(output));
  });

  test('reads messages with and without indexes in one batch', async () => {
    const batch = hex('07 0000000006 0801 08 0000000006 00 0802 07 0000000006 0803');
    expect((await convert('batch=delimited', batch)).text).toBe('{"n":1}\n{"n":2}\n{"n":3}\n');
  });

  test('counts a Protobuf record that holds more than its Avro form', async () => {
    expect(await convert('to=avro', hex('0000000006 00 0801 1001'))).toMatchObject({ hex: '02', lossy: 1 });
  });

  test("keeps a JSON Schema message's numbers as they are, or reads it into a schema", async () => {
    const message = (json) => Buffer.concat([hex('0000000005'), Buffer.from(json)]);
    expect((await convert('', message('{"n":\n9007199254740993}'))).text).toBe('{"n": 9007199254740993}');
    expect((await convert('to=avro&toSubject=n', message('{"n":1}'))).hex).toBe('0000000002020278');
    expect((await convert('to=avro&from=json&subject=n', message('{"n":1}'))).hex).toBe('0000000002020278');
    expect(await refusal('', message('{"n"'))).toMatchObject({ code: 'truncated_input' });
  });

  test.each([
    ['from=avro&subject=n', '02', 'bad_framing', 'framing=raw'],
    ['from=avro', '', 'bad_framing', 'empty'],
    ['from=avro', '000000', 'truncated_input', 'framing alone'],
    ['from=avro', '0000000003 086162', 'truncated_input', ''],
    ['from=avro', '0000000001 0202', 'trailing_bytes', ''],
    ['from=avro', '0000000063 02', 'schema_not_found', ''],
    ['from=avro', '0000000006 00', 'schema_mismatch', 'from_protobuf'],
    ['from=avro&subject=text', '0000000001 02', 'schema_mismatch', 'not a version'],
    ['from=avro&subject=nope', '0000000001 02', 'subject_not_found', ''],
    ['id=2', '0000000001 02', 'schema_mismatch', 'id=2'],
    ['', '0000000007', 'bad_framing', 'indexes'],
    ['', '0000000007 0801', 'bad_framing', 'set `message`'],
    ['', '0000000007 0208', 'message_not_found', ''],
    ['message=B', '0000000007 00 0801', 'schema_mismatch', 'name A'],
    [`from=avro&schema=${N}`, '0000000001 02', 'trailing_bytes', 'framing=confluent'],
    ['from=avro', '06 0000000001 02', 'bad_framing', 'batch=delimited'],
    ['from=protobuf&id=6', '4f626a01 00', 'malformed_binary', 'container file'],
    ['from=avro', Buffer.from('AAAAAAEC\n').toString('hex'), 'bad_framing', 'batch=base64'],
    ['from=avro', Buffer.from('000000000102').toString('hex'), 'bad_framing', 'batch=hex'],
    ['from=avro', Buffer.from('{"n":1}').toString('hex'), 'bad_framing', 'this is JSON'],
  ])('refuses %s %s', async (query, bytes, code, hint) => {
    expect(await refusal(query, hex(bytes))).toMatchObject({ code, ...detail(hint) });
  });

  test.each([
    ['to=avro', 'no schema is named'],
    [`to=avro&subject=n&schema=${N}`, 'give one'],
    ['to=avro&version=1', 'needs its subject'],
    [`to=avro&schema=${N}&framing=confluent`, 'registered'],
    ['to=protobuf&id=6&framing=container', 'is for Avro'],
    ['to=avro&id=1&framing=raw&compression=xz', 'container'],
    ['to=avro&id=6', 'to_protobuf'],
    ['to=avro&subject=doc&framing=confluent', 'needs the id'],
    ['to=avro&id=1&dataset=d', 'gateway'],
  ])('refuses the options %s', async (query, hint) => {
    expect(await refusal(query, '{"n":1}')).toMatchObject(detail(hint));
  });
});

describe('batches of messages', () => {
  const mixed = hex('06 0000000001 02  08 0000000006 00 0804  07 0000000004 0102  06 0000000001 06');
  const lines = '{"n":1}\n{"n":4}\n"AQI="\n{"n":3}\n';

  test.each([undefined, 1, 7])('ids may differ (in chunks of %s)', async (chunk) => {
    expect(await convert('batch=delimited', mixed, { chunk })).toMatchObject({ text: lines, records: 4 });
  });

  test.each([
    ['delimited', hex('06 0000000001 02 06 0000000001 04').toString('latin1')],
    ['base64', 'AAAAAAEC\nAAAAAAEE\n'],
    ['hex', '000000000102\n000000000104\n'],
  ])('%s is written and read', async (batch, expected) => {
    const { bytes } = await convert(`to=avro&id=1&batch=${batch}`, '[{"n":1},{"n":2}]');
    expect(bytes.toString('latin1')).toBe(expected);
    expect((await convert(`batch=${batch}`, bytes)).text).toBe('{"n":1}\n{"n":2}\n');
  });

  test('lines may be as people paste them', async () => {
    expect((await convert('batch=base64', '\ufeff\r\n AAAAAAEC \r\n\r\nAAAAAAT7_w')).text).toBe('{"n":1}\n"+/8="\n');
    expect((await convert('batch=hex', '0x00000000010A\n00 00 00 00 01 02')).text).toBe('{"n":5}\n{"n":1}\n');
  });

  test('an empty raw Protobuf message survives as an empty line', async () => {
    const { bytes } = await convert('to=protobuf&id=6&framing=raw&batch=hex', '[{},{"n":1},{}]');
    expect((await convert('from=protobuf&id=6&batch=hex', bytes)).text).toBe('{}\n{"n":1}\n{}\n');
  });

  test('a bad message fails the batch, or is passed over and counted', async () => {
    const body = 'AAAAAAEC\nnot base64!\nAAAAAGMC\nAAAAAAE=\ne30=\nAAAAAGMC\nAAAAAAEE';
    expect(await refusal('batch=base64', body)).toMatchObject({ code: 'malformed_binary', record: 1 });
    expect(await convert('batch=base64&mode=permissive', body)).toMatchObject({
      text: `{"n":1}\n${'null\n'.repeat(5)}{"n":2}\n`,
      records: 2,
      rejected: 5,
    });
    expect((await convert('batch=base64&mode=permissive&to=avro', body)).text).toBe('AAAAAAEC\nAAAAAAEE\n');
  });

  test('many messages, most of them bad, keep their order', async () => {
    const body = `${'AAAAAGMC\n!\n'.repeat(5000)}AAAAAAEC\n`.repeat(2);
    const { text, rejected } = await convert('batch=base64&mode=permissive', body);
    expect(rejected).toBe(20_000);
    expect(text === `${'null\n'.repeat(10_000)}{"n":1}\n`.repeat(2)).toBe(true);
  });

  test('a cut batch names the message, and a huge length is refused at once', async () => {
    expect(await refusal('batch=delimited&mode=permissive', mixed.subarray(0, -1))).toMatchObject({
      code: 'truncated_input',
      record: 3,
      offset: 24,
    });
    const huge = Buffer.concat([hex('ffffffff0f'), Buffer.alloc(2_000_000)]);
    expect(await refusal('from=avro&batch=delimited', huge)).toMatchObject(detail('maxRecordBytes'));
  });

  test('a registry outage is no bad record', async () => {
    const registry = { ...lookup, byId: () => Promise.reject(new GatewayError('registry_unavailable', 'down')) };
    expect(await refusal('batch=delimited&mode=permissive', mixed, { registry })).toMatchObject({
      code: 'registry_unavailable',
    });
  });
});

describe('lists of payloads', () => {
  async function run(query, list) {
    const result = await converterWith().convertPayloads(optionsOf(query), packPayloads(list));
    return { ...result, payloads: unpackPayloads(result.payloads) };
  }
  const texts = (...values) => values.map((value) => Buffer.from(value));

  test('give one output each', async () => {
    const { payloads } = await run('to=avro&id=1', texts('{"n":1}', '\ufeff{"n":2}\n'));
    expect(payloads).toEqual([hex('000000000102'), hex('000000000104')]);
    expect((await run('from=avro', payloads)).payloads.map(String)).toEqual(['{"n":1}', '{"n":2}']);
    expect((await run('to=avro&id=1&framing=raw', texts('{"n":1}'))).payloads).toEqual([hex('02')]);
    expect((await run('from=avro', [])).payloads).toEqual([]);
  });

  test('keep the place of a rejected one', async () => {
    const input = texts('{"n":1}', '{"n":"x"}', '{"n":3}');
    await expect(run('to=avro&id=1', input)).rejects.toMatchObject({ record: 1, path: 'n', offset: 5 });
    expect(await run('to=avro&id=1&framing=raw&mode=permissive', input)).toMatchObject({
      payloads: [hex('02'), hex(''), hex('06')],
      problems: [{ record: 1, code: 'type_mismatch' }],
    });
  });

  test('stay in order across threads', async () => {
    const input = Array.from({ length: 3000 }, (_, i) => Buffer.from(JSON.stringify(String(i).padEnd(700, '.'))));
    const { payloads } = await run('to=avro&subject=text', input);
    expect(Buffer.concat((await run('', payloads)).payloads).equals(Buffer.concat(input))).toBe(true);
  });

  test('are whole bodies when they are batches or files', async () => {
    const { payloads, records } = await run('to=avro&id=1&framing=container', texts('[{"n":1},{"n":2}]', '{"n":3}'));
    expect(records).toBe(3);
    expect((await run('from=avro', payloads)).payloads.map(String)).toEqual(['{"n":1}\n{"n":2}\n', '{"n":3}\n']);
  });
});

test('messages of several schemas are written raw only when that is asked for', async () => {
  const lines = '000000000102\n0000000002020278\n';
  expect(await refusal('to=protobuf&batch=hex', lines)).toMatchObject({
    code: 'invalid_option',
    detail: expect.stringContaining('toSubject'),
  });
  expect((await convert('to=protobuf&batch=hex&toFraming=raw', lines)).text).toBe('0801\n0801120178\n');
});
