import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text as textOf } from 'node:stream/consumers';
import { ERROR_CATEGORIES, GatewayError, type Problem } from '../../base/errors.js';
import { filePath, type Setting, text, type ValuesOf } from '../../base/setting-kinds.js';
import { readTextFile } from '../../base/text-file.js';

/** For commands that a running gateway carries out. */
export const GATEWAY_CLIENT_SETTINGS = {
  url: { kind: text('url'), default: 'http://127.0.0.1:8081', description: 'The gateway' },
  token: { kind: text('token'), description: 'An API key or a JWT for it' },
  ca: { kind: filePath, description: "PEM file of the authority that signed the gateway's certificate" },
} as const satisfies Record<string, Setting>;

/** Throws the gateway's own error if it refuses. Unlike `fetch`, it waits for as long as the work takes. */
export async function callGateway(
  { url, token, ca }: ValuesOf<typeof GATEWAY_CLIENT_SETTINGS>,
  method: string,
  path: string,
  options: object = {},
  json?: object,
): Promise<IncomingMessage> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new GatewayError('invalid_option', '--url must be an http:// or https:// URL');
  }
  const target = new URL(url.replace(/\/+$/, '') + path);
  for (const [name, value] of Object.entries(options)) target.searchParams.set(name, String(value));
  const headers = {
    ...(token !== undefined && { authorization: `Bearer ${token}` }),
    ...(json && { 'content-type': 'application/json' }),
  };
  const send = target.protocol === 'https:' ? httpsRequest : httpRequest;
  const request = send(target, { method, headers, ca: ca && readTextFile(ca) }).end(json && JSON.stringify(json));
  const [response] = (await once(request, 'response').catch(({ code }: NodeJS.ErrnoException) => {
    throw new GatewayError('storage_unavailable', `no gateway answered at ${target.origin} (${code}); check --url`);
  })) as [IncomingMessage];
  if ((response.statusCode ?? 0) < 300) return response;
  const body = await textOf(response);
  const problem = response.headers['content-type']?.includes('problem+json')
    ? (JSON.parse(body) as Problem)
    : undefined;
  if (problem && problem.code in ERROR_CATEGORIES) throw GatewayError.from(problem);
  throw new GatewayError('storage_unavailable', `${target.origin} answered ${response.statusCode}; is it a gateway?`);
}

/** A reply that is streamed. The gateway breaks the connection when it fails after the first byte. */
export async function* wholeReply(reply: IncomingMessage, what: string): AsyncGenerator<Buffer> {
  try {
    yield* reply;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ECONNRESET') throw error;
    throw new GatewayError('truncated_input', `${what} was cut off; the gateway's log has the cause`);
  }
}
