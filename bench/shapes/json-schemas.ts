/** The core shapes as JSON Schemas, with the constraints that a team would give them. */
const closed = (properties: Record<string, object>): object => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const between = (type: string, minimum: number, maximum: number): object => ({ type, minimum, maximum });
const ID = between('integer', 0, Number.MAX_SAFE_INTEGER);
const TEXT = { type: 'string' };
const NAME = { type: 'string', minLength: 1, maxLength: 200 };
const PRICE = { type: 'number', minimum: 0 };

const flat = (user: object): object =>
  closed({
    id: ID,
    user,
    rating: between('integer', 1, 5),
    price: PRICE,
    verified: { type: 'boolean' },
    at: TEXT,
    comment: { type: ['string', 'null'] },
  });

export const JSON_SCHEMAS: Record<string, object> = {
  flat: flat(NAME),
  patterned: flat({ type: 'string', pattern: '^user-[0-9]+$' }),
  nested: closed({
    id: ID,
    status: { enum: ['PENDING', 'PAID', 'SHIPPED', 'RETURNED'] },
    placedAt: TEXT,
    customer: closed({
      name: NAME,
      email: { anyOf: [{ type: 'null' }, TEXT] },
      address: closed({
        street: NAME,
        city: NAME,
        latitude: between('number', -90, 90),
        longitude: between('number', -180, 180),
      }),
    }),
    lines: {
      type: 'array',
      minItems: 1,
      items: closed({ sku: NAME, quantity: between('integer', 1, 1000), price: PRICE }),
    },
    tags: { type: 'array', items: TEXT },
    attributes: { type: 'object', additionalProperties: TEXT },
    total: PRICE,
  }),
  text: closed({ id: ID, language: { enum: ['de', 'es', 'fr', 'ja', 'ru', 'zh'] }, title: NAME, body: TEXT, at: TEXT }),
};
