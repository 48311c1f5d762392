import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteSource } from '../../../src/pipeline/split/byte-source.js';
import { JsonArrayCutter } from '../../../src/pipeline/split/json.js';
import { convert, refusal } from '../../gateway/convert/support.js';

test('an array is cut after its last whole element, whatever its strings hold', () => {
  const unit = fc.constantFrom(...'"\\[]{}|,_^é€ݻa', 'x'.repeat(300));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: 'small' },
      fc.string({ unit }),
      fc.integer(),
      fc.array(tie('value')),
      fc.dictionary(fc.string({ unit }), tie('value')),
    ),
  }));
  const check = (values, share) => {
    const texts = values.map((item) => `${JSON.stringify(item)},`);
    const bytes = Buffer.from(texts.join(''));
    const window = Math.floor((share * bytes.length) / 1000);
    const ends = texts.map((_, index) => Buffer.byteLength(texts.slice(0, index + 1).join('')) - 1);
    const segment = new JsonArrayCutter().cut(new ByteSource(bytes), window, false);
    expect(segment?.bytes.length).toBe(ends.findLast((end) => end < window));
  };
  fc.assert(fc.property(fc.array(value, { minLength: 1 }), fc.nat(1000), check), { seed: 1, numRuns: 500 });
});

test('lines may end in a carriage return alone', async () => {
  const lines = Array.from({ length: 30_000 }, (_, n) => `"${String(n).padEnd(100, 'x')}"`);
  const options = { from: 'json', schema: '"string"' };
  const limits = { maxRecordBytes: 1000 };
  expect((await convert(options, lines.join('\r'), { limits })).text === `${lines.join('\n')}\n`).toBe(true);
  expect((await convert({ ...options, mode: 'PERMISSIVE' }, '"a"\r{broken\r"b"\n')).text).toBe('"a"\nnull\n"b"\n');
  expect((await convert({ from: 'avro', schema: '"int"', batch: 'hex' }, '02\r04\r')).text).toBe('1\n2\n');
});

test('a comma before the closing bracket is refused where a pass ends too', async () => {
  expect(await refusal({ from: 'json', schema: '"int"' }, `[${'1,'.repeat(200_000)}]`)).toMatchObject({
    code: 'malformed_json',
    record: 200_000,
  });
});
