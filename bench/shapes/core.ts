import { record, type Shape, TIMESTAMP } from './shape.js';

const STATUSES = ['PENDING', 'PAID', 'SHIPPED', 'RETURNED'];

const PROSE = [
  ...['très', 'agréable', 'Frühstück', 'großzügig', 'habitación', 'завтрак', 'отличный', 'θέα', '部屋は清潔でした'],
  ...['位置很好', '친절한', 'ممتاز', '🙂', '"quoted"', 'C:\\temp', 'line\nbreak', 'tab\tstop', 'the', 'room', 'and'],
];

/** Small and flat: about 150 bytes of JSON. */
export const flat: Shape = {
  name: 'flat',
  avro: record('Event', {
    id: 'long',
    user: 'string',
    rating: 'int',
    price: 'double',
    verified: 'boolean',
    at: TIMESTAMP,
    comment: ['null', 'string'],
  }),
  make: (random, index) => ({
    id: 1_000_000 + index,
    user: `user-${random.int(1, 999_999)}`,
    rating: random.int(1, 5),
    price: random.int(100, 99_999) / 100,
    verified: random.chance(0.5),
    at: random.instant(),
    comment: random.chance(0.7) ? random.words(2, 6) : null,
  }),
  projection: ['id', 'rating'],
  tabular: true,
};

/** A reading of about 35 bytes, on which the cost of a call or a request shows most. */
export const small: Shape = {
  name: 'small',
  avro: record('Reading', { sensor: 'int', value: 'int', unit: 'string' }),
  make: (random) => ({ sensor: random.int(1, 999), value: random.int(-40, 120), unit: random.pick(['C', 'hPa']) }),
};

/** An order: records in records, arrays, a map, an enum and doubles. About 700 bytes. */
export const nested: Shape = {
  name: 'nested',
  avro: record('Order', {
    id: 'long',
    status: { type: 'enum', name: 'Status', symbols: STATUSES },
    placedAt: TIMESTAMP,
    customer: record('Customer', {
      name: 'string',
      email: ['null', 'string'],
      address: record('Address', { street: 'string', city: 'string', latitude: 'double', longitude: 'double' }),
    }),
    lines: { type: 'array', items: record('Line', { sku: 'string', quantity: 'int', price: 'double' }) },
    tags: { type: 'array', items: 'string' },
    attributes: { type: 'map', values: 'string' },
    total: 'double',
  }),
  make: (random, index) => ({
    id: 5_000_000_000 + index,
    status: random.pick(STATUSES),
    placedAt: random.instant(),
    customer: {
      name: random.words(2, 2),
      email: random.chance(0.8) ? `user${random.int(1, 999_999)}@example.com` : null,
      address: {
        street: `${random.int(1, 200)} ${random.words(2, 3)}`,
        city: random.words(1, 1),
        latitude: random.int(-90e6, 90e6) / 1e6,
        longitude: random.int(-180e6, 180e6) / 1e6,
      },
    },
    lines: random.list(1, 9, () => ({
      sku: `SKU-${random.int(10_000, 99_999)}`,
      quantity: random.int(1, 12),
      price: random.int(100, 49_999) / 100,
    })),
    tags: random.list(0, 5, () => random.words(1, 1)),
    attributes: Object.fromEntries(random.list(1, 5, (at) => [`key${at}`, random.words(1, 2)])),
    total: random.int(100, 999_999) / 100,
  }),
  projection: ['id', 'total'],
};

/** Long text in many scripts, with quotes, backslashes and line breaks. About 1,200 bytes. */
export const text: Shape = {
  name: 'text',
  avro: record('Article', { id: 'long', language: 'string', title: 'string', body: 'string', at: TIMESTAMP }),
  make: (random, index) => ({
    id: index + 1,
    language: random.pick(['de', 'es', 'fr', 'ja', 'ru', 'zh']),
    title: random.words(3, 8, PROSE),
    body: random.words(40, 140, PROSE),
    at: random.instant(),
  }),
  projection: ['id', 'title'],
  tabular: true,
};

export const CORE_SHAPES = [flat, nested, text];
