import { expect, onTestFinished, test } from 'vitest';
import { startGateway } from '../support/gateway.js';

test('JSON and its messages flow into a dataset, through an evolution', async () => {
  const gateway = await startGateway();
  onTestFinished(() => gateway.stop());
  const call = async (path, init) => (await gateway.fetch(path, init)).text();
  const register = (schema) =>
    call('/subjects/clicks/versions', { json: { schemaType: 'JSON', schema: JSON.stringify(schema) } });
  await call('/config/clicks', { method: 'PUT', json: { compatibility: 'NONE' } });
  const properties = { id: { type: 'integer' }, 'page-kind': { type: 'string' } };
  await register({ type: 'object', properties, required: ['id'] });

  const records = '/v1/datasets/clicks/records';
  const body = '{"id":1,"page-kind":"home","ms":5}\n{"id":"x"}\n{"id":1e30}';
  expect(JSON.parse(await call(`${records}?subject=clicks&mode=PERMISSIVE`, { body }))).toMatchObject({
    written: 2,
    rejected: 1,
  });
  await register({ title: 'Click', type: 'object', properties: { ...properties, ms: { type: 'number' } } });
  const message = await gateway.fetch('/v1/convert?subject=clicks&to=json&framing=confluent', {
    json: { id: 3, ms: 0.5 },
  });
  expect(JSON.parse(await call(records, { body: Buffer.from(await message.arrayBuffer()) }))).toMatchObject({
    written: 1,
  });

  const rows = (await call(records, {})).trim().split('\n');
  expect(rows.map((row) => JSON.parse(row))).toEqual([
    { id: 1, page_kind: 'home', ms: null, _extra: '{"ms":5}' },
    { id: null, page_kind: null, ms: null, _extra: '{"id":1e30}' },
    { id: 3, page_kind: null, ms: 0.5, _extra: null },
  ]);

  await register({ type: 'object', properties: { ...properties, 'page-kind': { type: ['string', 'integer'] } } });
  const refused = JSON.parse(await call(`${records}?subject=clicks`, { json: { id: 4, 'page-kind': 'home' } }));
  expect(refused).toMatchObject({ code: 'dataset_conflict' });
});

test('a key keeps its column when later versions bring keys that are spelt alike', async () => {
  const gateway = await startGateway();
  onTestFinished(() => gateway.stop());
  await gateway.fetch('/config', { method: 'PUT', json: { compatibility: 'NONE' } });
  for (const keys of [['a b', 'c_d'], ['a_b', 'a b', 'c d', 'c_d'], ['a_b']]) {
    const properties = Object.fromEntries(keys.map((key) => [key, { type: 'string' }]));
    const schema = JSON.stringify({ type: 'object', properties, additionalProperties: false });
    await gateway.fetch('/subjects/s/versions', { json: { schemaType: 'JSON', schema } });
    const json = Object.fromEntries(keys.map((key) => [key, key]));
    expect(await (await gateway.fetch('/v1/datasets/d/records?subject=s', { json })).json()).toMatchObject({
      written: 1,
    });
  }
  const rows = (await (await gateway.fetch('/v1/datasets/d/records')).text()).trim().split('\n');
  expect(rows.map((row) => JSON.parse(row))).toEqual([
    { a_b: 'a b', c_d: 'c_d', a_b_2: null, c_d_2: null },
    { a_b: 'a b', c_d: 'c_d', a_b_2: 'a_b', c_d_2: 'c d' },
    { a_b: null, c_d: null, a_b_2: 'a_b', c_d_2: null },
  ]);
});

test.each([true, false])(
  'an export is written back unchanged, where additionalProperties is %s',
  async (additionalProperties) => {
    const gateway = await startGateway();
    onTestFinished(() => gateway.stop());
    const properties = { any: {}, 'a b': { type: 'string' } };
    const schema = JSON.stringify({ type: 'object', properties, additionalProperties });
    await gateway.fetch('/subjects/s/versions', { json: { schemaType: 'JSON', schema } });
    const records = '/v1/datasets/d/records';
    await gateway.fetch(`${records}?subject=s`, {
      json: [{ any: 's', 'a b': 'x' }, additionalProperties ? { n: 1 } : {}],
    });
    const body = await (await gateway.fetch(records)).text();
    expect(await (await gateway.fetch(`${records}?saveMode=overwrite`, { body })).json()).toMatchObject({ written: 2 });
    expect(await (await gateway.fetch(records)).text()).toBe(body);
    expect(await (await gateway.fetch(records, { body: '{"a b":1,"_extra":null}\n' })).json()).toMatchObject({
      code: 'type_mismatch',
    });
  },
);
