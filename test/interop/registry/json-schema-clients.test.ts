import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { requirePackage } from '../support/packages.js';
import { runPython } from '../support/python.js';

const order = (properties) =>
  JSON.stringify({ title: 'Order', type: 'object', properties, required: ['id'], additionalProperties: false });
const VERSIONS = [
  { schema: order({ id: { type: 'integer' } }), value: { id: 1 } },
  { schema: order({ id: { type: 'integer' }, note: { type: 'string' } }), value: { id: 2, note: 'é' } },
];

async function python(url: string) {
  const call = (request) => runPython(join(import.meta.dirname, 'json_schema_client.py'), { url, ...request });
  return {
    write: async (schema, value) => Buffer.from(await call({ schema, value }), 'hex'),
    read: (message: Buffer) => call({ message: message.toString('hex') }),
  };
}

async function javascript(url: string) {
  const { SchemaRegistryClient, JsonSerializer, JsonDeserializer, SerdeType } =
    await requirePackage('@confluentinc/schemaregistry');
  // A new client each time, so that nothing comes from its cache.
  const connect = () => new SchemaRegistryClient({ baseURLs: [url] });
  return {
    async write(schema, value) {
      await connect().register('orders-value', { schemaType: 'JSON', schema });
      return new JsonSerializer(connect(), SerdeType.VALUE, { useLatestVersion: true, validate: true }).serialize(
        'orders',
        value,
      );
    },
    read: (message: Buffer) =>
      new JsonDeserializer(connect(), SerdeType.VALUE, { validate: true }).deserialize('orders', message),
  };
}

test.each([
  ['Python', python],
  ['JavaScript', javascript],
])("Confluent's %s JSON Schema serializers work both ways, through an evolution", async (_language, clientAt) => {
  const gateway = await startGateway();
  onTestFinished(() => gateway.stop());
  const client = await clientAt(gateway.url);
  for (const { schema, value } of VERSIONS) {
    const theirs = await client.write(schema, value);
    expect(await (await gateway.fetch('/v1/convert', { body: theirs })).json()).toEqual(value);
    expect((await gateway.fetch('/v1/datasets/orders/records', { body: theirs })).ok).toBe(true);
    const reply = await gateway.fetch('/v1/convert?subject=orders-value&to=json&framing=confluent', { json: value });
    const ours = Buffer.from(await reply.arrayBuffer());
    expect(ours.subarray(0, 5)).toEqual(theirs.subarray(0, 5));
    expect(await client.read(ours)).toEqual(value);
  }
  expect(await (await gateway.fetch('/subjects/orders-value/versions')).json()).toEqual([1, 2]);
  const rows = await (await gateway.fetch('/v1/datasets/orders/records')).text();
  expect(rows).toBe('{"id":1,"_extra":null,"note":null}\n{"id":2,"_extra":null,"note":"é"}\n');
  await expect(client.write(order({ id: { type: 'string' } }), { id: 'x' })).rejects.toThrow(/incompatible/i);
});
