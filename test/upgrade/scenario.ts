// What is stored with a release to make its fixture. A later release repeats some of it, so only add to it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Call {
  method: string;
  path: string;
  headers?: Record<string, string>;
  body?: string;
}

/** Stands in a fixture for the path of the watched folder, by which the catalog knows a stream's position. */
export const WATCHED_PLACEHOLDER = '<watched>';

const field = (name: string, type: unknown, more = {}) => ({ name, type, ...more });
const booking = (...fields: object[]) =>
  JSON.stringify({
    type: 'record',
    name: 'hotel.Booking',
    fields: [
      field('check_in', { type: 'int', logicalType: 'date' }),
      field('amount', { type: 'bytes', logicalType: 'decimal', precision: 10, scale: 2 }),
      ...fields,
    ],
  });
const user = (fields: string) => `syntax = "proto3"; package app; message User { int64 id = 1; ${fields} }`;
const event = JSON.stringify({ type: 'record', name: 'Event', fields: [field('id', 'int'), field('k', 'string')] });

function post(path: string, type?: string, body?: string, headers = {}): Call {
  return { method: 'POST', path, body, headers: { ...(type && { 'content-type': type }), ...headers } };
}
const register = (subject: string, schemaType: string, schema: string) =>
  post(`/subjects/${subject}/versions`, 'application/json', JSON.stringify({ schemaType, schema }));
const declare = (name: string, declaration: object): Call => ({
  ...post(`/v1/datasets/${name}`, 'application/json', JSON.stringify(declaration)),
  method: 'PUT',
});
const flush = (name: string) => post(`/v1/datasets/${name}/flush`);
const writeCsv = (name: string, text: string) =>
  post(`/v1/datasets/${name}/records?inferSchema=true`, 'text/csv', text);
export function write(name: string, records: object[], query = '', headers = {}): Call {
  const lines = records.map((record) => `${JSON.stringify(record)}\n`).join('');
  return post(`/v1/datasets/${name}/records${query}`, 'application/x-ndjson', lines, headers);
}

export const KEYED_WRITES = [
  write('bookings', [{ id: 7, check_in: '2026-04-07', amount: '7.00' }], '', { 'idempotency-key': 'plain' }),
  write('bookings', [{ id: 8, check_in: '2025-01-08', amount: '8.00' }, { id: 'nine' }], '?mode=PERMISSIVE', {
    'idempotency-key': 'with a dead letter',
  }),
];

export const CALLS: Call[] = [
  register('booking', 'AVRO', booking(field('id', 'int'))),
  declare('bookings', { subject: 'booking', partitionBy: ['year(check_in)'] }),
  write('bookings', [
    { id: 1, check_in: '2025-12-31', amount: '120.50' },
    { id: 2, check_in: '2026-03-01', amount: '-0.05' },
  ]),
  write('bookings', [{ id: 3, check_in: 'soon', amount: '1.00' }], '?mode=PERMISSIVE'),
  flush('bookings'),
  write('bookings', [{ id: 4, check_in: '2026-03-04', amount: '4.00' }]),
  flush('bookings'),
  write('bookings', [{ id: 5, check_in: '1500-03-05', amount: '5.00' }]),
  register('booking', 'AVRO', booking(field('id', 'long'), field('note', ['null', 'string'], { default: null }))),
  write('bookings', [{ id: 6_000_000_000, check_in: '2026-03-06', amount: '6.00', note: 'Zoë' }]),
  ...KEYED_WRITES,

  register('user', 'PROTOBUF', user('string name = 2;')),
  declare('users', { subject: 'user', compression: 'deflate' }),
  write('users', [{ id: '1', name: 'Ada' }]),
  flush('users'),
  register('user', 'PROTOBUF', user('string name = 2; repeated string tags = 3; optional double score = 4;')),
  write('users', [{ id: '9007199254740993', name: 'Bo', tags: ['a', 'b'], score: 0.5 }]),
  flush('users'),
  register('user', 'PROTOBUF', user('string full_name = 2; repeated string tags = 3; optional double score = 4;')),
  write('users', [{ id: '3', full_name: 'Cy Young' }]),

  writeCsv('sales', 'Order Id,price ($),city\n1,2.5,Oslo\n2,3.25,Rome\n'),
  flush('sales'),
  writeCsv('sales', 'Order Id,price ($),city\n3,4.75,Bern\n'),

  declare('events', { schema: event, partitionBy: ['k'], keepPartitionColumns: false, compression: 'uncompressed' }),
  write('events', [{ id: 1, k: 'overwritten' }]),
  write('events', [{ id: 2, k: '007' }], '?saveMode=overwrite'),
  write('events', [{ id: 3, k: '007' }]),
  flush('events'),
  post('/v1/datasets/events/compact'),
  write('events', [{ id: 4, k: 'a/b' }]),
];

/** The release has taken these into the dataset `arrivals`. Each has a schema of its own inferred. */
const WATCHED_FILES = {
  'a.csv': 'n,Unit Price\n1,2.5\n',
  'b.csv': 'n,Unit Price,sold on\n2,3.25,2026-03-01\n',
  'c.ndjson': '{"n":3,"Unit Price":1.5,"user":{"id":1,"agent":"curl"},"tags":["x"]}\n',
};
export const DATASETS = ['bookings', 'users', 'sales', 'events', 'arrivals'];

/** Fills the watched folder, and returns the path of a configuration file with its stream. */
export function watchFolder(root: string) {
  const watched = join(root, 'watched');
  mkdirSync(watched);
  for (const [name, text] of Object.entries(WATCHED_FILES)) writeFileSync(join(watched, name), text);
  const config = join(root, 'config.yaml');
  writeFileSync(config, JSON.stringify({ streams: { arrivals: { files: { path: watched, settleTime: '10ms' } } } }));
  return { watched, config };
}

export async function send(url: string, { path, ...init }: Call) {
  const reply = await fetch(url + path, init);
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${init.method} ${path} gave ${reply.status}: ${text}`);
  return text;
}

export const get = (url: string, path: string) => send(url, { method: 'GET', path });

/** Sorted, since a read promises no order. */
export const linesOf = async (url: string, path: string) => (await get(url, path)).split('\n').slice(0, -1).sort();

/** All that a gateway shows of what it holds, by the path that shows it. */
export async function contentsOf(url: string) {
  const contents: Record<string, unknown> = {};
  for (const name of DATASETS) {
    const dataset = `/v1/datasets/${name}`;
    const { records, pendingRecords, deadLetters } = JSON.parse(await get(url, dataset));
    contents[dataset] = { records, pendingRecords, deadLetters };
    for (const path of [`${dataset}/records`, `${dataset}/dead-letters`]) contents[path] = await linesOf(url, path);
  }
  for (const subject of JSON.parse(await get(url, '/subjects'))) {
    for (const version of JSON.parse(await get(url, `/subjects/${subject}/versions`))) {
      const path = `/subjects/${subject}/versions/${version}`;
      const { id, schemaType, schema } = JSON.parse(await get(url, path));
      contents[path] = { id, schemaType, schema };
    }
  }
  return contents;
}
