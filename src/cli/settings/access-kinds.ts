import { isIP } from 'node:net';
import { type Grant, parseGrant } from '../../base/access.js';
import { quote } from '../../base/hints.js';
import { list, type SettingKind, scalar } from '../../base/setting-kinds.js';
import type { ApiKey } from '../../gateway/access/credentials.js';
import { hostnameOf } from '../../gateway/access/origins.js';

const scopeAsKey = (): Error => new Error('a key cannot be a scope; put spaces between a key and each of its scopes');

/** `KEY`, which may do everything, or `KEY read write:orders-`. Its errors quote nothing, since any word may be secret. */
const apiKey: SettingKind<ApiKey> = scalar('key', (given) => {
  const [key = '', ...words] = given.trim().split(/\s+/);
  if (!/^[!-~]+$/.test(key)) throw new Error('expected a key of printable ASCII characters');
  if (/^\$(\{.*\}|\(\w+\))$/.test(key)) throw new Error('expected a key, found a reference that was never filled in');
  // `KEY:read` would be a key that may do everything.
  if (/(^|[:=])(read|write|admin):|[:=](read|write|admin)$/i.test(key)) throw scopeAsKey();
  const grants = (words.length > 0 ? words : ['admin']).map(parseGrant);
  if (grants.includes(undefined) || words.some((word) => word.includes(','))) {
    throw new Error('expected the key, then scopes with spaces between: read, write or admin, or write:PREFIX');
  }
  return { key, grants: grants as Grant[] };
});

export const apiKeys: SettingKind<ApiKey[]> = {
  ...list(apiKey),
  parse(given) {
    const keys = list(apiKey).parse(given);
    // `KEY read,write` in a variable would make `write` a key that may do everything.
    if (keys.slice(1).some(({ key }) => parseGrant(key))) throw scopeAsKey();
    return keys;
  },
};

export const origin: SettingKind<string> = scalar('origin', (given) => {
  if (given === '*') return given;
  if (!/^[a-z][\w+.-]*:\/\/[^/*]+\/?$/i.test(given.trim()) || !URL.canParse(given)) {
    throw new Error(`expected an origin such as https://app.example.com, found ${quote(given)}`);
  }
  const { protocol, host } = new URL(given);
  return `${protocol}//${host}`;
});

/** A port after the name is dropped. */
export const hostname: SettingKind<string> = scalar('host', (given) => {
  const name = hostnameOf(given.trim());
  if (!given.includes('/') && (name === '*' || /^[\w.-]+$/.test(name) || isIP(name))) return name;
  throw new Error(`expected a host name such as gateway.internal, found ${quote(given)}`);
});

export const listenHost: SettingKind<string> = scalar('address', (given) => {
  const name = given.trim().replace(/^\[(.*)\]$/, '$1');
  if (/^[\w.-]+$/.test(name) || isIP(name)) return name;
  throw new Error(`expected an address with no port, such as 127.0.0.1 or 0.0.0.0, found ${quote(given)}`);
});

/** `:9090` is every interface. */
export const hostAndPort: SettingKind<{ host: string; port: number }> = scalar('host:port', (given) => {
  const [, host, port] = /^(.*):(\d{1,5})$/.exec(given.trim()) ?? [];
  if (host === undefined || Number(port) > 65_535) {
    throw new Error(`expected HOST:PORT, such as 0.0.0.0:9090, found ${quote(given)}`);
  }
  return { host: host === '' ? '0.0.0.0' : listenHost.parse(host), port: Number(port) };
});
