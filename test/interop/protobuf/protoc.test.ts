import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createFileRegistry, fromBinary, toJson } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Random } from '../../../bench/support/random.js';
import { BUILT_IN_TEXTS } from '../../../src/schema/protobuf/built-in-texts.js';
import { descriptorSetSource } from '../../../src/schema/protobuf/descriptor-set.js';
import { parseProtobufSchema } from '../../../src/schema/protobuf/schema.js';
import { serializeProtobufSchema } from '../../../src/schema/protobuf/serialize.js';
import { printProtobufSchema } from '../../../src/schema/protobuf/text/print-file.js';
import { IMPORTS, INVALID, VALID } from '../../schema/protobuf/cases.js';
import { EDITION, PROTO2, PROTO3, parse } from '../../schema/protobuf/support.js';
import { run } from '../support/install.js';
import { protocPath, runPython } from '../support/python.js';
import { corpusEntries, sourceFromFolder } from './support.js';

const folder = mkdtempSync(join(tmpdir(), 'serdegate-protoc-'));
let protoc;

beforeAll(async () => {
  protoc = await protocPath();
  for (const [name, text] of Object.entries(IMPORTS)) writeFileSync(join(folder, name), text);
});
afterAll(() => rmSync(folder, { recursive: true }));

async function compile(text, importRoot = folder) {
  const output = join(folder, 'set.bin');
  writeFileSync(join(folder, 'default'), text);
  await run(protoc, [
    `-I${folder}`,
    `-I${importRoot}`,
    '--include_imports',
    '--retain_options',
    `-o${output}`,
    'default',
  ]);
  return readFileSync(output);
}

/** A descriptor as JSON with its custom options, less what carries no meaning. */
function comparable(file, registry) {
  return JSON.parse(JSON.stringify(toJson(FileDescriptorProtoSchema, file, { registry })), (key, value) => {
    if (key === 'options' && Object.keys(value).length === 0) return undefined;
    // We put map entries last.
    if (key === 'nestedType') return value.toSorted((a, b) => +!!a.options?.mapEntry - +!!b.options?.mapEntry);
    const round = { TYPE_FLOAT: Math.fround, TYPE_DOUBLE: Number }[value?.type];
    const finite = round && /\d/.test(value.defaultValue ?? '');
    return finite ? { ...value, defaultValue: round(Number(value.defaultValue)) } : value;
  });
}

async function expectProtocsDescriptor(schema, text, importRoot?) {
  const bytes = await compile(text, importRoot);
  const set = fromBinary(FileDescriptorSetSchema, bytes);
  const registry = createFileRegistry(set);
  const expected = comparable(set.file.at(-1), registry);
  const ours = fromBinary(FileDescriptorProtoSchema, Buffer.from(serializeProtobufSchema(schema), 'base64'));
  expect(comparable(ours, registry)).toEqual(expected);

  const fromDescriptors = parseProtobufSchema(descriptorSetSource(bytes)!);
  for (const printed of new Set([schema, fromDescriptors].map((each) => printProtobufSchema(each)))) {
    // protoc refuses a map entry that is spelled out.
    if (printed.includes('map_entry')) continue;
    const reprinted = fromBinary(FileDescriptorSetSchema, await compile(printed, importRoot));
    expect(comparable(reprinted.file.at(-1), registry)).toEqual(expected);
  }
  await compile(printProtobufSchema(schema, { normalize: true }), importRoot);
}

describe('protoc refuses what we refuse', () => {
  test.each(INVALID)('%j', async (text) => {
    await expect(compile(text)).rejects.toThrow(/(default|\.proto):/);
  });
});

describe('our descriptors, and those of our printed text, are those of protoc', () => {
  test.each(VALID)('%j', (text) => expectProtocsDescriptor(parse(text, IMPORTS), text));

  test.each(corpusEntries('proto'))('$file', ({ file, importRoot }) => {
    const source = sourceFromFolder(importRoot, file);
    return expectProtocsDescriptor(parseProtobufSchema(source), source.text, importRoot);
  });
});

test('we and protoc give one verdict on schemas with a word changed or in another syntax', async () => {
  const random = new Random(Number(process.env.PROPERTY_SEED ?? 1));
  const texts = [...VALID, ...VALID, ...VALID, ...INVALID.map(([text]) => text)];
  const words = texts.flatMap((text) => text.match(/\w+/g) ?? []);
  const differences: string[] = [];
  for (let count = Number(process.env.PROPERTY_RUNS ?? 500); count > 0; count--) {
    const parts = random.pick(texts).split(/\b/);
    const at = random.int(0, parts.length - 1);
    const alike = [...(random.chance(0.5) ? parts : words), '0'].filter(
      (word) => /^\w/.test(word) && /^\d/.test(word) === /^\d/.test(parts[at]!),
    );
    const text = random.chance(0.15)
      ? parts.join('').replace(/^.*\n/, random.pick([PROTO2, PROTO3, EDITION]))
      : parts.with(at, /^\w/.test(parts[at]!) ? random.pick(alike) : random.pick(parts)).join('');
    const verdicts = await Promise.allSettled([(async () => parse(text, IMPORTS))(), compile(text)]);
    if (verdicts[0].status === verdicts[1].status) continue;
    differences.push(
      `${text}\n${verdicts.map((verdict) => ('reason' in verdict ? verdict.reason.message : '')).join('')}`,
    );
  }
  expect(differences).toEqual([]);
});

test('the built-in common types have the fields that Google and Confluent publish', async () => {
  const published = await runPython<Record<string, string>>(
    `import base64, importlib, json, sys
def descriptor(path):
    module = path.removesuffix('.proto').replace('/', '.').replace('confluent.', 'confluent_kafka.schema_registry.confluent.')
    return base64.b64encode(importlib.import_module(module + '_pb2').DESCRIPTOR.serialized_pb).decode()
print(json.dumps({path: descriptor(path) for path in json.load(sys.stdin)}))`,
    [...BUILT_IN_TEXTS.keys()].filter((path) => /^google|meta|types\/decimal/.test(path)),
  );
  expect(Object.keys(published)).toHaveLength(19);
  const lines = (text) => printProtobufSchema(parse(text), { normalize: true }).split('\n');
  for (const [path, descriptor] of Object.entries(published)) {
    const declarations = lines(descriptor).filter((line) => !line.startsWith('option '));
    const ours = lines(BUILT_IN_TEXTS.get(path));
    // Later releases of Confluent's clients add to `Meta`.
    if (path.includes('meta')) expect(ours).toEqual(expect.arrayContaining(declarations));
    else expect(ours.filter(Boolean)).toEqual(declarations.filter(Boolean));
  }
});
