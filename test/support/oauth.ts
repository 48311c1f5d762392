import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const CLIENT_SECRET = 'hunter2 +:é';

/** An OAuth server for the client `lake`, whose tokens are `token-1`, `token-2` and so on. Its refusals repeat the request. */
export async function startOAuthServer(lifetimeSeconds = 3600) {
  const state = { tokenUrl: '', issued: 0, isDown: false, scopes: [] as unknown[] };
  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(await text(request));
    const [id, secret] = atob(String(request.headers.authorization).slice('Basic '.length))
      .split(':')
      .map(decodeURIComponent);
    const isKnown = id === 'lake' && secret === CLIENT_SECRET && form.get('grant_type') === 'client_credentials';
    state.scopes.push(form.get('scope'));
    response.statusCode = state.isDown ? 503 : isKnown ? 200 : 401;
    const reply =
      response.statusCode === 200
        ? { access_token: `token-${++state.issued}`, token_type: 'Bearer', expires_in: lifetimeSeconds }
        : { error: state.isDown ? secret : 'invalid_client', error_description: `bad secret ${secret}` };
    response.end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  state.tokenUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/token`;
  return state;
}
