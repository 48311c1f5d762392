/** One description of a call, which the page sends and "Copy as curl" prints. */
import { toBase64 } from '../../client/json.js';
import { api, apiKey, replyOf } from '../api.js';
import { printableText, shellWord } from '../format.js';
import type { View } from '../route.js';

/** Of a larger file only the start is sent. */
export const MAX_UPLOAD_BYTES = 32 * 1024 * 1024;

export interface ApiRequest {
  route: '/v1/explain' | '/v1/convert' | '/v1/infer';
  query: View;
  body: File | Uint8Array<ArrayBuffer>;
}

export function changed(request: ApiRequest, changes: View, route = request.route): ApiRequest {
  return { route, query: { ...request.query, ...changes }, body: request.body };
}

/** No content type goes with it, so only the query says what the body is. */
export async function send({ route, query, body }: ApiRequest, signal: AbortSignal): Promise<Response> {
  const bytes = body instanceof File ? await body.slice(0, MAX_UPLOAD_BYTES).arrayBuffer() : body;
  const init = { params: { query }, body: bytes, parseAs: 'stream', signal } as const;
  return (await replyOf(api.POST(route as '/v1/convert', init))).response;
}

/** The body is piped from a built-in of the shell, whose arguments have no limit. The key stays out of the clipboard. */
export function curlFor({ route, query, body }: ApiRequest): string {
  const given = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  const url = `${location.origin}${route}${given.size > 0 ? '?' : ''}${given}`;
  const key = apiKey() ? ' -H "Authorization: Bearer $API_KEY"' : '';
  const curl = `curl -sS --fail-with-body ${shellWord(url)}${key} -H Content-Type: --data-binary`;
  if (body instanceof File) return `${curl} ${shellWord(`@./${body.name}`)}`;
  const text = printableText(body);
  // A terminal would take a pasted tab or carriage return for a key.
  const isPlain = text !== undefined && !/[\t\r]/.test(text);
  return `printf %s ${isPlain ? shellWord(text) : `${toBase64(body)} | base64 -d`} | ${curl} @-`;
}
