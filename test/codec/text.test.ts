import fc from 'fast-check';
import { expect, test } from 'vitest';
import { avro, decode, encode, refusal } from './support.js';

const SEEDED = { seed: 1, numRuns: 60 };
const listOf = (items) => avro({ type: 'array', items });
const [doubles, floats, longs] = ['double', 'float', 'long'].map(listOf);
const many = (arbitrary) => fc.array(arbitrary, { minLength: 100, maxLength: 100 });
const echo = (type, values) =>
  decode(type, encode(type, `[${values.join(',')}]`))
    .slice(1, -1)
    .split(',');

const anyBits = fc.tuple(fc.integer(), fc.integer({ min: 0x35000000, max: 0x4f000000 }));
const double = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.noBias(anyBits).map((words) => new Float64Array(Int32Array.from(words).buffer)[0]),
  fc
    .tuple(fc.integer(), fc.integer({ min: -45, max: 62 }))
    .map(([digits, exponent]) => Number(`${digits}e${exponent}`)),
  fc.integer({ min: -130, max: 200 }).map((exponent) => 2 ** exponent),
);

test('doubles read and print as the engine has them', () => {
  fc.assert(
    fc.property(many(double), (values) => void expect(echo(doubles, values)).toEqual(values.map(String))),
    SEEDED,
  );
});

test('numbers of many digits round as the engine rounds them', () => {
  const text = fc.tuple(fc.bigInt(1n, 10n ** 24n), fc.integer({ min: -100, max: 100 })).map((parts) => parts.join('e'));
  fc.assert(
    fc.property(many(text), (texts) => void expect(echo(doubles, texts).map(Number)).toEqual(texts.map(Number))),
    SEEDED,
  );
  expect(echo(doubles, ['9007199254740993', '9007199254740993.0000000001'])).toEqual([
    '9007199254740992',
    '9007199254740994',
  ]);
});

test('floats print with the fewest digits that read back', () => {
  const digitsOf = (text) =>
    Number(text)
      .toExponential()
      .replace(/e.*|\D/g, '').length;
  const float = fc.float({ noNaN: true, noDefaultInfinity: true }).filter((value) => value !== 0);
  fc.assert(
    fc.property(many(fc.oneof(float, fc.noBias(float))), (values) => {
      const printed = echo(floats, values);
      expect(printed.map((text) => Math.fround(Number(text)))).toEqual(values);
      const shorter = printed.filter(
        (text, index) =>
          digitsOf(text) > 1 && Math.fround(Number(values[index].toPrecision(digitsOf(text) - 1))) === values[index],
      );
      expect(shorter).toEqual([]);
    }),
    SEEDED,
  );
});

test('longs keep every digit', () => {
  const long = fc
    .tuple(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(0n, 63n))
    .map(([value, shift]) => value >> shift);
  fc.assert(
    fc.property(many(long), (values) => void expect(echo(longs, values)).toEqual(values.map(String))),
    SEEDED,
  );
});

test('decimals are the two’s complement of their digits', () => {
  const decimal = avro({ type: 'fixed', name: 'D', size: 20, logicalType: 'decimal', precision: 45, scale: 3 });
  const unscaled = fc
    .tuple(fc.bigInt(-(10n ** 44n), 10n ** 44n), fc.bigInt(0n, 150n))
    .map(([value, shift]) => value >> shift);
  fc.assert(
    fc.property(unscaled, (value) => {
      const text = `"${value < 0 ? '-' : ''}${String(value).replace('-', '').padStart(4, '0').replace(/...$/, '.$&')}"`;
      const hex = BigInt.asUintN(160, value).toString(16).padStart(40, '0');
      expect([encode(decimal, text), decode(decimal, hex)]).toEqual([hex, text]);
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});

test('timestamps agree with Date', () => {
  const stamps = listOf({ type: 'long', logicalType: 'timestamp-millis' });
  const date = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31T23:59:59.999Z'), noInvalidDate: true });
  fc.assert(
    fc.property(many(fc.noBias(date)), (dates) => {
      const hex = encode(longs, JSON.stringify(dates.map(Number)));
      expect([decode(stamps, hex), encode(stamps, JSON.stringify(dates))]).toEqual([JSON.stringify(dates), hex]);
    }),
    SEEDED,
  );
});

test('strings and base64 agree with the engine', () => {
  const [strings, blobs] = ['string', 'bytes'].map(listOf);
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom('"', '\\', '\n', '\0', 'a', '\x7f'), fc.string({ unit: 'binary', maxLength: 2 })),
  });
  fc.assert(
    fc.property(many(text), (texts) => {
      const asBase64 = JSON.stringify(texts.map((item) => Buffer.from(item).toString('base64')));
      const hex = encode(strings, JSON.stringify(texts));
      expect([decode(strings, hex), decode(blobs, hex), encode(blobs, asBase64)]).toEqual([
        JSON.stringify(texts),
        asBase64,
        hex,
      ]);
    }),
    { ...SEEDED, numRuns: 20 },
  );
});

test.each([30, 300, 301, 302])('base64 of %i bytes takes no other character, at any place', (length) => {
  const blob = avro('bytes');
  const content = Buffer.from(Array.from({ length }, (_, index) => index * 37 + 251));
  const hex = encode(blob, `"${content.toString('base64url')}"`);
  expect([hex.slice(-2 * length), decode(blob, hex)]).toEqual([
    content.toString('hex'),
    `"${content.toString('base64')}"`,
  ]);
  const text = content.toString('base64url');
  for (const junk of [' ', '\\n', '=', '$', 'é']) {
    for (const at of [0, 9, text.length - 3]) {
      for (const replaced of [0, 1]) {
        expect(refusal(() => encode(blob, `"${text.slice(0, at)}${junk}${text.slice(at + replaced)}"`)).code).toBe(
          'invalid_value',
        );
      }
    }
  }
});

test('long base64 may have escapes', () => {
  const blobs = listOf('bytes');
  const text = JSON.stringify([`${'A'.repeat(400)}//8=`, 'AA==']);
  expect(encode(blobs, text.replaceAll('/', '\\/'))).toBe(encode(blobs, text));
});

test('bytes that would be a signalling NaN as a double keep their bits', () => {
  const content = Buffer.from('010000000000f07f010000000000f0ff', 'hex');
  expect(encode(avro('bytes'), `"${content.toString('base64')}"`)).toBe(`20${content.toString('hex')}`);
});

test('integers of either sign print whole on both sides of each change in their length', () => {
  const edges = [0n, 10n, 10n ** 4n, 10n ** 8n, 2n ** 31n, 2n ** 32n, 10n ** 16n];
  const values = edges.flatMap((edge) => [-2n, -1n, 0n, 1n].flatMap((step) => [edge + step, -(edge + step)]));
  expect(echo(longs, values)).toEqual(values.map(String));
});
