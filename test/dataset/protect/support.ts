import { createHmac } from 'node:crypto';
import protobuf from 'protobufjs';
import { parseLines } from '../../stream/support.js';

export const KEY = 'the-hash-key';
export const hmac = (clear: string | Buffer) => createHmac('sha256', KEY).update(clear).digest('hex');

/** An Avro record of fields given as `name: type`, or as `name: [type, attributes]`. */
export const record = (name: string, fields: Record<string, unknown>, attributes = {}) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type, ...attributes[field] })),
});

/** Encodes with protobuf.js, which shares no code with ours. */
export function encode(proto: string, message: string, value: object) {
  const type = protobuf.parse(proto, { keepCase: true }).root.lookupType(message);
  return Buffer.from(type.encode(type.fromObject(value)).finish());
}

export const query = (options: object) =>
  new URLSearchParams(
    Object.entries(options).map(([name, value]) => [name, typeof value === 'object' ? JSON.stringify(value) : value]),
  ).toString();

/** Calls on a gateway's datasets. Each reply is its JSON, with the status beside the members. */
export function datasetsOf({ fetch }) {
  const answer = async (reply: Promise<Response>) => ({
    ...(await (await reply).json()),
    status: (await reply).status,
  });
  const at = (name: string, rest = '', options = {}) => `/v1/datasets/${name}${rest}?${query(options)}`;
  const lines = async (path: string) => parseLines(await (await fetch(path)).text());
  return {
    register: (subject: string, schema: string | object) =>
      answer(
        fetch(`/subjects/${subject}/versions`, {
          json: typeof schema === 'string' ? { schema, schemaType: 'PROTOBUF' } : { schema: JSON.stringify(schema) },
        }),
      ),
    declare: (name: string, json: object) => answer(fetch(at(name), { method: 'PUT', json })),
    change: (name: string, json: object) => answer(fetch(at(name), { method: 'PATCH', json })),
    describe: (name: string) => answer(fetch(at(name))),
    write: (name: string, options: object, input: unknown, headers = {}) =>
      answer(
        fetch(at(name, '/records', options), {
          headers,
          ...(typeof input === 'string' || input instanceof Uint8Array ? { body: input } : { json: input }),
        }),
      ),
    call: (method: string, name: string, rest: string, options = {}) =>
      answer(fetch(at(name, rest, options), { method })),
    read: (name: string, options = {}) => lines(at(name, '/records', options)),
    deadLetters: (name: string) => lines(at(name, '/dead-letters')),
  };
}
