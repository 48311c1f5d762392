import { afterAll, beforeAll, expect, test } from 'vitest';
import { startGateway } from '../../support/gateway.js';
import { datasetsOf, hmac, KEY } from './support.js';

let gateway;
let api: ReturnType<typeof datasetsOf>;
beforeAll(async () => {
  gateway = await startGateway({ hashKey: KEY });
  api = datasetsOf(gateway);
  await gateway.fetch('/config', { method: 'PUT', json: { compatibility: 'NONE' } });
});
afterAll(() => gateway.stop());

const object = (properties) => ({ type: 'object', properties });
const [NUMBER, TEXT] = [{ type: 'number' }, { type: 'string' }];
const register = (subject, schema) =>
  gateway.fetch(`/subjects/${subject}/versions`, { json: { schemaType: 'JSON', schema: JSON.stringify(schema) } });

// No double holds 7e777, so it takes what is around it to the extra field.
test.each([
  ['pin', object({ pin: NUMBER }), '{"pin":7e777}'],
  ['pin', object({ pin: TEXT }), '{"PIN":777}'],
  ['Price', object({ 'Price ($)': NUMBER }), '{"Price ($)":7e777}'],
  ['*_token', object({ a_token: TEXT }), '{"bToken":"777"}'],
  ['**.*_token', object({ a_token: TEXT, any: {} }), '{"x":[{"b_token":777}],"any":{"c_token":777}}'],
  ['card.pin', object({ card: object({ n: TEXT }) }), '{"card":{"pin":777}}'],
  ['card.pin', object({ card: {} }), '{"card":[{"pin":777}]}'],
  ['pins.a', object({ pins: { type: 'object', additionalProperties: NUMBER } }), '{"pins":{"a":7e777}}'],
  [
    'cards.Pin',
    object({ cards: { type: 'object', additionalProperties: { properties: { 'Pin #': TEXT } } } }),
    '{"cards":{"a":{"Pin #":"777"},"b":1}}',
  ],
  ['_extra.pin', object({ n: TEXT }), '{"pin":777}'],
])('%s is dropped from JSON text: %j', async (drop, schema, json) => {
  const name = `d${Math.random().toString(36).slice(2)}`;
  const options = { schema: JSON.stringify(schema), drop };
  expect(await api.write(name, options, json.replace('{', '{"kept":1,'))).toMatchObject({ written: 1 });
  const [row] = await api.read(name);
  expect(JSON.stringify(row)).not.toContain('777');
  expect(JSON.parse(row._extra).kept).toBe(1);
});

test('a property stays protected as versions declare it and leave it out', async () => {
  const versions = [object({ phone: TEXT }), object({ pin: TEXT })];
  for (const schema of versions) {
    await register('users', schema);
    const options = { subject: 'users', drop: '_extra.pin', hash: 'phone' };
    expect(await api.write('users', options, { phone: '+49', pin: '777' })).toMatchObject({ written: 1 });
  }
  expect(await api.read('users')).toEqual([
    { phone: hmac('+49'), _extra: '{}' },
    { phone: null, _extra: `{"phone":"${hmac('+49')}"}` },
  ]);
  expect(await api.write('users', {}, { phone: 49 })).toMatchObject({ status: 422 });
});

test('a path need not name the field that holds a root which is no object', async () => {
  const schema = JSON.stringify({ type: 'array', items: object({ pin: TEXT, n: TEXT }) });
  await api.write('lists', { schema, drop: 'pin' }, '[{"pin":"777","n":"1"}]');
  expect(await api.read('lists')).toEqual([{ value: [{ n: '1', _extra: null }] }]);
});

test('a mistyped path is refused, and so is the hash of a value that may have any type', async () => {
  const schema = JSON.stringify(object({ phone: { type: ['string', 'integer'] } }));
  expect((await api.declare('x', { schema, drop: ['pin'] })).detail).toContain('give _extra.pin');
  expect((await api.declare('x', { schema, hash: ['phone'] })).detail).toContain('JSON text');
});
