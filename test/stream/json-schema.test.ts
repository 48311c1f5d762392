import { expect, onTestFinished, test } from 'vitest';
import { UNRESTRICTED } from '../../src/base/access.js';
import { DEFAULT_LIMITS } from '../../src/base/limits.js';
import { readDataset } from '../../src/gateway/datasets/read-records.js';
import { openRegistry } from '../../src/registry/open.js';
import { Printer } from '../../src/stream/printer.js';
import { Stream } from '../../src/stream/stream.js';
import { ConfiguredTopics } from '../../src/stream/topics.js';
import { converterWith } from '../gateway/convert/support.js';
import { tempFolder, writeFiles } from '../registry/support.js';
import { openWorld } from '../support/datasets.js';
import { deadLettersOf, folderSource, logSource, parseLines, streamInto } from './support.js';

const framed = (id: number, json: string) => Buffer.concat([Buffer.from([0, 0, 0, 0, id]), Buffer.from(json)]);

/** The subject `s` has the ids 1 and 2. The second version adds `note`. */
async function open() {
  const world = await openWorld();
  onTestFinished(() => world.close());
  const registry = await openRegistry({ catalog: world.catalog, limits: DEFAULT_LIMITS });
  const context = { ...(await world.replica()).context, registry: registry.lookup };
  const id = { type: 'integer', minimum: 1 };
  for (const properties of [{ id }, { id, note: { type: 'string' } }]) {
    const schema = JSON.stringify({ type: 'object', properties, required: ['id'], additionalProperties: false });
    await registry.backend.register('s', { schemaType: 'JSON', schema, references: [] }, false);
  }
  async function stored(source, options) {
    await streamInto(context, source, options).run();
    let text = '';
    for await (const { bytes } of readDataset(context, 'd', {}, ({ rows }) => rows, {})) text += Buffer.from(bytes);
    return { rows: parseLines(text), rejected: (await deadLettersOf(context, 'd')).map(({ path }) => path) };
  }
  return { context, stored };
}

const ROWS = [
  { id: 1, note: null, _extra: null },
  { id: 2, note: 'n', _extra: null },
];
const MESSAGES = [framed(1, '{"id":1}'), framed(1, '{"id":3,"note":"n"}'), framed(2, '{"id":2,"note":"n"}')];

test.each([{}, { subject: 's' }, { subject: 's', from: 'json' }])(
  'a stream validates each message by its own id, under %j',
  async (options) => {
    const { stored } = await open();
    expect(await stored(logSource(MESSAGES).plan, options)).toEqual({ rows: ROWS, rejected: ['note'] });
  },
);

test('a stream validates bare JSON by its subject', async () => {
  const { stored } = await open();
  const { plan } = logSource(['{"id":1}', '{"id":0}', '{"id":2,\n"note":"n"}']);
  expect(await stored(plan, { subject: 's', from: 'json' })).toEqual({ rows: ROWS, rejected: ['id'] });
});

test('a preview prints the valid messages as they came', async () => {
  const { context } = await open();
  const printed: string[] = [];
  const destination = new Printer(context, {}, { print: async (bytes) => void printed.push(String(bytes)), warn() {} });
  await new Stream({ name: 's', source: logSource(MESSAGES).plan, destination, waitsForSetup: false, warn() {} }).run();
  expect(printed.join('')).toBe('{"id":1}\n{"id":2,"note":"n"}\n');
});

test('a watched folder validates its JSON and its CSV', async () => {
  const { stored } = await open();
  const folder = tempFolder();
  writeFiles(folder, { 'a.json': '[{"id":1},{"id":0}]', 'b.csv': 'id,note\n2,n\n0,n\n' });
  expect(await stored(folderSource(folder), { subject: 's' })).toEqual({ rows: ROWS, rejected: ['id', 'id'] });
});

test('a topic publishes valid JSON as framed messages', async () => {
  const { context } = await open();
  const sent = [];
  const send = async (messages) =>
    messages.map(({ key, value }) => ({ partition: 0, offset: sent.push([key, Buffer.from(value)]) }));
  const producer = { format: async () => undefined, check() {}, close: async () => {}, send };
  const topic = { name: 't', options: { subject: 's' }, keyField: 'id', open: async () => producer };
  const topics = new ConfiguredTopics([topic], context);
  const publish = (text) => topics.publish(UNRESTRICTED, 't', { headers: [], body: { bytes: Buffer.from(text) } });
  await expect(publish('{"id":1}\n{"id":0}')).rejects.toMatchObject({ record: 1, path: 'id' });
  await publish('{"id":7}');
  expect(sent).toEqual([['7', framed(2, '{"id":7}')]]);
});

test.each(['confluent-guid', 'glue', 'apicurio', 'grpc'])(
  'JSON is written and validated in the framing %s',
  async (framing) => {
    const converter = converterWith();
    const { body } = await converter.convert(
      { subject: 'doc', to: 'json', framing },
      { bytes: Buffer.from('{"a":1}') },
    );
    expect(body.toString('latin1')).toMatch(/.\{"a":1\}$/s);
    const read = (bytes) => converter.convert({ subject: 'doc', framing, from: 'json' }, { bytes });
    expect(String((await read(body)).body).trim()).toBe('{"a":1}');
    const invalid = Buffer.concat([body.subarray(0, -7), Buffer.from('1234567')]);
    await expect(read(invalid)).rejects.toMatchObject({ code: 'type_mismatch' });
  },
);
