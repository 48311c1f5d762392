import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import protobuf from 'protobufjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WRITE_OPTIONS } from '../../../src/gateway/datasets/options.js';
import { readFolder } from '../../support/avro-files.js';
import { startGateway, type TestGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';

let server: TestGateway;
let client: ReturnType<typeof grpcClient>;
beforeAll(async () => {
  server = await startGateway({ schemas: 'examples/schemas' });
  client = grpcClient(server.grpcAddress, 'DatasetService');
});
afterAll(() => {
  client.close();
  return server.stop();
});

async function files(name: string) {
  await server.gateway.datasets.flush(name);
  return readFolder(join(server.dataDir, 'datasets', name));
}

test('the request has a field for each option of a write', () => {
  const { root } = protobuf.parse(readFileSync('proto/serdegate/v1/dataset.proto', 'utf8'));
  const { dataset, payloads, messages, idempotencyKey, ifMatch, ...options } = root.lookupType('WriteRequest').fields;
  expect(Object.keys(options).sort()).toEqual(Object.keys(WRITE_OPTIONS).sort());
});

test('writes payloads, once for each key, and names a bad one', async () => {
  const payloads = ['{"review_id":"a","rating":1}', '{"review_id":"b","rating":1}'].map((text) => Buffer.from(text));
  const request = { dataset: 'r', subject: 'review', partitionBy: ['rating'], keepPartitionColumns: false, payloads };
  for (const _ of [1, 2])
    expect(await client.call('Write', { ...request, idempotencyKey: 'k' })).toMatchObject({ written: 2 });
  const error = await client.call('Write', { ...request, payloads: [payloads[0], Buffer.from('{}')] }).catch((e) => e);
  expect([error.code, error.metadata.get('serdegate-record')]).toEqual([3, ['1']]);
  expect((await files('r')).flatMap(({ records }) => records)).toEqual([
    { review_id: 'a', comment: null },
    { review_id: 'b', comment: null },
  ]);
});

test('a conversion that also stores does so once for each key', async () => {
  const codec = grpcClient(server.grpcAddress, 'CodecService');
  const payloads = [Buffer.from('{"review_id":"a","rating":1}')];
  const request = { subject: 'review', dataset: 'keyed', idempotencyKey: 'k', payloads };
  expect(await codec.call('ToAvro', request)).toEqual(await codec.call('ToAvro', request));
  const other = { ...request, payloads: [Buffer.from('{"review_id":"b","rating":1}')] };
  await expect(codec.call('ToAvro', other)).rejects.toThrow('used for another request');
  expect((await files('keyed')).flatMap(({ records }) => records)).toHaveLength(1);
  codec.close();
});

test('a stream stores nothing that comes after a failed request', async () => {
  const codec = grpcClient(server.grpcAddress, 'CodecService');
  const stream = codec.stub.ConvertStream().resume();
  const good = { to: 'avro', subject: 'review', payloads: [Buffer.from('{"review_id":"a","rating":1}')] };
  stream.write({ ...good, dataset: 'ordered' });
  stream.write({ ...good, payloads: [...Array(50_000).fill(good.payloads[0]), Buffer.from('{}')] });
  stream.write({ ...good, dataset: 'ordered' });
  expect((await once(stream, 'error'))[0].details).toMatch(/^record 50000/);
  expect((await files('ordered')).flatMap(({ records }) => records)).toHaveLength(1);
  codec.close();
});

test('writes an Any by the registered schema of its type', async () => {
  const user = { type_url: 'type.googleapis.com/example.users.User', value: Buffer.from('120161', 'hex') };
  const messages = [user, { ...user, value: Buffer.alloc(0) }];
  for (const _ of [1, 2]) expect(await client.call('Write', { dataset: 'u', messages })).toMatchObject({ written: 2 });
  expect((await files('u'))[0].records.map(({ username }) => username)).toEqual(['a', '', 'a', '']);
  const mixed = [user, { ...user, type_url: 'x/Other' }];
  await expect(client.call('Write', { dataset: 'u', messages: mixed })).rejects.toThrow('two types');
});

test('describes a dataset, with the options that Spark needs after a rename', async () => {
  for (const name of ['n', 'total']) {
    const schema = `syntax = "proto3"; message M { int64 ${name} = 1; }`;
    await client.call('Write', { dataset: 'renamed', schema, from: 'json', payloads: [Buffer.from(`{"${name}":1}`)] });
  }
  const { sparkDdl, sparkOptions, schema } = await client.call('GetDataset', { dataset: 'renamed' });
  expect(sparkDdl).toBe('total BIGINT, _rescued_data BINARY');
  for (const text of [schema, sparkOptions.avroSchema]) {
    expect(JSON.parse(text).fields[0]).toMatchObject({ name: 'total', aliases: ['n'] });
  }
});

test('a conversion whose output is refused as too large stores nothing', async () => {
  const small = await startGateway({ schemas: 'examples/schemas', maxBlockBytes: 1000 });
  const codec = grpcClient(small.grpcAddress, 'CodecService');
  const payloads = [Buffer.from('{"review_id":"r","rating":1}\n'.repeat(200))];
  const request = { subject: 'review', batch: 'hex', dataset: 'big', payloads };
  await expect(codec.call('ToAvro', request)).rejects.toThrow('maxBlockBytes');
  expect((await small.fetch('/v1/datasets/big/records')).status).toBe(404);
  codec.close();
  await small.stop();
});
