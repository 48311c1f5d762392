import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../../registry/support.js';
import { startGateway } from '../../support/gateway.js';
import { run } from '../support/install.js';
import { packageFolder, requirePackage } from '../support/packages.js';
import { protocPath, runPython } from '../support/python.js';
import { gatewayCodec } from './fixtures.js';

const MAP = 'map<string, int32> m = 1;';
const NESTED = 'message A { int32 a = 1; } message B { int32 b = 1; }';
const FILE = `syntax = "proto3"; message Before { ${NESTED} ${MAP} } message After { ${MAP} ${NESTED} }`;
const NAMES = ['Before.A', 'Before.B', 'After.A', 'After.B'];
const recordFor = (name) => ({ [name.at(-1).toLowerCase()]: 1 });

const WRITE = `import json, sys
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import symbol_database
job = json.load(sys.stdin)
sys.path.insert(0, job["folder"])
import maps_pb2
def write(name, value):
    kind = symbol_database.Default().GetSymbol(name)
    serialize = ProtobufSerializer(kind, SchemaRegistryClient({"url": job["url"]}))
    return serialize(kind(**value), SerializationContext("maps", MessageField.VALUE)).hex()
print(json.dumps([write(*pair) for pair in job["values"]]))`;

async function writeInJavaScript(url, folder) {
  const { SchemaRegistryClient, ProtobufSerializer, SerdeType } = await requirePackage('@confluentinc/schemaregistry');
  const require = createRequire(join(await packageFolder('@confluentinc/schemaregistry'), 'package.json'));
  const { create, createFileRegistry, fromBinary } = require('@bufbuild/protobuf');
  const { FileDescriptorSetSchema } = require('@bufbuild/protobuf/wkt');
  const types = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(join(folder, 'set.bin'))));
  const client = new SchemaRegistryClient({ baseURLs: [url] });
  const serializer = new ProtobufSerializer(client, SerdeType.VALUE, { autoRegisterSchemas: true });
  const messages: string[] = [];
  for (const name of NAMES) {
    serializer.registry.add(types.getMessage(name));
    messages.push(
      (await serializer.serialize('maps', create(types.getMessage(name), recordFor(name)))).toString('hex'),
    );
  }
  return messages;
}

test('Python and JavaScript give one index to two messages after a map, and only that index is refused', async () => {
  const folder = tempFolder({ 'maps.proto': FILE });
  await run(await protocPath(), ['-I.', '--python_out=.', '-oset.bin', 'maps.proto'], { cwd: folder });
  const gateway = await startGateway();
  onTestFinished(() => gateway.stop());
  const values = NAMES.map((name) => [name, recordFor(name)]);
  const python = await runPython<string[]>(WRITE, { url: gateway.url, folder, values });
  const javaScript = await writeInJavaScript(gateway.url, folder);
  expect(python[2]).toBe(javaScript[3]);

  const { decode } = gatewayCodec(gateway);
  const read = (messages) => Promise.all(messages.map((hex) => decode(hex).catch(({ message }) => message)));
  const refused = expect.stringContaining('ambiguous_value');
  expect(await read(python)).toEqual([{ a: 1 }, { b: 1 }, refused, { b: 1 }]);
  expect(await read(javaScript)).toEqual([{ a: 1 }, { b: 1 }, { a: 1 }, refused]);
});
