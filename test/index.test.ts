import { expect, test } from 'vitest';
import { convert, createConverter, GatewayError, parseSchema, prepare } from '../src/index.js';

const schema = '{"type":"record","name":"R","fields":[{"name":"id","type":"long"}]}';

test('converts with no registry', async () => {
  const bytes = await convert({ to: 'avro', schema }, '{"id":9007199254740993}');
  expect(bytes.toString('hex')).toBe('8280808080808020');
  const parsed = parseSchema({ format: 'avro', text: schema, references: [] });
  expect(String(await convert({ from: 'avro', schema: parsed }, bytes))).toBe('{"id":9007199254740993}');
});

test("leaves the caller's memory alone when threads do the work", async () => {
  const input = new Uint8Array(Buffer.from('{"id":1}\n'.repeat(200_000)));
  expect(await convert({ to: 'avro', schema }, input)).toHaveLength(400_000);
  expect(input).toHaveLength(1_800_000);
});

test('refuses a string whose UTF-8 would give other values', async () => {
  const text = '"string"';
  for (const [options, input, cause] of [
    [{ from: 'avro', schema }, Buffer.of(0xc8, 1).toString('latin1'), 'pass a Buffer'],
    [{ to: 'avro', schema: text }, '"a\ud800"', 'surrogate pair'],
    [{ to: 'avro', schema: text, encoding: 'windows-1252' }, '"é"', 'decoded already'],
  ]) {
    await expect(convert(options, input)).rejects.toThrow(cause);
    const prepared = await prepare(options);
    expect(() => prepared.convert(input)).toThrow(cause);
  }
  expect(String(await convert({ from: 'avro', schema, batch: 'hex' }, 'c801'))).toBe('{"id":100}\n');
});

test('refuses with its own errors', async () => {
  await expect(convert({ too: 'avro' }, '')).rejects.toThrow('did you mean `to`?');
  await expect(convert({ to: 'avro', subject: 'a' }, '{}')).rejects.toBeInstanceOf(GatewayError);
  await expect(convert({ to: 'avro', schema: JSON.parse(schema) }, '{}')).rejects.toThrow('JSON.stringify');
  await expect(convert({ to: 'avro', schema }, { id: 1 })).rejects.toThrow('JSON.stringify');
  await expect(createConverter().convertPayloads({ schema }, [Buffer.of(2)])).rejects.toThrow('packPayloads');
  expect(() => createConverter({ limits: { maxDepth: 1e6 } })).toThrow('at most');
});
