import { GatewayError } from '../../base/errors.js';

const PARTS = /^(\w+:\/\/(?:[^/?#]*@)?)([^/?#]*)([^?#]*)(?:\?([^#]*))?$/;
const HOST = /^(\[[^\]]+\]|[^:]*)(:\d*)?$/;
/** The modes that each `sslmode` tries, in order. The driver itself never falls back from one to another. */
const SSL_MODES = new Map([
  ['disable', ['disable']],
  ['allow', ['disable', 'require']],
  ['prefer', ['require', 'disable']],
  ['require', ['require']],
  ['verify-ca', ['verify-ca']],
  ['verify-full', ['verify-full']],
  // The driver's own word for what `require` means to psql.
  ['no-verify', ['require']],
]);
const WRITABLE_TARGETS = ['any', 'read-write', 'primary'];

export interface PostgresTargets {
  /** One URL for each host and each way to connect to it, in the order to try them. */
  urls: string[];
  /** Whether a standby must be passed over. */
  seeksPrimary: boolean;
}

/** Reads a URL as psql does. The driver takes only one host, and by default every `sslmode` as `verify-full`. */
export function postgresTargets(url: string): PostgresTargets {
  const [, start, authority, database, query] = PARTS.exec(url) ?? [];
  const hosts = authority?.split(',');
  if (!hosts?.every((host) => HOST.test(host))) throw invalidUrl();
  const parameters = new URLSearchParams(query);
  const target = parameters.get('target_session_attrs');
  if (target !== null && !WRITABLE_TARGETS.includes(target)) {
    throw refusal(`writes, so its target_session_attrs must be one of ${WRITABLE_TARGETS.join(', ')}`);
  }
  if (/,/.test(`${parameters.get('host')}${parameters.get('port')}`)) {
    throw refusal('takes several hosts only before the path, as in postgres://user@one:5432,two:5432/database');
  }
  const queries = sslQueries(parameters);
  return {
    urls: hosts.flatMap((host) => queries.map((each) => `${start}${host}${database}${each && `?${each}`}`)),
    seeksPrimary: hosts.length > 1,
  };
}

export function invalidUrl(): GatewayError {
  return refusal(
    'is not a valid URL; percent-encode the special characters of its password, such as / as %2F and # as %23',
  );
}

function sslQueries(parameters: URLSearchParams): string[] {
  const trustsSystem = parameters.get('sslrootcert') === 'system';
  const given = parameters.get('sslmode') ?? (trustsSystem ? 'verify-full' : undefined);
  if (given === undefined) return [String(parameters)];
  const modes = SSL_MODES.get(given);
  if (!modes) throw refusal(`has an sslmode that is none of ${[...SSL_MODES.keys()].join(', ')}`);
  if (trustsSystem && given !== 'verify-full') throw refusal('takes sslrootcert=system only with sslmode=verify-full');
  if (trustsSystem) parameters.delete('sslrootcert');
  if (given === 'verify-ca' && !parameters.has('sslrootcert')) {
    throw refusal("has sslmode=verify-ca, which needs the authority's certificate; add sslrootcert=FILE");
  }
  parameters.set('uselibpqcompat', 'true');
  return modes.map((mode) => {
    parameters.set('sslmode', mode);
    return String(parameters);
  });
}

function refusal(what: string): GatewayError {
  return new GatewayError('invalid_option', `catalog ${what}`);
}
