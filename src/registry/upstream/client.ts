import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { unescape as unescapeUrl } from 'node:querystring';
import { GatewayError } from '../../base/errors.js';
import { parseJsonIfValid } from '../../base/json.js';
import { type OAuthClient, OAuthTokens, TokenError } from '../../base/oauth.js';
import { RegistryError } from '../errors.js';

export interface UpstreamOptions {
  url: string;
  /** `user:password`, for Basic authentication. */
  auth?: string;
  token?: string;
  /** PEM certificates to trust in place of the system's. */
  ca?: string | Buffer;
  /** A client certificate and its key, as PEM. */
  cert?: string;
  key?: string;
  /** Where to get bearer tokens that expire. */
  oauth?: OAuthClient;
  /** Confluent Cloud's id of the registry, and of the identity pool that a token belongs to. */
  logicalCluster?: string;
  identityPoolId?: string;
  /** Whether the registry may be changed. */
  write?: boolean;
  /** How long `latest` and other answers by name are cached. */
  cacheTtlMs?: number;
  /** If the registry is Apicurio: which of its ids an 8-byte prefix holds. */
  apicurioId?: 'contentId' | 'globalId';
}

export type HttpMethod = 'GET' | 'POST' | 'PUT' | 'DELETE';
export type Parameters = Readonly<Record<string, string | number | boolean | string[] | undefined>>;

export interface UpstreamReply {
  status: number;
  text: string;
}

const CONTENT_TYPE = 'application/vnd.schemaregistry.v1+json';
const TIMEOUT_MS = 10_000;
const MAX_REPLY_BYTES = 256 * 1024 * 1024;
/** Statuses that are about the request itself. Any other failure, refused credentials too, says nothing of the data. */
const VERDICTS = [400, 404, 409, 422];

/** A path whose values each stay one segment, as in path`/subjects/${subject}`. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map((value) => encodeSegment(String(value))));
}

export function encodeSegment(text: string): string {
  if (text === '.' || text === '..' || text === '') {
    throw new GatewayError(
      'invalid_option',
      `${JSON.stringify(text)} cannot be part of a URL's path; use another name`,
    );
  }
  return encodeURIComponent(text.toWellFormed());
}

/** Speaks HTTP to a Confluent-compatible registry. */
export class UpstreamClient {
  /** Without credentials, for messages. */
  readonly address: string;
  readonly #headers: Record<string, string>;
  readonly #tokens?: OAuthTokens;
  readonly #tls: Pick<UpstreamOptions, 'ca' | 'cert' | 'key'>;

  constructor({ url, auth, token, ca, cert, key, oauth, logicalCluster, identityPoolId }: UpstreamOptions) {
    const withScheme = url.includes('://') ? url : `http://${url}`;
    const parsed = URL.canParse(withScheme) ? new URL(withScheme) : undefined;
    if (!parsed || !/^https?:$/.test(parsed.protocol)) {
      throw new GatewayError('invalid_option', "a registry's address must be one http:// or https:// URL");
    }
    const basic = auth ?? (parsed.username ? unescapeUrl(`${parsed.username}:${parsed.password}`) : undefined);
    if ([basic, token, oauth].filter((each) => each !== undefined).length > 1) {
      const detail = 'give a registry only one of a user and password, a token and an OAuth client';
      throw new GatewayError('invalid_option', detail);
    }
    if (cert !== undefined || key !== undefined) checkCertificate(parsed, cert, key);
    this.address = `${parsed.origin}${parsed.pathname.replace(/\/+$/, '')}`;
    this.#headers = {
      accept: `${CONTENT_TYPE}, application/json`,
      ...(basic !== undefined && { authorization: `Basic ${Buffer.from(basic).toString('base64')}` }),
      ...(token !== undefined && { authorization: `Bearer ${headerWord(token, 'token')}` }),
      ...(logicalCluster && { 'target-sr-cluster': headerWord(logicalCluster, 'logical cluster') }),
      ...(identityPoolId && { 'confluent-identity-pool-id': headerWord(identityPoolId, 'identity pool') }),
    };
    this.#tokens = oauth && new OAuthTokens(oauth);
    this.#tls = { ca, cert, key };
  }

  /** Resolves with a success. The registry's own refusal is a RegistryError, and all else is 'registry_unavailable'. */
  async send(method: HttpMethod, route: string, parameters: Parameters = {}, body?: string): Promise<UpstreamReply> {
    const reply = await this.#signedIn(method, `${this.address}${route}${queryOf(parameters)}`, body).catch((cause) => {
      if (cause instanceof TokenError) throw this.unavailable(`needs a token, but ${cause.message}`);
      const reason =
        cause.name === 'AbortError' ? `no answer in ${TIMEOUT_MS / 1000} s` : (cause.code ?? cause.message);
      throw this.unavailable(`cannot be reached (${reason})`, cause);
    });
    const { status, text } = reply;
    if (status >= 200 && status < 300) return reply;
    if (status === 401 || status === 403) throw this.unavailable(`refused the credentials (HTTP ${status})`);
    const { error_code: code, message } = (parseJsonIfValid(text) ?? {}) as { error_code?: unknown; message?: unknown };
    if (VERDICTS.includes(status) && Number.isInteger(code) && String(code).startsWith(String(status))) {
      throw new RegistryError(code as number, String(message));
    }
    throw this.unavailable(`answered HTTP ${status}${status < 500 && status !== 429 ? '; check its URL' : ''}`);
  }

  async json<Value>(method: HttpMethod, route: string, parameters?: Parameters, body?: object): Promise<Value> {
    const reply = await this.send(method, route, parameters, body && JSON.stringify(body)).catch((error) => {
      // A bare 404 is about the route, not about a schema.
      throw error.errorCode === 404 ? this.unavailable('answered HTTP 404; check its URL') : error;
    });
    const value = parseJsonIfValid(reply.text);
    if (value === undefined || value === null) throw this.unavailable('did not answer with JSON; check its URL');
    return value as Value;
  }

  async list<Item>(route: string, parameters?: Parameters): Promise<Item[]> {
    const items = await this.json<Item[]>('GET', route, parameters);
    if (!Array.isArray(items)) throw this.unavailable('did not answer with a list; check its URL');
    return items;
  }

  unavailable(what: string, cause?: unknown): GatewayError {
    return new GatewayError('registry_unavailable', `the registry at ${this.address} ${what}`, { cause });
  }

  /** A token may be revoked before it expires, so a refused one is replaced once. */
  async #signedIn(method: HttpMethod, url: string, body?: string, isRetry = false): Promise<UpstreamReply> {
    const token = await this.#tokens?.current();
    const reply = await this.#exchange(method, url, body, token?.value);
    if (!token || reply.status !== 401 || isRetry) return reply;
    this.#tokens?.discard(token);
    return this.#signedIn(method, url, body, true);
  }

  async #exchange(method: HttpMethod, url: string, body?: string, token?: string): Promise<UpstreamReply> {
    const { request } = await (url.startsWith('https:') ? import('node:https') : import('node:http'));
    const headers = {
      ...this.#headers,
      ...(body !== undefined && { 'content-type': CONTENT_TYPE }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const outgoing = request(url, { method, headers, ...this.#tls, signal: AbortSignal.timeout(TIMEOUT_MS) });
    // Once the reply has begun, a failure shows in reading it.
    outgoing.on('error', () => {}).end(body);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response) {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) throw new Error('the reply is too large');
      chunks.push(chunk);
    }
    return { status: response.statusCode ?? 0, text: Buffer.concat(chunks).toString() };
  }
}

function headerWord(value: string, what: string): string {
  if (/^[!-~]+$/.test(value.trim())) return value.trim();
  throw new GatewayError('invalid_option', `the registry's ${what} holds a space or a character outside ASCII`);
}

/** A mistake would otherwise show at each request, as an outage. */
function checkCertificate({ protocol }: URL, cert?: string, key?: string): void {
  const refusal = (what: string): GatewayError =>
    new GatewayError('invalid_option', `a client certificate for a registry needs ${what}`);
  if (protocol !== 'https:') throw refusal('an https:// URL');
  if (cert === undefined || key === undefined) throw refusal('both the certificate and its key');
  try {
    process.getBuiltinModule('node:tls').createSecureContext({ cert, key });
  } catch (error) {
    throw refusal(`PEM files that match, and a key with no passphrase (${(error as NodeJS.ErrnoException).code})`);
  }
}

function queryOf(parameters: Parameters): string {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value ?? []].flat().map((each): [string, string] => [name, String(each)]),
  );
  return pairs.length === 0 ? '' : `?${new URLSearchParams(pairs)}`;
}
