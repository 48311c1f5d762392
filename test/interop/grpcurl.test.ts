import { afterAll, beforeAll, expect, test } from 'vitest';
import { fullNameOf } from '../../src/grpc/rpc.js';
import { SERVICES } from '../../src/grpc/services/all.js';
import { spawnGateway } from '../support/gateway.js';
import { run } from './support/install.js';
import { grpcurlPath } from './support/programs.js';

let gateway: Awaited<ReturnType<typeof spawnGateway>>;
let program: string;
beforeAll(async () => {
  program = await grpcurlPath();
  gateway = await spawnGateway(['--schemas', 'examples/schemas', '--api-key', 'the-key']);
});
afterAll(() => gateway.stop());

const grpcurl = (flags: string[], ...words: string[]) =>
  run(program, ['-plaintext', '-H', 'authorization: Bearer the-key', ...flags, gateway.grpcAddress, ...words]);
const call = (method: string, ...requests: object[]) =>
  grpcurl(['-d', requests.map((request) => JSON.stringify(request)).join('\n')], `serdegate.v1.CodecService/${method}`);

test('reflection lists and describes every service, with no files', async () => {
  const names = [...SERVICES.map(fullNameOf), 'grpc.health.v1.Health'].sort();
  expect((await grpcurl([], 'list')).trim().split('\n')).toEqual(names);
  const described = await grpcurl([], 'describe');
  for (const method of SERVICES.flatMap(({ rpcs }) => Object.keys(rpcs)))
    expect(described).toContain(`rpc ${method} (`);
  expect(await grpcurl([], 'describe', 'serdegate.v1.ConvertRequest')).toContain('string to_subject = 15;');
  expect(JSON.parse(await grpcurl([], 'grpc.health.v1.Health/Check'))).toEqual({ status: 'SERVING' });
});

test('reflection needs the key too', async () => {
  await expect(run(program, ['-plaintext', gateway.grpcAddress, 'list'])).rejects.toThrow('Unauthenticated');
});

test.each([
  ['Avro', 'review', '{"review_id":"r1","rating":5,"comment":null}'],
  ['Protobuf', 'user.proto', '{"id":"18446744073709551615"}'],
])('a record goes to %s and back', async (format, subject, json) => {
  const { payloads } = JSON.parse(await call(`To${format}`, { subject, payloads: [btoa(json)] }));
  expect(JSON.parse(await call(`From${format}`, { payloads }))).toEqual({ payloads: [btoa(json)], records: 1 });
});

test('a stream answers each request', async () => {
  const requests = ['1', '2'].map((json) => ({ to: 'avro', schema: '"int"', payloads: [btoa(json)] }));
  expect(await call('ConvertStream', ...requests)).toMatch(/"Ag==".*"BA=="/s);
});

test('a long bad value comes back as a short error with its path', async () => {
  const payloads = [btoa(JSON.stringify({ review_id: 'r1', rating: 'x'.repeat(60_000) }))];
  await expect(call('ToAvro', { subject: 'review', payloads })).rejects.toThrow(/InvalidArgument.*record 0: rating: /s);
});
