import { status } from '@grpc/grpc-js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { INVOICE, MONEY } from '../../http/registry/client.js';
import { record } from '../../registry/support.js';
import { startGateway } from '../../support/gateway.js';
import { grpcClient } from '../../support/grpc.js';

let gateway;
let client;
beforeAll(async () => {
  gateway = await startGateway();
  client = grpcClient(gateway.grpcAddress, 'SchemaService');
});
afterAll(() => {
  client.close();
  return gateway.stop();
});

test('registers and fetches a schema with a reference', async () => {
  const name = 'acme/money.proto';
  await client.call('RegisterSchema', { subject: name, schema: MONEY, schemaType: 'protobuf' });
  const request = {
    subject: 'invoice',
    schema: INVOICE,
    schemaType: 'PROTOBUF',
    references: [{ name, subject: name }],
  };
  const { id, version } = await client.call('RegisterSchema', request);
  const found = await client.call('GetSchema', { subject: 'invoice' });
  expect(found).toMatchObject({ id, version, schemaType: 'PROTOBUF', references: [{ name, version: 1 }] });
  expect((await client.call('GetSchema', { id })).schema).toBe(found.schema);
  expect((await client.call('GetSchema', { id, format: 'serialized' })).schema).toMatch(/^[\w+/=]+$/);
});

test('checks and refuses as the HTTP API does', async () => {
  await client.call('RegisterSchema', { subject: 'r', schema: record('R', { a: 'int' }) });
  const changed = { subject: 'r', schema: record('R', { a: 'string' }) };
  expect((await client.call('CheckCompatibility', changed)).messages[0]).toContain('version 1 at a');
  expect(await client.call('CheckCompatibility', { ...changed, subject: 'new' })).toMatchObject({ isCompatible: true });
  await expect(client.call('RegisterSchema', changed)).rejects.toThrow(/incompatible/);
  await expect(client.call('RegisterSchema', {})).rejects.toMatchObject({ code: status.INVALID_ARGUMENT });
  await expect(client.call('GetSchema', {})).rejects.toMatchObject({ code: status.INVALID_ARGUMENT });
  await expect(client.call('GetSchema', { id: -5 })).rejects.toMatchObject({ code: status.NOT_FOUND });
});
