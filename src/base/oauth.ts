import { GatewayError } from './errors.js';

const TIMEOUT_MS = 10_000;
/** OAuth lets a server leave the lifetime out. */
const DEFAULT_LIFETIME_SECONDS = 300;
/** Kafka's client asks again after 80% of a lifetime, and must then get a new token. */
const RENEWED_AFTER = 0.75;
const RETRY_MS = 5000;
/** The reasons of RFC 6749. The rest of a refusal is not shown, since it may repeat the request. */
const REASON = /^(invalid_(request|client|grant|scope)|unauthorized_client|unsupported_grant_type|access_denied)$/;

export interface OAuthClient {
  tokenUrl: string;
  clientId: string;
  clientSecret: string;
  scope?: string;
}

export interface BearerToken {
  value: string;
  expiresMs: number;
}

/** Its message is safe to show. */
export class TokenError extends Error {
  constructor(
    message: string,
    /** The server has answered, and only a change of settings or rights can help. */
    readonly isRefusal = false,
  ) {
    super(message);
  }
}

/** Checks that the settings are complete. `prefix` is what their names start with. */
export function oauthClientOf(given: Partial<OAuthClient>, prefix: string): OAuthClient | undefined {
  if (Object.values(given).every((value) => value === undefined)) return undefined;
  const { tokenUrl, clientId, clientSecret, scope } = given;
  if (tokenUrl === undefined || clientId === undefined || clientSecret === undefined) {
    throw new GatewayError(
      'invalid_option',
      `OAuth needs ${prefix}TokenUrl, ${prefix}ClientId and ${prefix}ClientSecret`,
    );
  }
  const url = URL.canParse(tokenUrl) ? new URL(tokenUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const detail = `${prefix}TokenUrl must be an http:// or https:// URL with no user or password in it`;
    throw new GatewayError('invalid_option', detail);
  }
  return { tokenUrl, clientId, clientSecret, scope };
}

/** Gets tokens by the client-credentials grant, and replaces each before it expires. */
export class OAuthTokens {
  readonly #client: OAuthClient;
  #token?: BearerToken;
  #renewAtMs = 0;
  #renewing?: Promise<BearerToken>;

  constructor(client: OAuthClient) {
    this.#client = client;
  }

  async current(): Promise<BearerToken> {
    if (this.#token && Date.now() < this.#renewAtMs) return this.#token;
    this.#renewing ??= this.#renew().finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }

  /** Forgets a token that a server has refused, unless it has been replaced already. */
  discard(token: BearerToken): void {
    if (this.#token === token) this.#token = undefined;
  }

  async #renew(): Promise<BearerToken> {
    const askedMs = Date.now();
    try {
      this.#token = await requestToken(this.#client);
      this.#renewAtMs = askedMs + RENEWED_AFTER * (this.#token.expiresMs - askedMs);
    } catch (error) {
      // A token that is still valid serves through an outage of its issuer.
      if (!this.#token || Date.now() >= this.#token.expiresMs) throw error;
      this.#renewAtMs = Math.min(Date.now() + RETRY_MS, this.#token.expiresMs);
    }
    return this.#token;
  }
}

async function requestToken({ tokenUrl, clientId, clientSecret, scope }: OAuthClient): Promise<BearerToken> {
  const { origin, pathname } = new URL(tokenUrl);
  const server = `the OAuth server at ${origin}${pathname}`;
  const credentials = [clientId, clientSecret].map((part) => encodeURIComponent(part.toWellFormed())).join(':');
  const askedMs = Date.now();
  const response = await fetch(tokenUrl, {
    method: 'POST',
    headers: { accept: 'application/json', authorization: `Basic ${btoa(credentials)}` },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error) => {
    throw new TokenError(`${server} cannot be reached (${error.cause?.code ?? error.name})`);
  });
  const reply = Object(await response.json().catch(() => undefined));
  const { status } = response;
  if (!response.ok) {
    const reason = REASON.test(reply.error) ? `, ${reply.error}` : '';
    const isRefusal = status < 500 && status !== 408 && status !== 429;
    const cure = isRefusal ? '; check its URL, and the client id, secret and scope' : '';
    throw new TokenError(`${server} gave no token (HTTP ${status}${reason})${cure}`, isRefusal);
  }
  const { access_token: value, expires_in: given } = reply;
  if (typeof value !== 'string' || !/^[!-~]+$/.test(value)) {
    throw new TokenError(`${server} did not answer with an access token; check its URL`, true);
  }
  const seconds = Number(given) > 0 ? Number(given) : DEFAULT_LIFETIME_SECONDS;
  return { value, expiresMs: askedMs + Math.round(1000 * seconds) };
}
