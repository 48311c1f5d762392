import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { resolveBody } from '../../../src/gateway/convert/resolve.js';
import { inferSchema } from '../../../src/gateway/datasets/infer-schema.js';
import { runCli, startGateway } from '../../support/gateway.js';
import { converted, folderWith, readLines } from '../../support/scan.js';

async function infer(text, options = {}) {
  const input = await resolveBody({ bytes: Buffer.from(text) }, options, 'infer', DEFAULT_LIMITS);
  const { schema } = await inferSchema(input, options, DEFAULT_LIMITS);
  return { schema, from: input.format.codec };
}
const typesOf = async (text, options?) =>
  Object.fromEntries(
    JSON.parse((await infer(text, options))!.schema).fields.map(({ name, type }) => [name, type.logicalType ?? type]),
  );
const readBack = async (text) => String(await converted(await infer(text), text));

test('JSON keeps every value, by all of its rows', async () => {
  const first =
    '{"id":9007199254740993,"n":1,"big":"1","zip":"007","day":"2026-03-01","at":"2026-03-01T10:00:00Z","who":{"tags":[1,"a"]},"late":null}\n';
  const last =
    '{"id":1,"n":0.5,"big":"2","zip":"7","day":"2026-03-02","at":"2026-03-01T10:00:00.120Z","who":{"tags":[]},"late":true}\n';
  const text = first.repeat(5000) + last;
  expect(await typesOf(text)).toMatchObject({
    id: 'long',
    n: 'double',
    zip: 'string',
    day: 'date',
    at: 'string',
    late: ['null', 'boolean'],
  });
  expect(await readBack(text)).toBe(text);
});

test('numbers that a double would round are decimals', async () => {
  const text = '[{"a":9007199254740993,"b":18446744073709551616,"c":1e400},{"a":0.5,"b":1,"c":1}]';
  expect(await typesOf(text)).toEqual({ a: 'decimal', b: 'decimal', c: 'big-decimal' });
  expect(await readBack(text)).toMatch('{"a":"9007199254740993.0","b":"18446744073709551616",');
});

test('odd keys get legal names, and many keys make a map', async () => {
  const counts = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`k${index}`, index]));
  const text = JSON.stringify({ 'Price ($)': 1, price: 2, counts }, undefined, 2);
  expect(await typesOf(text)).toEqual({ Price_2: 'long', price: 'long', counts: { type: 'map', values: 'long' } });
  expect(JSON.parse(await readBack(text))).toEqual({ Price_2: 1, price: 2, counts });
});

test('CSV is typed only where that changes nothing', async () => {
  const text =
    'Export\n\nZip Code;amount;day;vague;ok;at;phone;mixed\n007;1.234,5;14.03.2026;03/04/2026;TRUE;2026-03-01 10:00;+4712;1\n' +
    '120;;04.03.2026;04/04/2026;false;2026-03-01 11:00;123;true\n';
  expect(await readBack(text)).toBe(
    '{"Zip_Code":"007","amount":1234.5,"day":"2026-03-14","vague":"03/04/2026","ok":true,"at":"2026-03-01T10:00:00.000000","phone":"+4712","mixed":"1"}\n' +
      '{"Zip_Code":"120","amount":null,"day":"2026-03-04","vague":"04/04/2026","ok":false,"at":"2026-03-01T11:00:00.000000","phone":"123","mixed":"true"}\n',
  );
});

test('a header is not taken for a title', async () => {
  expect(await readBack('tags\na|b\nc|d\n')).toBe('{"tags":"a|b"}\n{"tags":"c|d"}\n');
  await expect(infer('id,name\n1,a,b,c,d\n2,a,b,c,d\n')).rejects.toThrow(/line 2: the row has 5 cells/);
});

test('the record takes its name and namespace', async () => {
  const { schema } = (await infer('{"a":{"b":1}}', { recordName: 'Stay', recordNamespace: 'com.x' }))!;
  expect(JSON.parse(schema)).toMatchObject({ name: 'Stay', namespace: 'com.x', fields: [{ type: { name: 'A' } }] });
});

test.each([
  ['{"a":1}\n{"a":}\n', { code: 'malformed_json', record: 1 }],
  ['[1]', { code: 'type_mismatch', record: 0 }],
  ['a,b\n1,2\n3\n', { code: 'malformed_csv', detail: expect.stringContaining('line 3') }],
  ['1,2\n3,4\n', { code: 'malformed_csv' }],
  ['', { code: 'invalid_value' }],
  [`{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`, { code: 'limit_exceeded' }],
])('bad input %# is refused', async (text, error) => {
  await expect(infer(text)).rejects.toMatchObject(error);
});

test('inferSchema declares a dataset, whose schema then holds', async () => {
  const gateway = await startGateway({});
  const write = (body) =>
    gateway.fetch('/v1/datasets/d/records?inferSchema=true', {
      method: 'POST',
      body,
      headers: { 'content-type': 'text/csv' },
    });
  expect(await (await write('zip code,n\n007,1\n')).json()).toEqual({ written: 1, rejected: 0 });
  expect((await write('zip code,n\n120,2\n')).status).toBe(200);
  expect(await (await gateway.fetch('/v1/datasets/d/records?to=csv')).text()).toBe('zip_code,n\n007,1\n120,2\n');
  const asCurl = { 'content-type': 'application/x-www-form-urlencoded' };
  const post = (path, body) => gateway.fetch(`/v1/datasets/${path}`, { method: 'POST', body, headers: asCurl });
  expect((await post('d/records', '{"zip_code":"1","n":3}')).status).toBe(200);
  expect((await post('other/records', '{"n":3}')).status).toBe(404);
  await post(
    'spaced/records?inferSchema=true&partitionBy=year(Check In) AS y,Zip Code',
    'Check In,Zip Code\n2026-03-01,007',
  );
  const { partitions } = await (await gateway.fetch('/v1/datasets/spaced')).json();
  expect(partitions).toMatchObject([{ path: 'y=2026/Zip_Code=007' }]);
  await gateway.stop();
});

test("write infers a schema, and keeps the folder's types where they clash", async () => {
  const out = `${await folderWith({})}/out`;
  const write = (input) => runCli(['write', '--out', out, '--save-mode', 'append'], { input });
  expect(write('zip,Net Price\n007,"1,099.50"\n')).toMatchObject({ status: 0 });
  expect(write('zip,Net Price\n120,3\n121,\n')).toMatchObject({ status: 0 });
  expect(write('zip,Net Price\n122,free\n')).toMatchObject({ status: 1, stderr: expect.stringContaining('Net_Price') });
  expect(write('zip,Net Price\n123,4\n124,007\n')).toMatchObject({ status: 1 });
  expect(write('zip,Net Price\n123,9007199254740993\n')).toMatchObject({ status: 1 });
  expect((await readLines(out, { filter: "zip != '121' OR `net price` IS NULL" })).sort()).toEqual([
    '{"zip":"007","Net_Price":1099.5}',
    '{"zip":"120","Net_Price":3}',
    '{"zip":"121","Net_Price":null}',
  ]);
});

test('names in other scripts keep their letters', async () => {
  expect(await readBack('名前,住所,Цена (₽),Größe,Café\na,b,1,2,3\n')).toBe(
    '{"名前":"a","住所":"b","Цена":1,"Größe":2,"Cafe":3}\n',
  );
});

test.each([
  ['Artikel;Preis, EUR\nA;1,50\nB;2,75\n', 'set sep'],
  ['Shop,Acme\n\nsku,qty\nA,2\nB,3\n', 'skipRows=2'],
  ['2001,Bob\n2002,Al\n2003,Cy\n', 'could be a record'],
  ['{"n":-Infinity}', 'no bare Infinity'],
  ['[{"n":NaN}]', 'no bare NaN'],
])('%j has two readings or none, and is refused', async (text, cure) => {
  await expect(infer(text)).rejects.toThrow(cure);
});

test('a later write to an inferred dataset is refused when it would change a value', async () => {
  const server = await startGateway();
  onTestFinished(server.stop);
  const write = (body, query = '') => server.fetch(`/v1/datasets/d/records?inferSchema=true&${query}`, { body });
  await write('zip,rate,at\n90210,0.5,2026-01-01T00:00:00.123Z\n');
  const at = '2026-01-01T00:00:00.5Z';
  for (const [body, path] of [
    [`zip,rate,at\n00701,1,${at}`, 'zip'],
    [`zip,rate,at\n+4712345678,1,${at}`, 'zip'],
    [`zip,rate,at\n1,007,${at}`, 'rate'],
    [`zip,rate,at\n1,9007199254740993,${at}`, 'rate'],
    [`{"zip":"00701","rate":1,"at":"${at}"}`, 'zip'],
    [`{"zip":1,"rate":9007199254740993,"at":"${at}"}`, 'rate'],
    [`{"zip":1,"rate":0.12345678901234567891,"at":"${at}"}`, 'rate'],
    ['{"zip":1,"rate":1,"at":"2026-01-01T00:00:00.123456789Z"}', 'at'],
    ['{"zip":1,"rate":1,"at":1772359200}', 'at'],
  ]) {
    const reply = await write(body);
    expect({ status: reply.status, ...(await reply.json()) }, body).toMatchObject({ status: 422, path });
  }
  expect(await (await write(`zip,rate,at\n701,0.10,${at}`)).json()).toEqual({ written: 1, rejected: 0 });
});
