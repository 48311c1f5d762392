import { Ajv } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createConverter, packPayloads, parseSchema, unpackPayloads } from '../../src/index.js';

const converter = createConverter();
const parse = (schema) => parseSchema({ format: 'json', text: JSON.stringify(schema), references: [] });

async function run(options, payloads: Buffer[]) {
  const result = await converter.convertPayloads(
    { from: 'json', mode: 'PERMISSIVE', ...options },
    packPayloads(payloads),
  );
  const outputs = unpackPayloads(result.payloads);
  return payloads.map((_, at) => ({
    output: outputs[at]!,
    problem: result.problems.find(({ record }) => record === at),
  }));
}
const asPayloads = (values: unknown[]) => values.map((value) => Buffer.from(JSON.stringify(value)));
const verdicts = async (schema, values) =>
  (await run({ schema: parse(schema) }, asPayloads(values))).map(({ problem }) => !problem);

const key = fc.constantFrom('a', 'b', 'é c');
const small = fc.integer({ min: 0, max: 3 });
const { value, object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 0, 1, 2, 1.5, -3, 1e30, '', 'a', 'a"b', '🙂'),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('object'),
  ),
  object: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
}));
const typeName = fc.constantFrom('null', 'boolean', 'integer', 'number', 'string', 'array', 'object');
const { schema } = fc.letrec((tie) => {
  const list = fc.array(tie('schema'), { minLength: 1, maxLength: 3 });
  const one = (keywords) => fc.oneof(...Object.entries(keywords).map(([name, given]) => fc.record({ [name]: given })));
  const assertion = one({
    type: fc.oneof(typeName, fc.uniqueArray(typeName, { minLength: 1, maxLength: 2 })),
    const: value,
    ...{
      minimum: small,
      exclusiveMaximum: small,
      minLength: small,
      maxLength: small,
      minItems: small,
      maxItems: small,
    },
    ...{ maxProperties: small, uniqueItems: fc.boolean(), required: fc.uniqueArray(key, { maxLength: 2 }) },
  });
  const applicator = one({
    properties: fc.dictionary(key, tie('schema'), { noNullPrototype: true }),
    patternProperties: fc.record({ '^[aé]': tie('schema') }),
    dependencies: fc.record({ a: fc.oneof(tie('schema'), fc.constant(['b'])) }),
    ...{ additionalProperties: tie('schema'), items: fc.oneof(tie('schema'), list), propertyNames: tie('schema') },
    ...{ allOf: list, anyOf: list, oneOf: list, not: tie('schema') },
  });
  const merged = fc
    .tuple(assertion, applicator, fc.oneof(assertion, applicator))
    .map((parts) => Object.assign({}, ...parts));
  return { schema: fc.oneof({ maxDepth: 3 }, fc.oneof(assertion, assertion, fc.boolean()), merged) };
});
const values = (item) => fc.array(item, { minLength: 20, maxLength: 20 });

test('on random schemas and values, the verdicts are those of Ajv', async () => {
  const ajv = new Ajv({ strict: false });
  const property = fc.asyncProperty(schema, values(value), async (given, instances) => {
    const isValid = ajv.compile(given);
    expect(await verdicts(given, instances)).toEqual(instances.map((instance) => isValid(instance)));
  });
  await fc.assert(property, { seed: 17, numRuns: 400 });
});

test('the mapped schema refuses the same records, and gives the others back', async () => {
  const withoutNulls = (json) =>
    JSON.parse(json, (name, member) => (member === null && /^\D/.test(name) ? undefined : member));
  const root = fc.record({ type: fc.constant('object'), properties: fc.dictionary(key, schema, { minKeys: 1 }) });
  const property = fc.asyncProperty(root, values(object), async (given, instances) => {
    const [schema, payloads] = [parse(given), asPayloads(instances)];
    const written = await run({ schema, to: 'avro' }, payloads);
    expect(written.map(({ problem }) => problem)).toEqual(
      (await run({ schema }, payloads)).map(({ problem }) => problem),
    );
    const read = await run(
      { schema, from: 'avro', framing: 'raw' },
      written.map(({ output }) => output),
    );
    for (const [at, { output, problem }] of read.entries()) {
      if (written[at]!.problem) continue;
      expect(problem).toBeUndefined();
      expect(withoutNulls(output)).toEqual(withoutNulls(payloads[at]));
    }
  });
  await fc.assert(property, { seed: 17, numRuns: 400 });
});

test('on random patterns, the verdicts are those of RegExp', async () => {
  const count = fc.constantFrom('', '', '*', '+', '?', '{2}', '{1,2}', '{2,}', '+?');
  const { pattern } = fc.letrec((tie) => ({
    atom: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom('a', 'b', '.', '\\d', '\\s', '[^a]', '[a-c1]', '\\p{L}', '🙂', '\\.'),
      tie('pattern').map((inner) => `(${inner})`),
    ),
    piece: fc.oneof(
      { weight: 4, arbitrary: fc.tuple(tie('atom'), count).map((parts) => parts.join('')) },
      fc.constantFrom('^', '$', '\\b', '|'),
    ),
    pattern: fc.array(tie('piece'), { maxLength: 4 }).map((pieces) => pieces.join('')),
  }));
  const looking = fc
    .tuple(fc.constantFrom('=', '!'), pattern, pattern)
    .map(([sign, ahead, rest]) => `^(?${sign}${ahead})(?:${rest})`);
  const text = fc.string({ unit: fc.constantFrom(...'ab1 .\né🙂'), maxLength: 5 });
  const property = fc.asyncProperty(fc.oneof(pattern, looking), values(text), async (source, texts) => {
    expect(await verdicts({ pattern: source }, texts)).toEqual(texts.map((one) => new RegExp(source, 'u').test(one)));
  });
  await fc.assert(property, { seed: 17, numRuns: 500 });
});

test.each([
  ['^[\\w-.]+\\@\\_$', 'a-.@_', 'a,@_'],
  ['(?i)^ab$', 'AB', 'AC'],
  ['^.{1,3000}$', 'x'.repeat(3000), 'x'.repeat(3001)],
  ['^a{$', 'a{', 'a'],
])('the pattern %s is read as Java and browsers read it', async (pattern, good, bad) => {
  expect(await verdicts({ pattern }, [good, bad])).toEqual([true, false]);
});

test('draft 2019-09 extends a recursive schema, and tracks what is evaluated', async () => {
  const strictTree = {
    $schema: 'https://json-schema.org/draft/2019-09/schema',
    $id: 'https://acme.test/strict',
    $recursiveAnchor: true,
    $ref: 'tree',
    unevaluatedProperties: false,
    $defs: { tree: { $id: 'tree', $recursiveAnchor: true, properties: { kids: { items: { $recursiveRef: '#' } } } } },
  };
  const instances = [{ kids: [{ kids: [] }] }, { kids: [{ kidz: [] }] }];
  expect(await verdicts(strictTree, instances)).toEqual([true, false]);
  const isValid = new Ajv2019({ strict: false }).compile(strictTree);
  expect(instances.map((instance) => isValid(instance))).toEqual([true, false]);
});

test('each draft ignores the keywords of later ones', async () => {
  const under = (draft, keywords) => verdicts({ $schema: `http://json-schema.org/${draft}/schema#`, ...keywords }, [1]);
  expect(await under('draft-04', { const: 2 })).toEqual([true]);
  expect(await under('draft-06', { const: 2 })).toEqual([false]);
  expect(await under('draft-06', { if: false, else: false })).toEqual([true]);
  expect(await under('draft-07', { if: false, else: false })).toEqual([false]);
});
