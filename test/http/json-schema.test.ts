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
