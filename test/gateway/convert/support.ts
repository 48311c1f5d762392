import { buffer } from 'node:stream/consumers';
import { GatewayError } from '../../../src/base/errors.js';
import { DEFAULT_LIMITS } from '../../../src/base/limits.js';
import { createConverter } from '../../../src/gateway/convert/converter.js';
import { parseConvertOptions } from '../../../src/gateway/convert/options.js';
import { fingerprintOf } from '../../../src/schema/avro/fingerprint.js';
import { parseSchema } from '../../../src/schema/schema.js';

export const record = (name, fields) =>
  JSON.stringify({
    type: 'record',
    name,
    fields: Object.entries(fields).map(([field, type]) => ({ name: field, ...(type.default ? type : { type }) })),
  });

const SCHEMAS = [
  [1, 'n', 'avro', record('N', { n: 'int' })],
  [2, 'n', 'avro', record('N', { n: 'long', s: { type: 'string', default: 'x' } })],
  [3, 'text', 'avro', '"string"'],
  [4, 'blob', 'avro', '"bytes"'],
  [5, 'doc', 'json', '{"type":"object"}'],
  [6, 'n.proto', 'protobuf', 'syntax = "proto3"; package p; message N { int32 n = 1; }'],
  [
    7,
    'ab.proto',
    'protobuf',
    'syntax = "proto3"; message A { int32 n = 1; } message B { message C { int32 c = 1; } int32 b = 1; }',
  ],
].map(([id, subject, format, text]) => {
  const source = { format, text, references: [] };
  const guid = `00000000-0000-4000-8000-00000000000${id}`;
  return { id, guid, subject, version: id === 2 ? 2 : 1, source, key: text, schema: parseSchema(source) };
});

function find(code, matches) {
  const found = SCHEMAS.findLast(matches);
  if (!found) throw new GatewayError(code, 'not registered');
  return found;
}

/** A fixed registry, in which a test can tell ids by heart. */
export const lookup = {
  byId: async (id) => find('schema_not_found', (entry) => entry.id === id),
  byGuid: async (guid) => find('schema_not_found', (entry) => entry.guid === guid),
  byForeignId: async () => undefined,
  bySubject: async (subject, version = 'latest') =>
    find('subject_not_found', (entry) => entry.subject === subject && [entry.version, 'latest'].includes(version)),
  isVersionOf: async (id, subject) => SCHEMAS.some((entry) => entry.id === id && entry.subject === subject),
  byFingerprint: async (hex) =>
    find('schema_not_found', ({ schema }) => schema.root && fingerprintOf(schema.root).toString('hex') === hex),
  byMessageName: async (name) => find('message_not_found', ({ schema }) => schema.messages?.has(name)),
};

export const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

export async function* chunked(bytes, size) {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

export const converterWith = ({ limits = {}, ...context } = {}) =>
  createConverter({ registry: lookup, limits: { ...DEFAULT_LIMITS, ...limits }, ...context });

export const optionsOf = (query) =>
  parseConvertOptions(typeof query === 'string' ? Object.fromEntries(new URLSearchParams(query)) : query);

/** Converts as a route would. `chunk` sends the body as a stream of chunks of that size. */
export async function convert(query, input, { type, name, encoding, chunk, signal, ...context } = {}) {
  const given = typeof input === 'string' ? Buffer.from(input) : input;
  const body = { bytes: chunk ? chunked(given, chunk) : given, name, contentType: type, contentEncoding: encoding };
  const result = await converterWith(context).convert(optionsOf(query), body, signal);
  const bytes = Buffer.isBuffer(result.body) ? result.body : await buffer(result.body);
  return {
    ...result,
    bytes,
    get text() {
      return bytes.toString();
    },
    get hex() {
      return bytes.toString('hex');
    },
  };
}

/** The problem that a conversion fails with. */
export const refusal = (...args) =>
  convert(...args).then(
    (result) => ({ unexpectedly: result.hex.slice(0, 200) }),
    (error) => (error instanceof GatewayError ? error.toProblem() : Promise.reject(error)),
  );
