import { createClient, type Schemas } from '../client/index.js';

const KEY_ITEM = 'serdegate-key';

/** Fired on `window` when the gateway asks for a key. */
export const KEY_NEEDED = 'serdegate-key-needed';

/** The key lasts as long as the tab, and goes nowhere but into requests to this gateway. */
export function apiKey(): string {
  return sessionStorage.getItem(KEY_ITEM) ?? '';
}

export function setApiKey(key: string): void {
  sessionStorage.setItem(KEY_ITEM, key);
}

export const api = createClient({ baseUrl: location.origin });
api.use({
  onRequest({ request }) {
    if (apiKey() !== '') request.headers.set('authorization', `Bearer ${apiKey()}`);
  },
});

/** `status` is 0 when there was no reply. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** The place of the record that was refused. */
    readonly record?: number,
  ) {
    super(message);
  }

  /** Whether the same request may succeed later. */
  get isOutage(): boolean {
    return [0, 408, 429, 502, 503, 504].includes(this.status);
  }
}

interface Reply {
  data?: unknown;
  error?: unknown;
  response: Response;
}

/** A reply that succeeded. An error, ours or the registry's, is thrown with its message. */
export async function replyOf<Given extends Reply>(request: Promise<Given>): Promise<Given> {
  const reply = await request.catch(() => {
    throw new ApiError('The gateway does not answer. Check that it is running.', 0);
  });
  const { ok, status } = reply.response;
  if (ok) return reply;
  if (status === 401) {
    dispatchEvent(new Event(KEY_NEEDED));
    throw new ApiError('This needs a valid key. Enter one under “API key”.', status);
  }
  const { detail, message, path, record } = (reply.error ?? {}) as Partial<
    Schemas['Problem'] & Schemas['RegistryError']
  >;
  const text = detail ?? message ?? `The gateway answered ${status}.`;
  throw new ApiError(path ? `${path}: ${text}` : text, status, record);
}

export async function dataOf<Given extends Reply>(request: Promise<Given>): Promise<NonNullable<Given['data']>> {
  return (await replyOf(request)).data as NonNullable<Given['data']>;
}

/** Nothing, in place of a 404. */
export function unlessMissing<Data>(request: Promise<Data>): Promise<Data | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  });
}
