// The build rewrites the codec, whereas the other tests here run its source.
import { createFileRegistry, toBinary } from '@bufbuild/protobuf';
import { expect, test } from 'vitest';
import { Random } from '../../bench/support/random.js';
import { LIMIT_CEILINGS } from '../../src/base/limits.js';
import * as source from '../../src/index.js';
import { builtInFile } from '../../src/schema/protobuf/built-in.js';
import { decodeDescriptor } from '../../src/schema/protobuf/read-file.js';
import { serializeProtobufSchema } from '../../src/schema/protobuf/serialize.js';
import { parse } from '../schema/protobuf/support.js';
import { mutate } from '../support/mutate.js';
import { randomAvroSample } from '../support/random-avro.js';
import { randomMessage, randomSchema } from './protobuf/random-schemas.js';

const built: typeof source = await import(new URL('../../dist/index.js', import.meta.url).href);

/** Returns the output, if there is one. */
async function expectAlike(options, input: Buffer) {
  const [expected, actual] = await Promise.all(
    [source, built].map((library) => library.convert(options, input).catch((error) => error.toProblem())),
  );
  const shown = (outcome) => (Buffer.isBuffer(outcome) ? outcome.toString('latin1') : outcome);
  expect(shown(actual), `${JSON.stringify(options)}\n${input.toString('hex')}`).toEqual(shown(expected));
  return Buffer.isBuffer(expected) ? expected : undefined;
}

async function expectAlikeBothWays(format, options, bytes: Buffer, random: Random) {
  const json = await expectAlike({ ...options, from: format, framing: 'raw' }, bytes);
  expect(json).toBeDefined();
  expect(await expectAlike({ ...options, to: format }, json!)).toBeDefined();
  await expectAlike({ ...options, from: format, framing: 'raw' }, mutate(bytes, random));
  await expectAlike({ ...options, to: format }, mutate(json!, random));
}

test('the built codec converts and refuses Avro as its source does', async () => {
  for (let seed = 0; seed < 150; seed++) {
    const { schema, values } = randomAvroSample(seed, 2);
    const random = new Random(seed);
    for (const { bytes } of values)
      await expectAlikeBothWays('avro', { schema, json: random.pick(['plain', 'avro']) }, bytes, random);
  }
});

test('the built codec converts and refuses Protobuf as its source does', async () => {
  const random = new Random(1);
  for (let run = 0; run < 30; run++) {
    const schema = randomSchema(random);
    const descriptor = decodeDescriptor(serializeProtobufSchema(parse(schema)))!;
    const registry = createFileRegistry(descriptor, (path) => builtInFile(path)?.proto);
    const type = registry.getMessage('M0')!;
    for (let count = 0; count < 4; count++) {
      const bytes = Buffer.from(toBinary(type, randomMessage(random, registry, type)));
      await expectAlikeBothWays('protobuf', { schema, message: 'M0' }, bytes, random);
      await expectAlike({ schema, message: 'M0', from: 'protobuf', framing: 'raw', to: 'avro' }, bytes);
    }
  }
});

test.each([
  ['avro', '{"type":"record","name":"R","fields":[{"name":"next","type":["null","R"]}]}'],
  ['protobuf', 'syntax = "proto3"; message R { R next = 1; }'],
] as const)(
  "the highest depth that can be set fits the call stack with the build's frames, for %s",
  async (format, schema) => {
    const { maxDepth } = LIMIT_CEILINGS;
    const json = `${'{"next":'.repeat(maxDepth - 1)}{}${'}'.repeat(maxDepth - 1)}`;
    const converter = built.createConverter({ limits: { maxDepth } });
    const { body } = await converter.convert({ schema, to: format }, { bytes: Buffer.from(json) });
    const printed = await converter.convert({ schema, from: format, framing: 'raw' }, { bytes: body as Buffer });
    expect(String(printed.body).replace('"next":null', '')).toBe(json);
  },
);
