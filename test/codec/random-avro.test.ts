import { describe, expect, test } from 'vitest';
import { Random } from '../../bench/support/random.js';
import { GatewayError } from '../../src/base/errors.js';
import { loadInput } from '../../src/codec/transcode.js';
import { type AvroCodec, avroCodec } from '../support/avro-codec.js';
import { mutate } from '../support/mutate.js';
import { avscType, randomAvroSample } from '../support/random-avro.js';

/** Set SEEDS for a longer search. */
const SEEDS = Number(process.env.SEEDS ?? 250);

const samples = Array.from({ length: SEEDS }, (_, seed) => ({ seed, ...randomAvroSample(seed, 4) }));

/** Calls `check` for every value, and names the seed, the schema and the value when it throws. */
function forEachValue(
  check: (codec: AvroCodec, value: { bytes: Buffer; avroJson: string }, random: Random, schema: string) => void,
  chosen = samples,
) {
  for (const { seed, schema, values } of chosen) {
    // A mutated count of items that take no bytes is valid up to the record's limit, so a low one keeps this quick.
    const codec = avroCodec(schema, { maxRecordBytes: 100_000 });
    const random = new Random(seed);
    for (const value of values) {
      try {
        check(codec, value, random, schema);
      } catch (error) {
        (error as Error).message += `\nseed ${seed}\nschema ${schema}\nvalue ${value.avroJson}`;
        throw error;
      }
    }
  }
}

/** The output, or the refusal. Any other error fails the test. */
function outcomeOf(convert: () => Buffer | string) {
  try {
    return { output: convert() };
  } catch (error) {
    if (!(error instanceof GatewayError) || error.code === 'internal') throw error;
    return { problem: error.toProblem() };
  }
}

describe('random Avro schemas and values', () => {
  test("the specification's JSON encodes to the bytes that avsc writes", () => {
    forEachValue((codec, { bytes, avroJson }) => {
      expect(codec.encode(avroJson, 'avro').toString('hex')).toBe(bytes.toString('hex'));
    });
  });

  test.each(['plain', 'avro'] as const)('%s JSON reads back to the same bytes, and so the same branch', (json) => {
    forEachValue((codec, { bytes }) => {
      const printed = codec.decode(bytes, json);
      JSON.parse(printed);
      expect(codec.encode(printed, json).toString('hex'), printed).toBe(bytes.toString('hex'));
    });
  });

  test.each([
    ['float', '000000005a'],
    ['double', '00010000000000b043'],
  ])('a large %s beside a decimal keeps its branch', (type, hex) => {
    const codec = avroCodec(`["${type}",{"type":"bytes","logicalType":"decimal","precision":30}]`);
    expect(codec.encode(codec.decode(Buffer.from(hex, 'hex'), 'plain'), 'plain').toString('hex')).toBe(hex);
  });

  test('every cut of a message is refused', () => {
    forEachValue((codec, { bytes }, random) => {
      for (const length of bytes.length ? [0, random.int(0, bytes.length - 1), bytes.length - 1] : []) {
        expect(outcomeOf(() => codec.decode(bytes.subarray(0, length), 'plain'))).toHaveProperty('problem');
      }
    });
  });

  test('a mutated message is refused, or decodes to the value that avsc reads', () => {
    forEachValue((codec, { bytes }, random, schema) => {
      const mutated = mutate(bytes, random);
      const { output } = outcomeOf(() => codec.decode(mutated, 'avro'));
      if (output === undefined) return;
      const type = avscType(schema);
      const again = codec.encode(output, 'avro');
      expect(type.fromBuffer(again), mutated.toString('hex')).toEqual(type.fromBuffer(mutated));
    });
  });

  test.each(['plain', 'avro'] as const)('mutated %s JSON is refused, or is JSON and keeps its value', (json) => {
    forEachValue((codec, { bytes }, random) => {
      const mutated = mutate(Buffer.from(codec.decode(bytes, json)), random);
      const { output } = outcomeOf(() => codec.encode(mutated, json));
      if (output === undefined) return;
      JSON.parse(mutated.toString());
      expect(codec.encode(codec.decode(output as Buffer, json), json), mutated.toString()).toEqual(output);
    });
  });

  test('neither output nor errors depend on what an earlier request left behind', () => {
    const leftovers = ['\0', '7', 'secret"}]', '\x80'].map((pattern) => Buffer.alloc(32_768, pattern, 'latin1'));
    forEachValue(
      (codec, { bytes }, random) => {
        const printed = Buffer.from(codec.decode(bytes, 'plain'));
        const damage = (input: Buffer) =>
          random.pick([input, mutate(input, random), input.subarray(0, random.int(0, input.length))]);
        const [binary, text] = [damage(bytes), damage(printed)];
        for (const convert of [() => codec.decode(binary, 'plain'), () => codec.encode(text, 'plain')]) {
          const [first, ...others] = leftovers.map((leftover) => {
            loadInput(leftover);
            avroCodec('"bytes"').decode(Buffer.concat([Buffer.of(0x80, 0x10), leftover.subarray(0, 1024)]), 'avro');
            return outcomeOf(convert);
          });
          for (const other of others) expect(other, `${binary.toString('hex')} or ${text}`).toEqual(first);
        }
      },
      samples.slice(0, SEEDS / 2),
    );
  });
});
