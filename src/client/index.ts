/** `serdegate/client`: the HTTP API with types, for Node and for browsers. */
import createFetchClient, { type ClientOptions, mergeHeaders } from 'openapi-fetch';
import type { components, paths } from '../../openapi/types.js';
import { parseJson, readNdjson, stringifyJson } from './json.js';
import type { GatewayClient } from './types.js';

export { ndjson, parseJson, readNdjson, stringifyJson } from './json.js';
export type { GatewayClient, paths };

/** The API's named bodies, such as `Schemas['Problem']`. */
export type Schemas = components['schemas'];

export interface GatewayClientOptions extends ClientOptions {
  /** An API key or a JWT. */
  apiKey?: string;
}

const METHODS = ['GET', 'PUT', 'POST', 'PATCH', 'DELETE'] as const;

type Send = (method: string, url: string, init?: { parseAs?: string }) => Promise<{ response: Response }>;

/** An openapi-fetch client whose JSON keeps 64-bit integers, and which also sends and receives bytes and NDJSON. */
export function createClient({ apiKey, headers, ...options }: GatewayClientOptions = {}): GatewayClient {
  const client = createFetchClient<paths>({
    baseUrl: 'http://localhost:8081',
    bodySerializer: encodeBody,
    // A body that is a stream needs this, and the types of browsers lack it.
    ...({ duplex: 'half' } as object),
    ...options,
    // The null removes openapi-fetch's own `application/json`, so that each body brings its type.
    headers: {
      'content-type': null,
      authorization: apiKey === undefined ? undefined : `Bearer ${apiKey}`,
      ...Object.fromEntries(mergeHeaders(headers)),
    },
  });
  const send = client.request as Send;

  // openapi-fetch parses with JSON.parse, which rounds, so it is asked for the stream instead.
  const request: Send = async (method, url, init) => {
    if ((init?.parseAs ?? 'json') !== 'json') return send(method, url, init);
    const result = await send(method, url, { ...init, parseAs: 'stream' });
    return result.response.ok ? { ...result, data: await decodeBody(result.response, url) } : result;
  };
  const methods = METHODS.map((method) => [method, request.bind(undefined, method)]);
  return { use: client.use, eject: client.eject, ...Object.fromEntries(methods) };
}

function encodeBody(body: unknown): unknown {
  const isEncoded =
    typeof body === 'string' ||
    ArrayBuffer.isView(body) ||
    [ArrayBuffer, Blob, ReadableStream].some((kind) => body instanceof kind);
  return isEncoded ? body : new Blob([stringifyJson(body)], { type: 'application/json' });
}

/** `route` is the path as the API describes it, with its parameters not filled in. */
async function decodeBody(response: Response, route: string): Promise<unknown> {
  const type = response.headers.get('content-type') ?? '';
  if (response.status === 204) return undefined;
  if (type.startsWith('application/x-ndjson')) {
    const records: unknown[] = [];
    for await (const record of readNdjson(response.body)) records.push(record);
    return records;
  }
  if (type.startsWith('text/')) return response.text();
  if (!/^[^;]*json/.test(type)) return new Uint8Array(await response.arrayBuffer());
  const text = await response.text();
  // The registry sends a bare `.proto` text under its JSON media type, as Confluent's does.
  return route.endsWith('}/schema') && type.includes('schemaregistry') ? text : parseJson(text);
}
